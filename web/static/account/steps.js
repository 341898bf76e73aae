// What the investor should do next.

import { titleOf } from "../shell/labels.js";
import { day, fullName, say } from "../shell/language.js";
import { expiresSoon, isPassport } from "./documents.js";
import { unsavedDrafts } from "./draft.js";
import { account, nameOf, papersOf } from "./store.js";
import { uploads } from "./uploads.js";

/** @typedef {import("./parts.js").Row} Row */

/** What an application for verification needs, in order. */
export function prerequisites() {
  const { oneself } = account;
  const personId = oneself?.id;
  const passports = papersOf(oneself).filter(isPassport);
  const valid = passports.filter((each) => !each.isExpired);
  const [shown] = valid.length ? valid : passports;
  const toPassport = shown
    ? { screen: "document", personId, id: shown.id }
    : { screen: "documentTypes", personId, onlyPassports: true };
  return [
    {
      title: say("Fill in your details", "Заполнить свои данные"),
      isDone: Boolean(oneself?.birthDate && fullName(oneself)),
      to: toDetails(),
    },
    {
      title:
        shown && !valid.length
          ? say("Replace your expired passport", "Заменить просроченный паспорт")
          : say("Add your passport", "Добавить паспорт"),
      isDone: valid.length > 0,
      to: toPassport,
    },
    {
      title: say("Photograph your passport", "Сфотографировать паспорт"),
      isDone: valid.some((each) => each.scans.length > 0),
      to: toPassport,
    },
  ];
}

function toDetails() {
  if (account.oneself) return { screen: "personForm", personId: account.oneself.id };
  const archived = account.persons.findLast((each) => each.relation === "Self");
  return archived
    ? { screen: "person", personId: archived.id }
    : { screen: "personForm", isSelf: true };
}

/** @returns {Row[]} */
export function unfinished() {
  const forms = unsavedDrafts().filter((draft) => draft.form);
  return [
    ...forms.map((draft) =>
      reminder("edit", say("Not saved yet", "Ещё не сохранено"), draft.form?.title, draft.place),
    ),
    ...[...uploads].map(({ failure, file, place }) => {
      const title = failure
        ? say("A scan was not added", "Скан не добавлен")
        : say("Sending a scan", "Загружаем скан");
      return reminder("upload", title, file.name, place);
    }),
  ];
}

/** @returns {Row[]} */
export function chores() {
  const { family, templates, activeTemplates } = account;
  const expiring = family.flatMap((person) =>
    papersOf(person)
      .filter(expiresSoon)
      .map((paper) => {
        const last = day(paper.expiresAt ?? "");
        const title = paper.isExpired
          ? say("Replace an expired document", "Заменить просроченный документ")
          : say(`A document expires on ${last}`, `Документ действует до ${last}`);
        const to = { screen: "document", personId: person.id, id: paper.id };
        return reminder("clock", title, `${titleOf(paper)} · ${nameOf(person)}`, to);
      }),
  );
  const unasked = family
    .filter((person) => person.relation !== "Self" && person.consent.status === "None")
    .map((person) =>
      reminder("person", say("Record consent", "Оформить согласие"), nameOf(person), {
        screen: "person",
        personId: person.id,
      }),
    );
  const lacking = activeTemplates
    .filter((each) => each.warnings.length)
    .map(({ id, name }) =>
      reminder("template", say("Complete a template", "Дополнить шаблон"), name, {
        screen: "template",
        id,
      }),
    );
  const first = reminder(
    "template",
    say("Make a template for deals", "Создать шаблон для сделок"),
    say("So that contracts fill themselves in", "Чтобы договоры заполнялись сами"),
    { screen: "templateForm" },
  );
  const isFirstDue = templates && !activeTemplates.length && papersOf(account.oneself).length > 0;
  return [...expiring, ...unasked, ...lacking, ...(isFirstDue ? [first] : [])];
}

/**
 * @param {import("./icons.js").Icon} icon
 * @param {string} title
 * @param {Shown} note
 * @param {import("./places.js").Place} to
 * @returns {Row}
 */
function reminder(icon, title, note, to) {
  return { icon, tone: "warn", title, note, to };
}
