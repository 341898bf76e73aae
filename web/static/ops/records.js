// The records that wait for an operator. A list is shown only while it has any.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { cancel, createTopics, dismiss, drop, replay, retryHeld } from "./actions.js";
import { cause, isMissingTopic } from "./causes.js";
import { actions, badge, card, copyable, lines, mono, note, table } from "./parts.js";
import { age, counted, number, since, span } from "./text.js";

/** @typedef {import("./watch.js").Overview} Overview */
/** @typedef {(overview: Overview, controls: import("./controls.js").Controls) => Shown} List */

// Commands pass through all day, and the page must not jump for each.
const PASSING_SECONDS = 5;

/** @param {{id: unknown}} record */
const byId = ({ id }) => id;

/** @type {(id: string, title: string, rows: Shown, aside: Shown[]) => Shown} */
const list = (id, title, rows, aside) => card(id, title, rows, { aside, kind: "records" });

/** @type {(label: string, id: string | null) => Shown} */
const labelled = (label, id) => id && html`${note(label)} ${copyable(id)}`;

/** @param {{id: string, ownerId: string | null}} record */
const ids = ({ id, ownerId }) =>
  lines(labelled("id", id), labelled(say("user", "польз."), ownerId));

/** @type {List} */
export function deadLetters(overview, controls) {
  const letters = overview.deadLetters;
  if (!letters.length) return null;
  const headings = say(
    ["Reason", "Letter", "Partition / offset", "Failed", ""],
    ["Причина", "Событие", "Раздел / смещение", "Сбой", ""],
  );
  const rows = table(headings, letters, byId, (letter) => [
    lines(cause(letter.reason), labelled(say("field", "поле"), letter.field)),
    ids(letter),
    mono(`${letter.partition} / ${letter.offset}`),
    lines(since(overview, letter.createdAt), replays(overview, letter)),
    actions(
      letter.reason === "Expired" ? null : controls.offer(replay(letter.id)),
      controls.offer(drop([letter])),
    ),
  ]);
  return list("letters", say("Dead letters from identity", "Сбойные события identity"), rows, [
    controls.pager(overview, "skipLetters"),
    letters.length > 1 ? actions(controls.offer(replay()), controls.offer(drop(letters))) : null,
  ]);
}

/**
 * @param {Overview} overview
 * @param {Api<"LetterView">} letter
 */
function replays(overview, { replayWanted, replays: count, replayedAt }) {
  if (replayWanted) return badge("info", say("queued for replay", "ждёт повтора"));
  if (!count) return null;
  const last = since(overview, replayedAt);
  const text = say(
    `${counted(count, "replay")} failed, last ${last}`,
    `Неудачных повторов: ${number(count)}, последний ${last}`,
  );
  return html`<p class="error">${text}</p>`;
}

/** @type {List} */
export function heldEvents(overview, controls) {
  const events = overview.heldEvents;
  if (!events.length) return null;
  const headings = say(
    ["Kafka's answer", "Event", "Written", "Waiting behind it"],
    ["Ответ Kafka", "Событие", "Создано", "Ждут за ним"],
  );
  const rows = table(headings, events, byId, ({ error, topic, key, createdAt, behind }) => [
    cause(error),
    lines(labelled(say("topic", "топик"), topic), labelled(say("key", "ключ"), key)),
    since(overview, createdAt),
    say(counted(behind, "event"), number(behind)),
  ]);
  const lacksTopic = events.some((each) => isMissingTopic(each.error));
  return list("held", say("Held events", "Отклонённые события"), rows, [
    controls.pager(overview, "skipHeld"),
    actions(lacksTopic ? controls.offer(createTopics()) : null, controls.offer(retryHeld())),
  ]);
}

/** @type {List} */
export function parkedCommands(overview, controls) {
  const commands = overview.parkedCommands;
  const { parked, scansDrawing } = overview.backlogs;
  const longest = Math.max(age(overview, parked.oldestAt), age(overview, scansDrawing.oldestAt));
  if (!commands.length || longest < PASSING_SECONDS) return null;
  const headings = say(
    ["Why it waits", "Operation", "Command", "Waiting", ""],
    ["Почему ждёт", "Операция", "Команда", "Ожидание", ""],
  );
  const rows = table(headings, commands, byId, (command) => [
    lines(whyParked(overview, command), command.cause && attempts(command)),
    mono(command.operation),
    ids(command),
    span(age(overview, command.createdAt)),
    actions(controls.offer(cancel(command))),
  ]);
  const pager = controls.pager(overview, "skipParked");
  return list("parked", say("Parked commands", "Отложенные команды"), rows, [pager]);
}

/**
 * @param {Overview} overview
 * @param {Api<"CommandEntry">} command
 */
function whyParked({ processes, ledger, parkedCommands: all }, command) {
  const clocks = processes.filter((each) => each.kind === "clock" && !each.isGone);
  if (!clocks.length) return say("No clock is running", "Не запущен clock");
  if (ledger.isRecovering) return say("The database is catching up", "База сверяется с журналом");
  if (clocks.every((each) => each.activeKey === null)) {
    return say("The clock has no usable keys", "У clock нет рабочих ключей");
  }
  if (command.cause) return cause(command.cause);
  if (command.isDrawing) return say("Its scan is being drawn", "Идёт отрисовка скана");
  if (all.find((each) => each.ownerId === command.ownerId && !each.isDrawing) !== command) {
    return say("Behind its user's earlier command", "За более ранней командой пользователя");
  }
  return say("The clock has yet to finish it", "Clock её ещё не выполнил");
}

/** @param {Api<"CommandEntry">} command */
const attempts = ({ attempts: count }) =>
  count ? note(say(counted(count, "attempt"), `попыток: ${count}`)) : null;

/** @type {List} */
export function failedCommands(overview, controls) {
  const commands = overview.failedCommands;
  if (!commands.length) return null;
  const headings = say(
    ["Cause", "Operation", "Command", "Sent", ""],
    ["Причина", "Операция", "Команда", "Отправлена", ""],
  );
  const rows = table(headings, commands, byId, (command) => [
    lines(cause(command.cause ?? "PROFILE_INTERNAL_ERROR"), attempts(command)),
    mono(command.operation),
    ids(command),
    since(overview, command.createdAt),
    actions(controls.offer(dismiss([command]))),
  ]);
  const advice = say(
    "Nothing of these was applied. Their users must send them again.",
    "Ничего из этого не применено. Пользователям нужно отправить их заново.",
  );
  return list(
    "failed",
    say("Failed commands", "Невыполненные команды"),
    [note(advice), rows],
    [
      controls.pager(overview, "skipFailed"),
      commands.length > 1 ? actions(controls.offer(dismiss(commands))) : null,
    ],
  );
}
