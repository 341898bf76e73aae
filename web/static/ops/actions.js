// What an operator can do.

import { say } from "../shell/language.js";
import { button, toast } from "../shell/widgets.js";
import { OPS } from "./watch.js";

/**
 * @typedef {{path: string, body: object, label: string, told: (count: number) => string}} Action
 * @typedef {(action: Action, kind?: string) => Shown} Offer Draws an action's button.
 */

/** @type {(id?: string) => Action} */
export const replay = (id) => ({
  path: "dead-letters/replay",
  body: id ? { ids: [id] } : {},
  label: id ? say("Replay", "Повторить") : say("Replay all", "Повторить все"),
  told: (count) =>
    say(
      `Queued for replay: ${count}. A letter that fails again stays in the list.`,
      `Отправлено на повтор: ${count}. При новой ошибке запись останется в списке.`,
    ),
});

/** @type {() => Action} */
export const retryHeld = () => ({
  path: "held-events/retry",
  body: {},
  label: say("Retry now", "Отправить снова"),
  told: (count) => say(`Queued for sending: ${count}.`, `Поставлено на отправку: ${count}.`),
});

/** @type {(name: string) => Action} */
export const runJob = (name) => ({
  path: "jobs/run",
  body: { name },
  label: say("Run now", "Запустить"),
  told: () => say(`${name} is due now.`, `Задание ${name} поставлено на запуск.`),
});

/**
 * A double click acts once, and so does a second press before the answer.
 * @param {import("../shell/session.js").Session} session
 * @param {() => unknown} onDone
 * @returns {Offer}
 */
export function actionButtons(session, onDone) {
  const running = new Set();
  /** @param {Action} action */
  async function run({ path, body, told }) {
    const name = JSON.stringify([path, body]);
    if (running.has(name)) return;
    running.add(name);
    try {
      const { count } = await session.api.write("POST", `${OPS}/${path}`, { body });
      toast(told(count), "good");
    } catch (error) {
      session.report(error);
    }
    running.delete(name);
    onDone();
  }
  return (action, kind) =>
    button(action.label, (click) => click.detail > 1 || run(action), { kind });
}
