// Putting a record away, and what stands in the way of changing one.

import { say } from "../shell/language.js";
import { ask, button } from "../shell/widgets.js";
import { act } from "./action.js";
import { isUnderReview, ofLosing } from "./costs.js";
import { aside, card, confirm, rows } from "./parts.js";
import { account, captionOf } from "./store.js";

/** @typedef {import("./store.js").Person | import("./store.js").Paper} Reviewed */

/**
 * @param {Reviewed | import("./store.js").Template} record
 * @param {string} path
 * @param {string} afterwards Whether it can be brought back.
 */
export function archiveButton(record, path, afterwards) {
  const question = async () => {
    const users = account.templatesWith(record.id);
    if (users.length) return ask(() => inUse(users)).then(() => false);
    const costs = [captionOf(record), ...ofLosing(record), afterwards];
    const title = say("Move to the archive?", "Перенести в архив?");
    return confirm(title, costs, say("Archive", "В архив"), "bad");
  };
  const archive = () =>
    act({
      ask: question,
      write: () => account.api.write("POST", `${path}/archive`),
      done: say("Moved to the archive", "Перенесено в архив"),
      leaves: true,
    });
  return button(say("Move to the archive", "Перенести в архив"), archive, { kind: "risky" });
}

/** @param {Reviewed} [record] */
export function reviewLock(record) {
  if (!record || !isUnderReview(record)) return null;
  const title = say("Being checked, so it cannot be changed", "Идёт проверка, изменить нельзя");
  const note = say(
    "Wait for the decision, or withdraw your request.",
    "Дождитесь решения или отзовите заявку.",
  );
  return card(null, rows([{ icon: "clock", title, note, to: { screen: "verification" } }]));
}

/** @param {import("./store.js").Template[]} templates */
function inUse(templates) {
  const why = say(
    "First take it out of these templates, or archive them.",
    "Сначала уберите запись из этих шаблонов или перенесите их в архив.",
  );
  const links = templates.map(({ id, name }) => ({ title: name, to: { screen: "template", id } }));
  return {
    title: say("A template uses this", "Запись входит в шаблон"),
    body: [aside(why), rows(links)],
  };
}
