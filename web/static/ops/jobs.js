// The scheduled jobs: what each is for, and what its last runs did.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { runJob } from "./actions.js";
import { cause } from "./causes.js";
import { badge, card, mono, note } from "./parts.js";
import { age, latency, number, since, span } from "./text.js";

/** @typedef {[en: string, ru: string]} Words */

/** @type {Record<string, {purpose: Words, done: Words, made?: Words}>} */
const JOBS = {
  "audit-verify": {
    purpose: ["Checks the audit trail against the ledger", "Сверяет аудит с журналом"],
    done: ["Checked up to record", "Проверено до записи"],
  },
  "document-expiry-reminder": {
    purpose: ["Reminds of documents that expire", "Напоминает об истекающих документах"],
    done: ["Persons checked", "Проверено лиц"],
    made: ["reminders sent", "отправлено напоминаний"],
  },
  "encrypt-scans": {
    purpose: ["Encrypts and draws the scans of 0.1.0", "Шифрует и отрисовывает сканы версии 0.1.0"],
    done: ["Steps done", "Сделано шагов"],
  },
  "kyc-retention": {
    purpose: [
      "Erases KYC requests whose time is up",
      "Уничтожает заявки KYC с истёкшим сроком хранения",
    ],
    done: ["Erasures completed", "Завершено уничтожений"],
  },
  prune: {
    purpose: ["Deletes week-old events and outcomes", "Удаляет события и итоги старше недели"],
    done: ["Rows deleted", "Удалено строк"],
  },
  "re-encrypt": {
    purpose: ["Moves data to the active key", "Переводит данные на активный ключ"],
    done: ["Records moved", "Перешифровано записей"],
  },
  "scan-cleanup": {
    purpose: ["Deletes the files of removed scans", "Удаляет файлы убранных сканов"],
    done: ["Scans cleaned up", "Обработано сканов"],
  },
  "seal-decisions": {
    purpose: ["Encrypts the KYC decisions of 0.1.0", "Шифрует решения KYC версии 0.1.0"],
    done: ["Decisions encrypted", "Зашифровано решений"],
  },
  "stray-scans": {
    purpose: ["Deletes files that no record knows", "Удаляет файлы, о которых нет записей"],
    done: ["Files looked at", "Просмотрено файлов"],
    made: ["deleted", "удалено"],
  },
};

/**
 * @param {Api<"Overview">} overview
 * @param {import("./controls.js").Controls} controls
 */
export function jobs(overview, controls) {
  const items = repeat(
    overview.jobs,
    (job) => job.name,
    (job) => html`<li class="job">
      <h3>${mono(job.name)}</h3>
      ${controls.offer(runJob(job.name))}
      <small>${JOBS[job.name] && say(...JOBS[job.name].purpose)} · ${next(overview, job)}</small>
      ${job.isRunning ? progress(job) : null}
      ${history(overview, job)}
    </li>`,
  );
  return card("jobs", say("Jobs", "Задания"), html`<ul>${items}</ul>`);
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"JobView">} job
 */
function next(overview, { isRunning, lastStartedAt, nextRunAt }) {
  const taken = span(age(overview, lastStartedAt));
  if (isRunning) return badge("info", say(`running for ${taken}`, `выполняется ${taken}`));
  const left = -age(overview, nextRunAt);
  if (left <= 0) return badge("info", say("due now", "ждёт запуска"));
  return html`<span class="whole">${say("next in", "через")} ${span(left)}</span>`;
}

/** @param {Api<"JobView">} job */
const progress = ({ done, total }) =>
  html`<label>
    ${note(`${number(done)} / ${number(total)}`)}<progress max=${total || 1} value=${done}></progress>
  </label>`;

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"JobView">} job
 */
function history(overview, { name, runs, succeeded, lastFinishedAt }) {
  const [last, ...earlier] = runs.map((run) => runLine(overview, name, run));
  if (earlier.length) {
    const items = earlier.map((line) => html`<p>${line}</p>`);
    return html`<details><summary>${last}</summary>${items}</details>`;
  }
  // A run from before an upgrade has left only its outcome.
  const known = last ?? (lastFinishedAt && outcome(succeeded, since(overview, lastFinishedAt)));
  return html`<p>${known ?? note(say("Not run yet", "Ещё не запускалось"))}</p>`;
}

/** @type {(succeeded: boolean | null, when: string) => Shown} */
const outcome = (succeeded, when) =>
  succeeded
    ? html`<span class="good dotted">${say(`Ran ${when}`, when)}</span>`
    : badge("bad", say(`Failed ${when}`, `Сбой ${when}`));

/**
 * @param {Api<"Overview">} overview
 * @param {string} name
 * @param {Api<"JobRunView">} run
 */
function runLine(overview, name, run) {
  const { done = ["Done", "Сделано"], made } = JOBS[name] ?? {};
  const seconds = age({ at: run.finishedAt }, run.startedAt);
  const counts = [
    `${say(done[0], done[1])}: ${number(run.done)}`,
    made && `${say(...made)}: ${number(run.made)}`,
    run.failed && `${say("failed", "с ошибкой")}: ${number(run.failed)}`,
  ];
  const details = [
    seconds < 60 ? latency(seconds) : span(seconds),
    run.operator && say(`from a shell, by ${run.operator}`, `из командной строки, ${run.operator}`),
  ];
  return html`${outcome(run.succeeded, since(overview, run.finishedAt))} ·
    ${counts.filter(Boolean).join(", ")} ${note(`(${details.filter(Boolean).join(", ")})`)}
    ${run.error && html`<span class="error">${cause(run.error)}</span>`}`;
}
