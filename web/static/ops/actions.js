// What an operator can do. An action with a `question` loses something, so it asks first.

import { say } from "../shell/language.js";
import { counted, number } from "./text.js";

/**
 * @typedef {object} Action
 * @property {string} path
 * @property {object} body
 * @property {string} label
 * @property {(count: number) => string} told
 * @property {Question} [question]
 *
 * @typedef {{title: string, loss: string[], subject?: string, yes: string}} Question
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

/** @type {(letters: Api<"LetterView">[]) => Action} */
export function drop(letters) {
  const [count, isOne] = [letters.length, letters.length === 1];
  const event = say(
    "A dropped event is deleted for good and never applied. Its user's profile stays missing or out of date until identity publishes that user again.",
    "Событие удаляется навсегда и не будет применено. Профиль пользователя останется несозданным или устаревшим, пока identity не опубликует его заново.",
  );
  const gap = say(
    "This deletes the only reminder that events expired unread, and ends the alert. Do it once identity has published its users again.",
    "Исчезнет единственное напоминание о непрочитанных событиях, и оповещение снимется. Удаляйте, когда identity заново опубликует пользователей.",
  );
  return {
    path: "dead-letters/drop",
    body: { ids: letters.map((each) => each.id) },
    label: isOne
      ? say("Drop", "Удалить")
      : say(`Drop these ${number(count)}`, `Удалить показанные: ${number(count)}`),
    told: (done) => say(`Dropped: ${done}.`, `Удалено: ${done}.`),
    question: {
      title: say(`Drop ${counted(count, "dead letter")}?`, `Удалить сбойных событий: ${count}?`),
      loss: [...new Set(letters.map((each) => (each.reason === "Expired" ? gap : event)))],
      subject: isOne ? `${letters[0].reason} · ${letters[0].id}` : undefined,
      yes: say("Drop for good", "Удалить навсегда"),
    },
  };
}

/** @type {() => Action} */
export const retryHeld = () => ({
  path: "held-events/retry",
  body: {},
  label: say("Retry now", "Отправить снова"),
  told: (count) => say(`Queued for sending: ${count}.`, `Поставлено на отправку: ${count}.`),
});

/** @type {() => Action} */
export const createTopics = () => ({
  path: "topics/create",
  body: {},
  label: say("Create topics", "Создать топики"),
  told: (count) =>
    count
      ? say(`Topics created: ${count}.`, `Создано топиков: ${count}.`)
      : say("None of our topics is missing.", "Все наши топики уже есть."),
});

/** @type {(command: Api<"CommandEntry">) => Action} */
export const cancel = ({ id, operation }) => ({
  path: "commands/cancel",
  body: { ids: [id] },
  label: say("Cancel", "Отменить"),
  told: (count) =>
    count
      ? say("The command is cancelled.", "Команда отменена.")
      : say("Not cancelled: it had already ended.", "Не отменена: команда уже завершилась."),
  question: {
    title: say("Cancel this command?", "Отменить команду?"),
    loss: [
      say(
        "The user's change is lost: nothing of it is applied, and they must enter it again. Their client is told that it was cancelled, and their later commands go on.",
        "Изменение пользователя пропадёт: ничего не применится, и его придётся ввести заново. Клиент узнает об отмене, а следующие команды пойдут дальше.",
      ),
    ],
    subject: `${operation} · ${id}`,
    yes: say("Cancel the command", "Отменить команду"),
  },
});

/** @type {(commands: Api<"CommandEntry">[]) => Action} */
export function dismiss(commands) {
  const [count, isOne] = [commands.length, commands.length === 1];
  return {
    path: "commands/dismiss",
    body: { ids: commands.map((each) => each.id) },
    label: isOne
      ? say("Dismiss", "Убрать")
      : say(`Dismiss these ${number(count)}`, `Убрать показанные: ${number(count)}`),
    told: (done) => say(`Dismissed: ${done}.`, `Убрано: ${done}.`),
    question: {
      title: say(
        `Dismiss ${counted(count, "failed command")}?`,
        `Убрать невыполненных команд: ${count}?`,
      ),
      loss: [
        say(
          "A dismissed command leaves this list for good, and is not run again. Note its user first, if they should be told to repeat it.",
          "Команда навсегда исчезнет из списка и не будет выполнена. Если пользователя нужно попросить повторить её, сначала запишите его id.",
        ),
      ],
      subject: isOne ? `${commands[0].operation} · ${commands[0].id}` : undefined,
      yes: say("Dismiss for good", "Убрать навсегда"),
    },
  };
}

/** @type {(name: string) => Action} */
export const runJob = (name) => ({
  path: "jobs/run",
  body: { name },
  label: say("Run now", "Запустить"),
  told: () => say(`${name} is due now.`, `Задание ${name} поставлено на запуск.`),
});

/** @type {(finding: Api<"Finding">) => Action} */
export const acknowledge = ({ alert, subject }) => ({
  path: "findings/acknowledge",
  body: { alert, subject },
  label: say("Acknowledge", "Принять"),
  told: () =>
    say(
      "Acknowledged until it happens again. Prometheus is not silenced.",
      "Принято до следующего случая. Оповещение Prometheus не отключено.",
    ),
});
