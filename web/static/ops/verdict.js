// The top of the page: how the service is, and what to do about it.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { mono, note } from "./parts.js";
import { ago, counted } from "./text.js";

/** @import { Offer } from "./actions.js" */
/** @import { Problem } from "./problems.js" */
/** @import { Known } from "./watch.js" */

const SIGNS = { good: "✓", warn: "!", bad: "✕", unknown: "…" };

/**
 * @param {Problem[]} problems
 * @param {Known} known
 * @param {Offer} offer
 */
export function verdict(problems, { health, overview }, offer) {
  const tone = problems.at(0)?.tone ?? (health.value && overview.value ? "good" : "unknown");
  const lines = repeat(
    problems,
    (problem) => problem.topic,
    (problem) => line(problem, offer),
  );
  return html`<section class="card verdict ${tone}" aria-label=${say("Verdict", "Состояние")}>
    <header>
      <span class="sign" aria-hidden="true">${SIGNS[tone]}</span>
      <h2 aria-live="polite">${headline(tone, problems.length)}</h2>
      ${freshness(overview)}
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
    ? say(`Out of date: read ${read}`, `Данные устарели: получены ${read}`)
    : say("No figures yet", "Данных пока нет");
  return html`<strong>${text}</strong>`;
}

/**
 * @param {Problem} problem
 * @param {Offer} offer
 */
function line({ tone, title, detail, runbook, action }, offer) {
  const lead = say("Runbook", "Инструкция");
  return html`<li class=${tone}>
    <p><strong class="dotted">${title}</strong> <span>${detail}</span></p>
    ${action && offer(action, "primary")}
    ${runbook && html`<small title="docs/runbooks/alerts.md">${lead} ${mono(runbook)}</small>`}
  </li>`;
}
