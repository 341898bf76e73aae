// Who read the account's data, newest first.

import { SELF } from "../shell/api.js";
import { labels } from "../shell/labels.js";
import { say } from "../shell/language.js";
import { html, redraw } from "../shell/view.js";
import { button } from "../shell/widgets.js";
import { actions, aside, card, moment, rows, screen } from "./parts.js";
import { place } from "./places.js";
import { account, nameOf } from "./store.js";

/** @typedef {{entries: Api<"AccessView">[], cursor?: string | null, isReading?: boolean}} Log */

/** @type {WeakMap<object, Log>} By place, which is a new object at each visit. */
const logs = new WeakMap();

export function accessLogScreen() {
  const log = logs.get(place) ?? { entries: [] };
  if (!logs.has(place)) readOn(log);
  logs.set(place, log);
  const about = say(
    "Each time that our staff or a deal reads your data, it is recorded here.",
    "Здесь видно, когда сотрудники открывали ваши данные и когда их передавали в сделку.",
  );
  const isWhole = log.cursor === null;
  const empty = isWhole
    ? card(null, aside(say("Nobody has read it.", "Их никто не открывал.")))
    : null;
  const more = log.isReading ? say("Loading…", "Загружаем…") : say("Show more", "Показать ещё");
  return screen(say("Who read my data", "Кто видел мои данные"), [
    aside(about),
    log.entries.length ? card(null, rows(log.entries.map(row))) : empty,
    isWhole ? null : actions(button(more, () => readOn(log))),
  ]);
}

/** @param {Log} log */
async function readOn(log) {
  if (log.isReading) return;
  const { api, session } = account;
  log.isReading = true;
  try {
    const page = await api.get(`${SELF}/me/access-log`, { cursor: log.cursor });
    log.entries.push(...page.items);
    log.cursor = page.nextCursor;
  } catch (error) {
    session.report(error);
  }
  log.isReading = false;
  redraw();
}

/**
 * @param {Api<"AccessView">} entry
 * @returns {import("./parts.js").Row}
 */
function row({ action, role, personIds, at }) {
  const whose = personIds.map((id) => nameOf(account.person(id))).join(", ");
  return {
    icon: role === "Service" ? "template" : "eye",
    title: labels.access[action] ?? say("Data was read", "Просмотр данных"),
    note: [labels.role[role], whose, moment(at)].map((line) => html`<div>${line}</div>`),
  };
}
