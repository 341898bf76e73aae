// What is known beside the request's own data: warnings about the account, and earlier decisions.

import { el } from "../shell/dom.js";
import { language, words } from "../shell/language.js";
import { COUNTRY, FIELDS, PERSON_FIELDS, REJECTION_CODES, nameOf, titleOf } from "./labels.js";

const EARLIER = words("Earlier decisions", "Прежние решения");
const APPROVED = words("Approved", "Одобрена");
const REJECTED = words("Rejected", "Отклонена");
const FAULTY = words("Ticked as faulty: ", "Отмечены ошибки: ");
const OTHER_DOCUMENT = words("A document that is not here", "Документ не из этой заявки");

// Those about one document stand at that document.
const WARNINGS = {
  EarlierFraud: [
    "bad",
    words("Rejected before for suspected fraud", "Был отказ из-за подозрения на мошенничество"),
  ],
  AccountBlocked: ["bad", words("The account is blocked", "Аккаунт заблокирован")],
  NameDiffersFromAccount: [
    "warn",
    words("The account has another name: ", "В аккаунте другое имя: "),
  ],
  UnchangedSinceRejection: [
    "warn",
    words("Nothing has changed since the last rejection", "После отказа ничего не изменилось"),
  ],
  Minor: ["warn", words("The applicant is under 18", "Заявителю нет 18 лет")],
};

export function accountWarnings({ warnings, account }) {
  return warnings
    .filter(({ documentId }) => !documentId)
    .map(({ code }) => {
      const [tone, text] = WARNINGS[code] ?? ["warn", code];
      const name = code === "NameDiffersFromAccount" && nameOf(account);
      return el(`p.callout.${tone}`, {}, text, name && el("bdi", { translate: "no" }, name));
    });
}

/** All but the last are folded, so that a long history does not push the data out of sight. */
export function history({ history: decided, documents }) {
  const [last, ...older] = decided.map((request) => decision(request, documents));
  const more = words(`${older.length} more`, `Ещё ${older.length}`);
  return (
    last &&
    el(
      "section",
      { role: "group", "aria-label": EARLIER },
      el("div.heading", {}, el("h3", {}, EARLIER)),
      last,
      older.length > 0 && el("details.older", {}, el("summary", {}, more), older),
    )
  );
}

function decision({ completedAt, rejectionCode, comment, problems }, documents) {
  const when = () => new Date(completedAt).toLocaleDateString(language(), { dateStyle: "medium" });
  const faults = () => problems.map((problem) => faultName(problem, documents)).join("; ");
  return el(
    "div.decision",
    {},
    el(
      "p",
      {},
      rejectionCode ? el("span.badge.bad", {}, REJECTED) : el("span.badge.good", {}, APPROVED),
      " ",
      el("small", {}, when),
    ),
    rejectionCode && el("p", {}, REJECTION_CODES[rejectionCode]),
    comment && el("blockquote", { translate: "no" }, comment),
    problems.length > 0 && el("small", {}, FAULTY, faults),
  );
}

function faultName({ documentId, field }, documents) {
  const paper = documents.find(({ id }) => id === documentId);
  const title = documentId && (paper ? titleOf(paper) : OTHER_DOCUMENT)();
  const labels = { ...FIELDS, ...PERSON_FIELDS, countryId: COUNTRY };
  return [title, Object.hasOwn(labels, field) ? labels[field]() : field].filter(Boolean).join(": ");
}
