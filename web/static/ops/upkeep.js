// The scheduled jobs, and the key versions that one of them moves data between.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { runJob } from "./actions.js";
import { badge, card, mono, note, row, table } from "./parts.js";
import { age, ago, number, span } from "./text.js";

/**
 * @param {Api<"Overview">} overview
 * @param {import("./actions.js").Offer} offer
 */
export function jobs(overview, offer) {
  const items = repeat(
    overview.jobs,
    (job) => job.name,
    (job) => html`<li>
      <p>${mono(job.name)}<small>${lastRun(overview, job)} · ${nextRun(overview, job)}</small></p>
      ${offer(runJob(job.name))}
    </li>`,
  );
  return card("jobs", say("Jobs", "Задания"), html`<ul>${items}</ul>`);
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"JobView">} job
 */
function lastRun(overview, { isRunning, succeeded, lastFinishedAt }) {
  if (isRunning) return badge("info", say("running", "выполняется"));
  if (!lastFinishedAt) return say("never run", "не запускалось");
  const when = ago(age(overview, lastFinishedAt));
  if (succeeded) return html`<span class="good dotted">${say(`ran ${when}`, when)}</span>`;
  return badge("bad", say(`failed ${when}`, `сбой ${when}`));
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"JobView">} job
 */
function nextRun(overview, { isRunning, lastStartedAt, nextRunAt }) {
  const left = -age(overview, nextRunAt);
  if (left > 0) return say(`next in ${span(left)}`, `запуск через ${span(left)}`);
  if (!isRunning) return badge("warn", say("due now", "ждёт запуска"));
  const started = ago(age(overview, lastStartedAt));
  return say(`started ${started}`, `начато ${started}`);
}

/** @param {Api<"Overview">} overview */
export function keys(overview) {
  const live = overview.processes.filter((each) => !each.isGone);
  const rows = overview.keys.map((key) =>
    row(mono(`v${key.version}`), keyState(key), holders(key, live)),
  );
  const headings = [say("Version", "Версия"), say("State", "Статус"), say("Held by", "Загружен")];
  const title = say("Master keys", "Мастер-ключи");
  return card("keys", title, [table(headings, rows), reencryption(overview)]);
}

/** @param {Api<"KeyView">} key */
function keyState({ isActive, holdsData }) {
  if (isActive) return badge("good", say("active", "активный"));
  if (holdsData) return badge("warn", say("holds data", "есть данные"));
  return badge("plain", say("unused", "не используется"));
}

/**
 * @param {Api<"KeyView">} key
 * @param {Api<"ProcessView">[]} live
 */
function holders({ version, isActive }, live) {
  /** @type {(lead: string, some: typeof live) => Shown} */
  const named = (lead, some) => {
    const names = some.map((each) => `${each.kind} ${each.pid}@${each.host}`);
    return names.length ? note(`${lead} ${names.join(", ")}`) : null;
  };
  const lacking = live.filter((each) => !each.keyVersions.includes(version));
  const writing = isActive ? [] : live.filter((each) => each.activeKey === version);
  const share = `${live.length - lacking.length} / ${live.length}`;
  return [
    say(`${share} processes`, `процессов: ${share}`),
    named(say("Missing in", "Нет у"), lacking),
    named(say("Still active in", "Ещё активен у"), writing),
  ];
}

/** @param {Api<"Overview">} overview */
function reencryption({ jobs, keys }) {
  const { isRunning, done = 0, total = 0 } = jobs.find((job) => job.name === "re-encrypt") ?? {};
  const isLeft = keys.some((key) => key.holdsData && !key.isActive);
  if (!keys.some((key) => key.isActive)) return null;
  if (!isRunning && !isLeft) {
    return note(say("All data is under the active key.", "Все данные под активным ключом."));
  }
  // Between runs, the figures are those of the last one.
  if (!isRunning && done >= total) {
    return note(say("Re-encryption has yet to start.", "Перешифрование ещё не началось."));
  }
  const share = `${number(done)} / ${number(total)}`;
  return html`<label class="stacked">
    ${note(say(`Re-encrypted: ${share} records`, `Перешифровано записей: ${share}`))}
    <progress max=${total || 1} value=${done}></progress>
  </label>`;
}
