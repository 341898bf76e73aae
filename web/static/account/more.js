// The profile, and the ways to everything that is needed seldom.

import { fullName, say } from "../shell/language.js";
import { signOut } from "../shell/shell.js";
import { isFramed, token } from "../shell/stored.js";
import { setTheme, theme } from "../shell/theme.js";
import { html } from "../shell/view.js";
import { button } from "../shell/widgets.js";
import { documentRow } from "./documents.js";
import { actions, aside, card, confirm, facts, rows, screen } from "./parts.js";
import { personRow } from "./people.js";
import { account, isActive, nameOf } from "./store.js";
import { templateRow } from "./templates.js";
import { forgetWork, hasUnsavedWork } from "./work.js";

export function moreScreen() {
  const { me, requests } = account;
  const profile = facts([
    [say("Name", "Имя"), fullName(me)],
    [say("Phone", "Телефон"), me.phone],
    [say("Email", "Электронная почта"), me.email],
  ]);
  const whence = say(
    "These come from your sign-in to the platform, and are changed there.",
    "Эти данные берутся из вашей учётной записи на платформе и меняются там.",
  );
  const ways = rows([
    requests && {
      icon: "shield",
      title: say("Verification", "Верификация"),
      to: { screen: "verification" },
    },
    {
      icon: "eye",
      title: say("Who read my data", "Кто видел мои данные"),
      to: { screen: "accessLog" },
    },
    me.capabilities.managePersons && {
      icon: "archive",
      title: say("Archive", "Архив"),
      to: { screen: "archive" },
    },
    {
      icon: "globe",
      title: say("Language and time zone", "Язык и часовой пояс"),
      to: { screen: "regionForm" },
    },
  ]);
  const body = [
    card(null, ways),
    card(say("Profile", "Профиль"), profile, aside(whence)),
    // In a frame, the platform decides both.
    isFramed
      ? null
      : [card(null, themes()), token.get() && actions(button(say("Sign out", "Выйти"), leave))],
  ];
  return screen(say("More", "Ещё"), body, { isTab: true });
}

export function archiveScreen() {
  const isArchived = (/** @type {{status: string}} */ record) => !isActive(record);
  const papers = account.persons.flatMap((person) =>
    person.documents
      .filter((paper) => isArchived(person) || isArchived(paper))
      .map((paper) => ({
        ...documentRow(person, paper),
        badge: html`<small>${nameOf(person)}</small>`,
      })),
  );
  /** @type {[string, import("./parts.js").Row[]][]} */
  const groups = [
    [say("People", "Люди"), account.persons.filter(isArchived).map(personRow)],
    [say("Documents", "Документы"), papers],
    [say("Templates", "Шаблоны"), (account.templates ?? []).filter(isArchived).map(templateRow)],
  ];
  const cards = groups
    .filter(([, list]) => list.length)
    .map(([title, list]) => card(title, rows(list)));
  const empty = card(null, aside(say("The archive is empty.", "В архиве пусто.")));
  return screen(say("Archive", "Архив"), cards.length ? cards : empty);
}

function themes() {
  /** @type {[string | null, string][]} */
  const all = [
    [null, say("As on this device", "Как на устройстве")],
    ["light", say("Light", "Светлое")],
    ["dark", say("Dark", "Тёмное")],
  ];
  return html`<fieldset>
    <legend><h3>${say("Appearance", "Оформление")}</h3></legend>
    ${all.map(
      ([name, label]) => html`<label class="choice">
        <input type="radio" name="theme" .checked=${theme.get() === name} @change=${() => setTheme(name)}>
        ${label}
      </label>`,
    )}
  </fieldset>`;
}

async function leave() {
  const cost = say("What you have not saved will be lost.", "Всё несохранённое пропадёт.");
  if (
    hasUnsavedWork() &&
    !(await confirm(say("Sign out?", "Выйти?"), [cost], say("Sign out", "Выйти"), "bad"))
  )
    return;
  forgetWork();
  signOut();
}
