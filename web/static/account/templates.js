// Requisite templates: who stands in a contract, with which documents, and what it still lacks.

import { documentTypes, labels, titleOf } from "../shell/labels.js";
import { say } from "../shell/language.js";
import { button } from "../shell/widgets.js";
import { act } from "./action.js";
import { archiveButton } from "./archiving.js";
import { documentRow } from "./documents.js";
import {
  actions,
  aside,
  badge,
  callouts,
  card,
  facts,
  gone,
  moment,
  rows,
  screen,
} from "./parts.js";
import { personRow } from "./people.js";
import { go, place } from "./places.js";
import { account, isActive, nameOf, papersOf, TEMPLATES } from "./store.js";

/**
 * @typedef {import("./store.js").Template} Template
 * @typedef {import("./parts.js").Row} Row
 */

const OF_PERSON = ["BirthDateMissing", "BirthPlaceMissing", "AddressMissing", "CitizenshipMissing"];
const OF_REPRESENTATIVE = ["RepresentativeMissing", "AuthorityEnded"];
/** @type {Record<string, (type: Api<"DocumentTypeView">) => boolean>} Would it mend the warning? */
const MENDED_BY = {
  NoIdentityDocument: (type) => type.provesIdentity,
  PassportDue: (type) => type.isPassport,
  SnilsMissing: ({ type }) => type === "Snils",
  AuthorityMissing: ({ type }) => type === "PowerOfAttorney",
};

export function templatesScreen() {
  const why = say(
    "A template says who stands in a contract, and with which documents. Make one, and every deal fills itself in.",
    "В шаблоне указано, на кого и по каким документам оформить договор. Создайте его, и сделки заполнятся сами.",
  );
  const list = rows([
    ...account.activeTemplates.map(templateRow),
    { icon: "add", title: say("New template", "Новый шаблон"), to: { screen: "templateForm" } },
  ]);
  const body = [card(null, list), aside(why)];
  return screen(say("Templates for deals", "Шаблоны для сделок"), body, { isTab: true });
}

/**
 * @param {Template} template
 * @returns {Row}
 */
export function templateRow(template) {
  return {
    icon: "template",
    title: template.name,
    note: nameOf(account.person(template.personId)),
    badge: stateOf(template),
    to: { screen: "template", id: template.id },
  };
}

export function templateScreen() {
  const template = account.template(place.id);
  if (!template) return gone();
  const { id, representative, contacts, warnings, lastUsedAt } = template;
  const forGood = say(
    "It cannot be brought back. People, documents and earlier deals stay as they are.",
    "Вернуть его из архива нельзя. Люди, документы и прежние сделки не изменятся.",
  );
  const gaps = rows(warnings.map((each) => warningRow(template, each)));
  const body = [
    isActive(template) ? null : callouts("info", [say("In the archive.", "В архиве.")]),
    gaps && card(say("What a contract may lack", "Чего может не хватить для договора"), gaps),
    card(say("In the contract", "В договоре"), party(template)),
    representative &&
      card(
        `${say("Representative", "Представитель")} · ${labels.basis[representative.basis]}`,
        party(representative),
      ),
    card(
      null,
      facts([
        [say("Phone", "Телефон"), contacts.phone ?? own(template)?.phone],
        [say("Email", "Электронная почта"), contacts.email ?? own(template)?.email],
        [say("Postal address", "Почтовый адрес"), contacts.address],
        [
          say("Last used", "Использован"),
          lastUsedAt ? moment(lastUsedAt) : say("Not yet", "Ещё нет"),
        ],
      ]),
    ),
    isActive(template)
      ? actions(
          button(say("Edit", "Изменить"), () => go({ screen: "templateForm", id })),
          template.isDefault
            ? null
            : button(say("Make it the default", "Сделать основным"), () => makeDefault(id)),
          archiveButton(template, `${TEMPLATES}/${id}`, forGood),
        )
      : null,
  ];
  return screen(template.name, body, { note: stateOf(template) });
}

/**
 * A deal takes the profile's contacts for the investor, unless the template has others.
 * @param {Template} template
 */
function own(template) {
  return template.personId === account.oneself?.id ? account.me : null;
}

/** @param {Template} template */
function stateOf(template) {
  if (!isActive(template)) return null;
  const count = template.warnings.length;
  const state = count
    ? badge("warn", `${say("To complete", "Замечаний")}: ${count}`)
    : badge("good", say("Ready for a deal", "Готов к сделке"));
  return [state, " ", template.isDefault ? badge("info", say("Default", "Основной")) : null];
}

/** @param {{personId: string, documentIds: string[]}} chosen */
function party({ personId, documentIds }) {
  const person = account.person(personId);
  if (!person) return aside(nameOf(person));
  const papers = person.documents.filter((each) => documentIds.includes(each.id));
  return rows([personRow(person), ...papers.map((paper) => documentRow(person, paper))]);
}

/**
 * @param {Template} template
 * @param {Api<"DealWarning">} warning
 * @returns {Row}
 */
function warningRow(template, warning) {
  const paper = account.paper(warning.documentId);
  const note = [nameOf(account.person(warning.personId)), paper && titleOf(paper)];
  return {
    icon: "alert",
    tone: "warn",
    title: labels.warning[warning.code],
    note: note.filter(Boolean).join(" · "),
    to: remedy(template, warning),
  };
}

/**
 * Where the user can mend it.
 * @param {Template} template
 * @param {Api<"DealWarning">} warning
 */
function remedy({ id, documentIds, representative }, { code, personId, documentId }) {
  if (documentId) return { screen: "document", personId, id: documentId };
  if (OF_PERSON.includes(code)) return { screen: "personForm", personId };
  if (OF_REPRESENTATIVE.includes(code)) return { screen: "templateForm", id };
  if (!MENDED_BY[code]) return { screen: "person", personId };
  const chosen = [...documentIds, ...(representative?.documentIds ?? [])];
  const wanted = documentTypes.filter(MENDED_BY[code]).map((each) => each.type);
  const isAtHand = papersOf(account.person(personId)).some(
    (paper) => wanted.includes(paper.type) && !chosen.includes(paper.id),
  );
  return isAtHand ? { screen: "templateForm", id } : { screen: "documentTypes", personId };
}

/** @param {string} id */
function makeDefault(id) {
  return act({
    write: () => account.api.write("POST", `${TEMPLATES}/${id}/default`),
    done: say("It is now the default", "Теперь это основной шаблон"),
  });
}
