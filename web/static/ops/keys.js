// The master keys: who holds each, how far a rotation has come, and its next step.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { badge, card, copyable, mono, note } from "./parts.js";
import { counted, number } from "./text.js";

/** @typedef {Api<"KeyView">} Key */
/** @typedef {Api<"ProcessView">[]} Processes */

/** @type {Record<Key["state"], [tone: string, en: string, ru: string]>} */
const STATES = {
  added: ["info", "added, not yet active", "добавлен, не активен"],
  active: ["good", "active", "активный"],
  draining: ["warn", "still holds data", "ещё есть данные"],
  retirable: ["info", "can be retired", "можно вывести"],
  retired: ["plain", "retired", "выведен"],
  unknown: ["plain", "unknown", "неизвестно"],
};
const UNCOUNTED = ["warn", "may still hold data", "возможно, ещё есть данные"];

/**
 * The service keeps an old key as draining while it has no count of its records.
 * @param {Key} key
 */
const isUncounted = ({ state, records }) => state === "draining" && records === null;

/**
 * @param {Api<"Overview">} overview
 * @param {import("./controls.js").Controls} controls
 */
export function keys({ keys: all, processes }, controls) {
  const live = processes.filter((each) => !each.isGone);
  const items = all.map((key) => {
    const [tone, en, ru] = isUncounted(key) ? UNCOUNTED : STATES[key.state];
    const { records } = key;
    return html`<li>
      <p>
        ${mono(`v${key.version}`)} ${badge(tone, say(en, ru))}
        ${records === null ? null : say(counted(records, "record"), `записей: ${number(records)}`)}
      </p>
      ${holders(key, live)}
    </li>`;
  });
  const body = html`<ul>${items}</ul>${progress(all)}${nextStep(all, live)}`;
  const aside = controls.manual(say("How to rotate", "Как сменить"), "runbooks/key-rotation");
  return card("keys", say("Master keys", "Мастер-ключи"), body, { aside });
}

/**
 * @param {Key} key
 * @param {Processes} live
 */
function holders({ version, state }, live) {
  /** @type {(lead: string, some: Processes, kind?: string) => Shown} */
  const named = (lead, some, kind = "") => {
    const names = some.map((each) => `${each.kind} ${each.pid}@${each.host}`).join(", ");
    return names ? html`<small class=${kind}>${lead} ${names}</small> ` : null;
  };
  const holding = live.filter((each) => each.keyVersions.includes(version));
  const lacking = state === "retired" ? [] : live.filter((each) => !holding.includes(each));
  const writing = state === "active" ? [] : live.filter((each) => each.activeKey === version);
  return [
    holding.length === live.length
      ? note(
          say(`Held by every process (${live.length})`, `Есть у всех процессов (${live.length})`),
        )
      : named(say("Held by", "Есть у"), holding),
    named(say("Missing in", "Нет у"), lacking, "lagging"),
    named(say("Still active in", "Ещё активен у"), writing, "lagging"),
  ];
}

/**
 * It is counted in the data, so it does not matter who re-encrypts.
 * @param {Key[]} all
 */
function progress(all) {
  if (!all.some((key) => key.state === "draining")) return null;
  const done = all.find((key) => key.isActive)?.records ?? 0;
  const total = all.reduce((sum, key) => sum + (key.records ?? 0), 0);
  if (!total) return null;
  const [percent, moved] = [Math.floor((100 * done) / total), number(done)];
  const text = say(
    `Re-encrypted: ${percent}%, ${moved} of ${counted(total, "record")}`,
    `Перешифровано: ${percent}%, записей ${moved} из ${number(total)}`,
  );
  return html`<label class="stacked">${text}<progress max=${total} value=${done}></progress></label>`;
}

/**
 * @param {Key[]} all
 * @param {Processes} live
 */
function nextStep(all, live) {
  /** @param {Key["state"]} state */
  const first = (state) => all.find((key) => key.state === state)?.version;
  /** @type {(en: string, ru: string, command?: string) => Shown} */
  const step = (en, ru, command) =>
    html`<p class="callout info step">
      <span><strong>${say("Next:", "Дальше:")}</strong> ${say(en, ru)}</span>
      ${command && copyable(`pin-profile ${command}`)}
    </p>`;
  const [added, retirable, retired] = [first("added"), first("retirable"), first("retired")];
  if (all.some(isUncounted)) {
    return step(
      "wait until the records are counted, or count them yourself:",
      "дождитесь подсчёта записей или посчитайте их сами:",
      "keys status",
    );
  }
  if (first("draining")) {
    return step(
      "wait while the clock re-encrypts, or work beside it:",
      "дождитесь, пока clock перешифрует данные, или помогите ему:",
      "reencrypt",
    );
  }
  if (retirable) {
    return step(
      `nothing is under key ${retirable}. Retire it, and then back the keyring up again:`,
      `под ключом ${retirable} ничего нет. Выведите его и снова сделайте копию ключей:`,
      `keys retire ${retirable}`,
    );
  }
  if (added && live.some((each) => !each.keyVersions.includes(added))) {
    return step(
      `wait until every process has key ${added}. One without it would stop serving.`,
      `дождитесь, пока ключ ${added} получат все процессы. Процесс без него перестанет работать.`,
    );
  }
  if (added) {
    return step(
      `back the keyring up, and then activate key ${added}:`,
      `сделайте копию ключей и активируйте ключ ${added}:`,
      `keys activate ${added}`,
    );
  }
  if (retired) {
    return step(
      `give every process the keyring without key ${retired}.`,
      `передайте всем процессам набор ключей без ключа ${retired}.`,
    );
  }
  const done = say("All data is under the active key.", "Все данные под активным ключом.");
  return first("active") ? note(done) : null;
}
