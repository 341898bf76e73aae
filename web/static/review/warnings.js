// What the reviewer should know before approving.

import { now } from "../shell/api.js";
import { day, fullName, say } from "../shell/language.js";
import { html } from "../shell/view.js";

/** @typedef {{tone: string, text: Shown}} Warning */

const SOON_MS = 30 * 24 * 3600_000;

/** @type {(tone: string, en: Shown, ru: Shown) => Warning} */
const warning = (tone, en, ru) => ({ tone, text: say(en, ru) });

/** @param {Warning} warning */
export const callout = ({ tone, text }) => html`<p class="callout ${tone}">${text}</p>`;

/** @param {Api<"ReviewSnapshot">} snapshot */
export function accountWarnings({ warnings, account }) {
  const name = html`<bdi translate="no">${fullName(account)}</bdi>`;
  /** @type {Partial<Record<Api<"WarningCode">, Warning>>} */
  const known = {
    EarlierFraud: warning(
      "bad",
      "Rejected before for suspected fraud",
      "Был отказ из-за подозрения на мошенничество",
    ),
    AccountBlocked: warning("bad", "The account is blocked", "Аккаунт заблокирован"),
    NameDiffersFromAccount: warning(
      "warn",
      html`The account has another name: ${name}`,
      html`В аккаунте другое имя: ${name}`,
    ),
    UnchangedSinceRejection: warning(
      "warn",
      "Nothing has changed since the last rejection",
      "После отказа ничего не изменилось",
    ),
    Minor: warning("warn", "The applicant is under 18", "Заявителю нет 18 лет"),
  };
  return warnings
    .filter(({ documentId }) => !documentId)
    .map(({ code }) => known[code] ?? warning("warn", code, code));
}

/**
 * @param {import("./labels.js").Paper} paper
 * @param {Api<"ReviewSnapshot">} snapshot
 */
export function documentWarnings({ id, isExpired, expiresAt, otherAccounts, scans }, { warnings }) {
  const codes = warnings.filter((each) => each.documentId === id).map((each) => each.code);
  /** @type {Warning[]} */
  const found = [];
  /** @param {Parameters<typeof warning>} parts */
  const add = (...parts) => found.push(warning(...parts));
  const last = expiresAt && day(expiresAt);
  if (isExpired) {
    add("bad", `Expired: last valid on ${last}`, `Просрочен: действовал до ${last}`);
  } else if (codes.includes("DocumentExpired")) {
    add(
      "bad",
      `Valid until ${last}, which is too soon: it counts as expired`,
      `Действует до ${last} и уже считается просроченным`,
    );
  } else if (expiresAt && Date.parse(expiresAt) - now() < SOON_MS) {
    add("warn", `Expires soon, on ${last}`, `Скоро истекает: ${last}`);
  }
  if (codes.includes("ExpiryUnknown")) {
    add("warn", "No expiry date is given", "Срок действия не указан");
  }
  if (otherAccounts) {
    add(
      "warn",
      `${otherAccounts} other account${otherAccounts === 1 ? " holds" : "s hold"} this document`,
      `Этот документ есть в других аккаунтах: ${otherAccounts}`,
    );
  }
  if (!scans.length) add("warn", "No scan", "Нет скана");
  return found;
}
