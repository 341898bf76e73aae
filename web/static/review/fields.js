// The applicant's data, a field to a row. Ticking a row marks it as faulty.

import { now } from "../shell/api.js";
import { el } from "../shell/dom.js";
import { day, language, words } from "../shell/language.js";
import { accountWarnings, history } from "./background.js";
import { COUNTRY, FIELDS, PERSON_FIELDS, titleOf } from "./labels.js";

const SOON_MS = 30 * 24 * 3600_000;
const DATES = ["birthDate", "issuedAt", "expiresAt", "marriedAt"];
const CODES = [...DATES, "series", "number", "personalNumber", "iin", "divisionCode", "recordNumber"];
const FAULTY = words("Faulty", "Ошибка");
const APPLICANT = words("Applicant", "Заявитель");

/** What the reviewer should know about a document before approving: [{tone, text}]. */
export function warningsOf({ id, isExpired, expiresAt, otherAccounts: others, scans }, warnings) {
  const has = (code) => warnings.some((each) => each.code === code && each.documentId === id);
  const isDue = has("DocumentExpired") && !isExpired;
  const last = expiresAt && day(expiresAt);
  const isSoon = expiresAt && !has("DocumentExpired") && Date.parse(expiresAt) - now() < SOON_MS;
  const holders = `${others} other ${others === 1 ? "account holds" : "accounts hold"}`;
  const all = [
    [isExpired, "bad", `Expired: last valid on ${last}`, `Просрочен: действовал до ${last}`],
    [
      isDue,
      "bad",
      `Valid until ${last}, which is too soon: it counts as expired`,
      `Действует до ${last} и уже считается просроченным`,
    ],
    [has("ExpiryUnknown"), "warn", "No expiry date is given", "Срок действия не указан"],
    [isSoon, "warn", `Expires soon, on ${last}`, `Скоро истекает: ${last}`],
    [
      others,
      "warn",
      `${holders} this document`,
      `Этот документ есть в других аккаунтах: ${others}`,
    ],
    [!scans.length, "warn", "No scan", "Нет скана"],
  ];
  return all
    .filter(([applies]) => applies)
    .map(([, tone, ...text]) => ({ tone, text: words(...text) }));
}

export class Fields {
  #faults = new Map();

  /** `onEnter(paper)` is called when the focus comes to a document's row. */
  constructor(snapshot, onEnter) {
    const { person, documents, warnings } = snapshot;
    const cautions = accountWarnings(snapshot);
    this.view = el(
      "div.fields",
      {},
      cautions.length > 0 && el("section", {}, cautions),
      history(snapshot),
      this.#person(person),
      documents.map((paper) => this.#paper(paper, warnings, () => onEnter(paper))),
    );
  }

  get boxes() {
    return [...this.#faults.keys()];
  }

  /** [{documentId, field, label}] */
  get ticked() {
    return [...this.#faults].filter(([box]) => box.checked).map(([, fault]) => fault);
  }

  #person(person) {
    const values = { ...person, citizenshipCountryId: country(person.citizenshipIsoCode2) };
    return el(
      "section",
      { role: "group", "aria-label": APPLICANT },
      el("div.heading", {}, el("h3", {}, APPLICANT), el("small", {}, FAULTY)),
      Object.entries(PERSON_FIELDS).map(([field, label]) =>
        this.#row({ field, label }, label, shown(field, values[field])),
      ),
    );
  }

  #paper(paper, warnings, onfocusin) {
    const [documentId, title] = [paper.id, titleOf(paper)];
    const row = (field, label, value) => {
      const fault = { documentId, field, label: () => `${title()}: ${label()}` };
      return this.#row(fault, label, shown(field, value));
    };
    // A Russian passport's expiry is not typed in; the server works it out.
    const values = { expiresAt: paper.expiresAt, ...paper.fields };
    const names = new Set([...Object.keys(FIELDS), ...Object.keys(values)]);
    const whole = this.#box({ documentId, label: title });
    return el(
      "section",
      { role: "group", "aria-label": title, onfocusin },
      el("label.row.heading", {}, el("h3", {}, title), whole),
      warningsOf(paper, warnings).map(({ tone, text }) => el(`p.callout.${tone}`, {}, text)),
      paper.countryIsoCode2 && row("countryId", COUNTRY, country(paper.countryIsoCode2)),
      [...names]
        .filter((name) => values[name])
        .map((name) => row(name, FIELDS[name] ?? (() => name), values[name])),
    );
  }

  #row(fault, label, value) {
    return el("label.row", {}, el("span.name", {}, label), value, this.#box(fault));
  }

  #box(fault) {
    const box = el("input", { type: "checkbox", title: FAULTY });
    this.#faults.set(box, fault);
    return box;
  }
}

// `translate` keeps a browser's translator from changing a value, or sending it anywhere.
function shown(field, value) {
  if (!value) return el("span.value.name", {}, "—");
  const text = DATES.includes(field) ? day(value) : value;
  const lines =
    typeof value === "object" &&
    Object.entries(value).map(([name, each]) =>
      el("div", {}, el("bdi.name", {}, name), ": ", el("bdi", {}, each)),
    );
  const kind = CODES.includes(field) ? "span.value.mono" : "span.value";
  return el(kind, { translate: "no" }, lines || text);
}

function country(code) {
  return code && (() => new Intl.DisplayNames(language(), { type: "region" }).of(code));
}
