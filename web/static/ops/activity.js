// The last hour of each operation and each actor: how many, how fast, and what failed.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { cause } from "./causes.js";
import { charts } from "./charts.js";
import { badge, card, mono, note, table } from "./parts.js";
import { latency, number, since } from "./text.js";

const BUSIEST = 8;
/** @type {Record<string, [en: string, ru: string]>} */
const AREAS = {
  internal: ["CRM", "CRM"],
  admin: ["staff", "сотрудники"],
  files: ["files", "файлы"],
};

let showsAll = false;

/** @param {Api<"Overview">} overview */
export function requests(overview) {
  const all = overview.operations;
  const busiest = all.toSorted((a, b) => b.runs - a.runs).slice(0, BUSIEST);
  const target = Math.min(...overview.objectives.map((each) => each.targetSeconds));
  const notable = all.filter(
    (each) => busiest.includes(each) || each.failures || each.p99Seconds > target,
  );
  const toggle = () => {
    showsAll = !showsAll;
  };
  const label = showsAll
    ? say("Only the busy, slow and failing", "Только частые, медленные и сбойные")
    : say(`Show all ${all.length}`, `Показать все: ${all.length}`);
  const more = html`<button type="button" class="quiet more" @click=${toggle}>${label}</button>`;
  const names = say(["Operation", "Requests"], ["Операция", "Запросов"]);
  const body = [
    figures(overview, showsAll ? all : notable, names),
    notable.length < all.length ? more : null,
  ];
  return card("requests", say("Requests", "Запросы"), body, period(overview));
}

/** @param {Api<"Overview">} overview */
export function actors(overview) {
  const body = figures(overview, overview.actors, say(["Actor", "Runs"], ["Актор", "Запусков"]));
  return card("actors", say("Actors", "Акторы"), body, period(overview));
}

/** @param {Api<"Overview">} overview */
function period(overview) {
  const { shown } = charts(overview);
  const text = say(`Last ${shown} minutes`, `Последние ${shown} минут`);
  return { aside: note(text), kind: "activity" };
}

/**
 * Failing ones come first. Within each group the order is by name, so that rows stay in place.
 * @param {Api<"Overview">} overview
 * @param {(Api<"ActorView"> & {area?: string})[]} items
 * @param {string[]} names The headings of the name and of the count.
 */
function figures(overview, items, names) {
  if (!items.length) return note(say("None in the last hour.", "За последний час не было."));
  const chart = charts(overview);
  const sorted = items.toSorted(
    (a, b) => Math.sign(b.failures) - Math.sign(a.failures) || a.name.localeCompare(b.name, "en"),
  );
  const headings = [
    ...names,
    ...say(["Refused", "Failed"], ["Отказов", "Сбоев"]),
    "p50 ≤",
    "p99 ≤",
    ...say(["Each minute", "Mean latency"], ["По минутам", "Среднее время"]),
  ];
  return table(
    headings,
    sorted,
    (each) => each.name,
    ({ name, area = "", runs, refusals, failures, errors, p50Seconds, p99Seconds, minutes }) => [
      html`${mono(name)} ${area in AREAS ? note(say(...AREAS[area])) : null}
        ${errors.map((error) => errorLine(overview, error))}`,
      number(runs),
      html`<span class="none">${number(refusals)}</span>`,
      failures ? badge("bad", number(failures)) : html`<span class="none">0</span>`,
      latency(p50Seconds),
      latency(p99Seconds),
      chart.runs(minutes),
      chart.latency(minutes),
    ],
  );
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"Tallied">} error
 */
function errorLine(overview, { code, count, lastAt }) {
  const last = since(overview, lastAt);
  return html`<p class="error">
    ${number(count)} × ${cause(code)} ${note(say(`last ${last}`, `последний раз ${last}`))}
  </p>`;
}
