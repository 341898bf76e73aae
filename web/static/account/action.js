// A write that has no form, such as archiving. One runs at a time.

import { expected } from "../shell/api.js";
import { say } from "../shell/language.js";
import { focus, redraw } from "../shell/view.js";
import { toast } from "../shell/widgets.js";
import { back, place } from "./places.js";
import { account } from "./store.js";

/**
 * @typedef {object} Action
 * @property {() => Promise<boolean>} [ask] It sees the account as it is now, not as it was drawn.
 * @property {() => Promise<any>} write Doing it twice must do no harm.
 * @property {string} done
 * @property {boolean} [leaves] Its screen has no use afterwards.
 * @property {(messages: string[]) => void} [showErrors] For what the service says of fields.
 */

/** @param {Action} action */
export async function act({ ask, write, done, leaves, showErrors }) {
  const [own, here] = [account, place];
  if (own.isBusy) {
    return toast(
      say(
        "Wait: the last change is still being saved.",
        "Подождите: предыдущее изменение ещё сохраняется.",
      ),
    );
  }
  try {
    await busy(() => own.load());
    // The question must not open over another record.
    if (ask && (place !== here || !(await ask()))) return;
    await busy(async () => {
      own.keep(await write(), here.personId);
      await own.refresh();
    });
    toast(done, "good");
    if (leaves && place === here) back();
  } catch (error) {
    if (own.session.signal.aborted) return;
    expected(error);
    if (showErrors && error.errors.length) showErrors(error.errors.map((each) => each.message));
    else own.session.report(error);
    await own.refresh();
  }
  // The button that was pressed may be gone.
  await redraw();
  if (document.activeElement === document.body) focus("main h2");
}

/** @param {() => Promise<unknown>} work */
async function busy(work) {
  const own = account;
  own.isBusy = true;
  redraw();
  try {
    await work();
  } finally {
    own.isBusy = false;
    redraw();
  }
}
