// The top of the page: how the service is, and what to do about it.

import { el } from "../shell/dom.js";
import { actionButton } from "./actions.js";
import { mono, note } from "./parts.js";
import { ago, counted, say } from "./text.js";

const SIGNS = { good: "✓", warn: "!", bad: "✕", unknown: "…" };

export function verdict(problems, { health, overview }) {
  const tone = problems[0]?.tone ?? (health.value && overview.value ? "good" : "unknown");
  return el(
    `section.card.verdict.${tone}`,
    { "data-key": "verdict", "aria-label": say("Verdict", "Состояние") },
    el(
      "header",
      {},
      el("span.sign", { "aria-hidden": "true" }, SIGNS[tone]),
      el("h2", { "aria-live": "polite" }, headline(tone, problems.length)),
      freshness(overview),
    ),
    el("ul", {}, problems.map(line)),
  );
}

function headline(tone, count) {
  if (tone === "good") return say("All is well", "Всё в порядке");
  if (tone === "unknown") return say("Asking the service", "Опрашиваем сервис");
  const problems = counted(count, "problem");
  if (tone === "bad") return say(`Act now: ${problems}`, `Нужно вмешаться. Проблем: ${count}`);
  return say(`Working, with ${problems}`, `Сервис работает. Проблем: ${count}`);
}

function freshness(overview) {
  if (!overview.isStale) return note(say("Refreshes every 2 s", "Обновляется каждые 2 с"));
  if (!overview.value) return el("strong", {}, say("No figures yet", "Данных пока нет"));
  const read = ago(overview.age);
  return el("strong", {}, say(`Out of date: read ${read}`, `Данные устарели: получены ${read}`));
}

function line({ topic, tone, title, detail, runbook, action }) {
  return el(
    `li.${tone}`,
    { "data-key": topic },
    el("p", {}, el("strong.dotted", {}, title), " ", el("span", {}, detail)),
    action && actionButton(action[0], action[1], "primary"),
    runbook &&
      el(
        "small",
        { title: "docs/runbooks/alerts.md" },
        say("Runbook ", "Инструкция "),
        mono(runbook),
      ),
  );
}
