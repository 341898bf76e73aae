// What an operator can do. A button names its action, so that it survives a redraw.

import { button, toast } from "../shell/widgets.js";
import { say } from "./text.js";
import { OPS } from "./watch.js";

const ACTIONS = {
  replay: {
    path: "dead-letters/replay",
    body: (id) => (id ? { ids: [id] } : {}),
    label: (id) => (id ? say("Replay", "Повторить") : say("Replay all", "Повторить все")),
    told: (count) =>
      say(
        `Queued for replay: ${count}. A letter that fails again stays in the list.`,
        `Отправлено на повтор: ${count}. При новой ошибке запись останется в списке.`,
      ),
  },
  retry: {
    path: "held-events/retry",
    body: () => ({}),
    label: () => say("Retry now", "Отправить снова"),
    told: (count) => say(`Queued for sending: ${count}.`, `Поставлено на отправку: ${count}.`),
  },
  run: {
    path: "jobs/run",
    body: (name) => ({ name }),
    label: () => say("Run now", "Запустить"),
    told: (_, name) => say(`${name} is due now.`, `Задание ${name} поставлено на запуск.`),
  },
};

export function actionButton(action, target, kind) {
  const names = { "data-action": action, "data-target": target, "data-key": action };
  return button(ACTIONS[action].label(target), { kind, ...names });
}

/** The click listener for a view with such buttons. A double click acts once. */
export function actionListener(session, onDone) {
  const running = new WeakSet();
  return async (event) => {
    const pressed = event.target.closest("[data-action]");
    if (!pressed || running.has(pressed) || event.detail > 1) return;
    const { action, target } = pressed.dataset;
    const { path, body, told } = ACTIONS[action];
    running.add(pressed);
    try {
      const { count } = await session.api.post(`${OPS}/${path}`, body(target));
      toast(told(count, target), "good");
    } catch (error) {
      session.report(error);
    }
    running.delete(pressed);
    onDone();
  };
}
