// What is wrong now: the server's findings, and the page's own when it cannot read them.

import { say } from "../shell/language.js";
import { createTopics, replay, retryHeld, runJob } from "./actions.js";
import { isMissingTopic } from "./causes.js";

/** @import { Known } from "./watch.js" */
/** @typedef {Api<"Finding">} Problem */

/**
 * The cards that each alert is about, the most telling first.
 * @type {Record<string, string[]>}
 */
const CARDS = {
  ProfileServerErrors: ["requests"],
  ProfileRequestsFailing: ["requests"],
  ProfileManagedExternallySpike: ["requests"],
  ProfileActorFailing: ["actors"],
  ProfileSelfServiceSlow: ["requests", "self-service"],
  ProfileSnapshotSlow: ["requests", "crm"],
  ProfileCryptoErrors: ["requests"],
  ProfileDependencyDown: ["dependencies"],
  ProfileProcessSilent: ["processes"],
  ProfileProcessMissing: ["processes"],
  ProfileProcessOutdated: ["processes"],
  ProfileFilesNotWritten: ["scans"],
  ProfileScansTooCostly: ["scans"],
  ProfileScansWaiting: ["parked", "scans"],
  ProfileCommandsParked: ["parked", "commands"],
  ProfileOutboxStuck: ["held", "outbox"],
  ProfileEventsRefused: ["held", "outbox"],
  ProfileDeadLetters: ["letters", "letter-count"],
  ProfileIdentityEventsLost: ["letters", "letter-count"],
  ProfileIdentityStopped: ["lag"],
  ProfileIdentityLag: ["lag"],
  ProfileRecovering: ["ledger"],
  ProfileCaughtUp: ["ledger"],
  ProfileLedgerBehind: ["ledger"],
  ProfileAuditTampered: ["jobs", "ledger"],
  ProfileUpgradeUnfinished: ["upgrade"],
  ProfileReviewOverdue: ["kyc"],
  ProfileJobFailing: ["jobs"],
  ProfileJobOverdue: ["jobs"],
};
/** @type {Record<string, string[]>} */
const SET_ASIDE = { command: ["failed", "commands"], event: ["outbox"], ledger: ["ledger"] };

/**
 * Worst first, and acknowledged ones last.
 * @param {Known} known
 * @returns {Problem[]}
 */
export function problemsOf({ verdict, overview }) {
  if (verdict.isFailing) return [noVerdict(verdict.error)];
  const found = [...(verdict.value?.findings ?? [])];
  if (overview.isFailing && verdict.value?.dependencies.postgres) {
    found.push(noOverview(overview.error));
  }
  /** @param {Problem} problem */
  const rank = (problem) => ["bad", "warn", "unknown"].indexOf(toneOf(problem));
  return found.sort((a, b) => rank(a) - rank(b));
}

/** @param {Problem} problem */
export function toneOf({ isAcknowledged, severity }) {
  if (isAcknowledged) return "unknown";
  return severity === "critical" ? "bad" : "warn";
}

/** @param {Problem} problem */
export function cardsOf({ alert, subject }) {
  return (alert === "ProfileSetAside" ? SET_ASIDE[subject] : CARDS[alert]) ?? [];
}

/**
 * The colour of the worst problem in a card, or with one `subject` of it.
 * @param {Problem[]} problems
 * @param {string} card
 * @param {string} [subject]
 */
export function toneIn(problems, card, subject) {
  const worst = problems.find(
    (each) => cardsOf(each).includes(card) && (!subject || each.subject === subject),
  );
  return worst && !worst.isAcknowledged ? toneOf(worst) : "calm";
}

/** @param {Problem} problem */
export function remediesFor({ alert, subject }) {
  if (alert === "ProfileDeadLetters") return [replay()];
  if (alert === "ProfileJobFailing") return [runJob(subject)];
  if (alert === "ProfileAuditTampered") return [runJob("audit-verify")];
  if (alert !== "ProfileEventsRefused") return [];
  return isMissingTopic(subject) ? [createTopics(), retryHeld()] : [retryHeld()];
}

/** @param {import("../shell/api.js").ApiError | null} error */
function noVerdict(error) {
  if (error?.code) {
    const title = say("The service refuses the console", "Сервис отказывает консоли");
    const effect = say(
      "Users are likely to get the same:",
      "Вероятно, пользователи получают то же:",
    );
    return own("ProfileServerErrors", "critical", title, `${effect} ${refusal(error)}`);
  }
  const title = say("The service does not answer", "Сервис не отвечает");
  const effect = say(
    "Users may get no answer either. Check web, and your own connection.",
    "Возможно, пользователи тоже не получают ответа. Проверьте web и своё соединение.",
  );
  return own("ProfileServiceSilent", "critical", title, effect);
}

/** @param {import("../shell/api.js").ApiError | null} error */
function noOverview(error) {
  const title = say("The service's figures cannot be read", "Показатели сервиса не прочитать");
  const effect = say("Users' requests may fail too.", "Запросы пользователей тоже могут сбоить.");
  const why = error ? refusal(error) : say("The answer is late.", "Ответ задерживается.");
  return own("ProfileRequestsFailing", "warning", title, `${why} ${effect}`);
}

/** @param {import("../shell/api.js").ApiError} error */
const refusal = ({ message, code }) => (code ? `${message} (${code})` : message);

/** @type {(alert: string, severity: Problem["severity"], title: string, effect: string) => Problem} */
function own(alert, severity, title, effect) {
  return { alert, subject: "", severity, title, effect, lastAt: null, isAcknowledged: false };
}
