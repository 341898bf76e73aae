// Putting a person or a document away, and what stands in the way of changing one.

import { say } from "../shell/language.js";
import { ask } from "../shell/widgets.js";
import { isUnderReview, ofLosing } from "./costs.js";
import { aside, card, confirm, rows } from "./parts.js";
import { back } from "./places.js";
import { account } from "./store.js";

/** @typedef {import("./store.js").Person | import("./store.js").Paper} Archivable */

/**
 * @param {Archivable} record
 * @param {string} path
 * @param {string} afterwards Whether it can be brought back.
 */
export async function archive(record, path, afterwards) {
  // A reviewer may have approved it since the page last looked.
  await account.refresh();
  const users = account.templatesWith(record.id);
  if (users.length) return ask(() => inUse(users));
  const title = say("Move to the archive?", "Перенести в архив?");
  const costs = [...ofLosing(record), afterwards];
  if (!(await confirm(title, costs, say("Archive", "В архив"), "bad"))) return;
  const write = () => account.api.write("POST", `${path}/archive`);
  if (await account.act(write, say("Moved to the archive", "Перенесено в архив"))) back();
}

/** @param {Archivable} record */
export function reviewLock(record) {
  if (!isUnderReview(record)) return null;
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
