// The scheduled jobs, and the key versions that one of them moves data between.

import { el } from "../shell/dom.js";
import { actionButton } from "./actions.js";
import { badge, card, mono, note, row, table } from "./parts.js";
import { age, ago, number, say, span } from "./text.js";

export function jobs(overview) {
  const items = overview.jobs.map((job) =>
    el(
      "li",
      { "data-key": job.name },
      el("p", {}, mono(job.name), note([lastRun(overview, job), " · ", nextRun(overview, job)])),
      actionButton("run", job.name),
    ),
  );
  return card("jobs", say("Jobs", "Задания"), null, el("ul", {}, items));
}

function lastRun(overview, { isRunning, succeeded, lastFinishedAt }) {
  if (isRunning) return badge("info", say("running", "выполняется"));
  if (!lastFinishedAt) return say("never run", "не запускалось");
  const when = ago(age(overview, lastFinishedAt));
  if (succeeded) return el("span.good.dotted", {}, say(`ran ${when}`, when));
  return badge("bad", say(`failed ${when}`, `сбой ${when}`));
}

function nextRun(overview, { isRunning, lastStartedAt, nextRunAt }) {
  const left = -age(overview, nextRunAt);
  if (left > 0) return say(`next in ${span(left)}`, `запуск через ${span(left)}`);
  if (!isRunning) return badge("warn", say("due now", "ждёт запуска"));
  const started = ago(age(overview, lastStartedAt));
  return say(`started ${started}`, `начато ${started}`);
}

export function keys(overview) {
  const live = overview.processes.filter((each) => !each.isGone);
  const rows = overview.keys.map((key) =>
    row(key.version, mono(`v${key.version}`), keyState(key), holders(key, live)),
  );
  const headings = [say("Version", "Версия"), say("State", "Статус"), say("Held by", "Загружен")];
  const title = say("Master keys", "Мастер-ключи");
  return card("keys", title, null, table(headings, rows), reencryption(overview));
}

function keyState({ isActive, holdsData }) {
  if (isActive) return badge("good", say("active", "активный"));
  if (holdsData) return badge("warn", say("holds data", "есть данные"));
  return badge("plain", say("unused", "не используется"));
}

function holders({ version, isActive }, live) {
  const named = (some) => some.map((each) => `${each.kind} ${each.pid}@${each.host}`).join(", ");
  const lacking = live.filter((each) => !each.keyVersions.includes(version));
  const writing = isActive ? [] : live.filter((each) => each.activeKey === version);
  const share = `${live.length - lacking.length} / ${live.length}`;
  return [
    say(`${share} processes`, `процессов: ${share}`),
    lacking.length > 0 && note([say("Missing in ", "Нет у "), named(lacking)]),
    writing.length > 0 && note([say("Still active in ", "Ещё активен у "), named(writing)]),
  ];
}

function reencryption({ jobs, keys }) {
  const { isRunning, done, total } = jobs.find((job) => job.name === "re-encrypt") ?? {};
  const isLeft = keys.some((key) => key.holdsData && !key.isActive);
  if (!keys.some((key) => key.isActive)) return null;
  if (!isRunning && !isLeft) {
    return note(say("All data is under the active key.", "Все данные под активным ключом."));
  }
  // Between runs, the figures are those of the last one.
  if (!isRunning && !(done < total)) {
    return note(say("Re-encryption has yet to start.", "Перешифрование ещё не началось."));
  }
  const share = `${number(done)} / ${number(total)}`;
  return el(
    "label.stacked",
    {},
    note(say(`Re-encrypted: ${share} records`, `Перешифровано записей: ${share}`)),
    el("progress", { value: done, max: total || 1 }),
  );
}
