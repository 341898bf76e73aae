// The family, and one person of it.

import { labels } from "../shell/labels.js";
import { countryName, day, say } from "../shell/language.js";
import { button } from "../shell/widgets.js";
import { act } from "./action.js";
import { archiveButton, reviewLock } from "./archiving.js";
import { consentCard } from "./consent.js";
import { isUnderReview } from "./costs.js";
import { documentsCard } from "./documents.js";
import {
  actions,
  aside,
  badge,
  callouts,
  card,
  counted,
  facts,
  gone,
  rows,
  screen,
} from "./parts.js";
import { go, place } from "./places.js";
import { account, isActive, nameOf, PERSONS } from "./store.js";

/**
 * @typedef {import("./store.js").Person} Person
 * @typedef {import("./parts.js").Row} Row
 */

export function familyScreen() {
  const why = say(
    "Add those in whose name you invest: a spouse, children or parents.",
    "Добавьте тех, на чьё имя вы инвестируете: супруга, детей или родителей.",
  );
  const list = rows([
    ...account.family.map(personRow),
    {
      icon: "add",
      title: say("Add a relative", "Добавить члена семьи"),
      to: { screen: "personForm" },
    },
  ]);
  const body = [card(null, list), account.family.length < 2 ? aside(why) : null];
  return screen(say("Family", "Семья"), body, { isTab: true });
}

/**
 * @param {Person} person
 * @returns {Row}
 */
export function personRow(person) {
  const count = counted(
    person.documentsCount,
    ["document", "documents"],
    ["документ", "документа", "документов"],
  );
  const hasWithdrawn = person.consent.status === "Withdrawn";
  return {
    icon: "person",
    title: nameOf(person),
    note: `${labels.relation[person.relation]} · ${count}`,
    badge: hasWithdrawn ? badge("warn", say("Consent withdrawn", "Согласие отозвано")) : null,
    to: { screen: "person", personId: person.id },
  };
}

export function personScreen() {
  const person = account.person(place.personId);
  if (!person) return gone();
  const path = `${PERSONS}/${person.id}`;
  const mayChange = isActive(person) && !isUnderReview(person);
  const edit = () => go({ screen: "personForm", personId: person.id });
  const later = say(
    "You can bring them back at any time.",
    "Вернуть из архива можно в любой момент.",
  );
  const restore = () =>
    act({
      write: () => account.api.write("POST", `${path}/restore`),
      done: say("Restored", "Восстановлено"),
    });
  const body = [
    isActive(person) ? reviewLock(person) : callouts("info", [say("In the archive.", "В архиве.")]),
    card(
      say("Personal details", "Личные данные"),
      details(person),
      actions(mayChange ? button(say("Edit", "Изменить"), edit) : null),
    ),
    isActive(person) ? documentsCard(person, say("Documents", "Документы")) : null,
    consentCard(person),
    actions(
      mayChange ? archiveButton(person, path, later) : null,
      isActive(person)
        ? null
        : button(say("Restore", "Вернуть из архива"), restore, { kind: "primary" }),
    ),
  ];
  return screen(nameOf(person), body, { note: labels.relation[person.relation] });
}

/** @param {Person} person */
function details({ birthDate, sex, citizenshipIsoCode2: code, birthPlace, registrationAddress }) {
  const names = labels.personField;
  return facts([
    [names.birthDate, birthDate && day(birthDate)],
    [names.sex, sex && labels.sex[sex]],
    [names.citizenshipCountryId, code && countryName(code)],
    [names.birthPlace, birthPlace],
    [names.registrationAddress, registrationAddress],
  ]);
}
