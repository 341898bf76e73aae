// The top of the page: how the service is, and what to do about it.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { button } from "../shell/widgets.js";
import { acknowledge } from "./actions.js";
import { goTo } from "./focus.js";
import { actions, badge, mono, note } from "./parts.js";
import { cardsOf, remediesFor, toneOf } from "./problems.js";
import { ago, counted, since } from "./text.js";

/** @import { Controls } from "./controls.js" */
/** @import { Problem } from "./problems.js" */
/** @import { Known } from "./watch.js" */

const SIGNS = { good: "✓", warn: "!", bad: "✕", unknown: "…" };

/**
 * Only a fresh verdict is green.
 * @param {Problem[]} problems
 * @param {Known} known
 */
export function overallTone(problems, { verdict }) {
  const worst = problems.find((each) => !each.isAcknowledged);
  if (worst) return toneOf(worst);
  return verdict.value && !verdict.isStale ? "good" : "unknown";
}

/**
 * @param {Problem[]} problems
 * @param {Known} known
 * @param {Controls} controls
 */
export function verdict(problems, known, controls) {
  const tone = overallTone(problems, known);
  const open = problems.filter((each) => !each.isAcknowledged);
  const lines = repeat(
    problems,
    ({ alert, subject }) => `${alert} ${subject}`,
    (problem) => line(problem, known, controls),
  );
  return html`<section class="card verdict ${tone}" aria-label=${say("Verdict", "Состояние")}>
    <header>
      <span class="sign" aria-hidden="true">${SIGNS[tone]}</span>
      <h2 id="verdict" tabindex="-1" aria-live="polite">${headline(tone, open.length)}</h2>
      ${freshness(known.overview)}
    </header>
    <ul>${lines}</ul>
  </section>`;
}

/**
 * @param {keyof typeof SIGNS} tone
 * @param {number} count
 */
function headline(tone, count) {
  if (tone === "good") return say("All is well", "Всё в порядке");
  if (tone === "unknown") return say("Asking the service", "Опрашиваем сервис");
  const problems = counted(count, "problem");
  if (tone === "bad") return say(`Act now: ${problems}`, `Нужно вмешаться. Проблем: ${count}`);
  return say(`Working, with ${problems}`, `Сервис работает. Проблем: ${count}`);
}

/** @param {Known["overview"]} overview */
function freshness(overview) {
  if (!overview.isStale) return note(say("Refreshes every 2 s", "Обновляется каждые 2 с"));
  const read = ago(overview.age);
  const text = overview.value
    ? say(`Out of date: figures read ${read}`, `Данные устарели: получены ${read}`)
    : say("No figures yet", "Данных пока нет");
  return html`<strong>${text}</strong>`;
}

/**
 * @param {Problem} problem
 * @param {Known} known
 * @param {Controls} controls
 */
function line(problem, { verdict, overview }, controls) {
  const { alert, title, effect, lastAt, isAcknowledged } = problem;
  const last = lastAt && verdict.value && since(verdict.value, lastAt);
  const cards = overview.isFailing ? [] : cardsOf(problem);
  const remedies = remediesFor(problem);
  return html`<li class=${toneOf(problem)} data-row tabindex="-1">
    <div class="finding">
      <strong class="dotted">${title}</strong>
      ${isAcknowledged ? badge("plain", say("acknowledged", "принято")) : html`<p>${effect}</p>`}
      <small>${mono(alert)}${last && say(` · last ${last}`, ` · последний раз ${last}`)}</small>
    </div>
    ${actions(
      remedies.map((remedy, at) => controls.offer(remedy, at ? "plain" : "primary")),
      controls.runbook(alert),
      cards.length ? button(say("Show", "Показать"), () => goTo(...cards)) : null,
      lastAt && !isAcknowledged ? controls.offer(acknowledge(problem)) : null,
    )}
  </li>`;
}
