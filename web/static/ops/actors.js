// Each actor's runs, failures and latency, with a bar for every minute.

import { say } from "../shell/language.js";
import { html, repeat, svg } from "../shell/view.js";
import { badge, card, mono, note, row, table } from "./parts.js";
import { age, latency, number } from "./text.js";

const [WIDTH, HEIGHT] = [180, 22];

/** @param {Api<"Overview">} overview */
export function actors(overview) {
  /** @param {Api<"ActorMinute">} minute */
  const back = (minute) => Math.max(0, Math.floor(age(overview, minute.at) / 60));
  const earliest = Math.max(0, ...overview.actors.map(({ minutes }) => back(minutes[0])));
  // A service that has just started would leave most of an hour's chart empty.
  const shown = [15, 30].find((minutes) => earliest < minutes) ?? 60;
  const rows = repeat(
    overview.actors,
    (actor) => actor.name,
    (actor) => {
      const minutes = new Map(actor.minutes.map((minute) => [back(minute), minute]));
      const slots = Array.from({ length: shown }, (_, at) => minutes.get(shown - 1 - at));
      return actorRow(actor, slots);
    },
  );
  const headings = [
    say("Actor", "Актор"),
    say("Runs a minute", "Запусков в минуту"),
    say("Runs", "Всего"),
    say("Failed", "Сбоев"),
    say("Mean latency", "Среднее время"),
    "p50 ≤",
    "p99 ≤",
  ];
  const period = say(`Last ${shown} minutes`, `Последние ${shown} минут`);
  const idle = say("No actor has run in the last hour.", "За последний час запусков не было.");
  const body = overview.actors.length ? table(headings, rows) : note(idle);
  return card("actors", say("Actors", "Акторы"), body, note(period));
}

/**
 * @param {Api<"ActorView">} actor
 * @param {(Api<"ActorMinute"> | undefined)[]} slots
 */
function actorRow({ name, runs, failures, p50Seconds, p99Seconds }, slots) {
  /** @param {"runs" | "failures" | "meanSeconds"} field */
  const series = (field) => slots.map((minute) => minute?.[field] ?? 0);
  return row(
    mono(name),
    chart(number, { runs: series("runs"), failures: series("failures") }),
    number(runs),
    failures ? badge("bad", number(failures)) : html`<span class="none">0</span>`,
    chart(latency, { latency: series("meanSeconds") }),
    latency(p50Seconds),
    latency(p99Seconds),
  );
}

/**
 * @param {(value: number) => string} format
 * @param {Record<string, number[]>} layers By class. They share a scale, and later ones are on top.
 */
function chart(format, layers) {
  const peak = Math.max(...Object.values(layers).flat());
  const label = say(`Peak: ${format(peak)}`, `Максимум: ${format(peak)}`);
  const paths = Object.entries(layers).map(
    ([name, values]) => svg`<path class=${name} d=${bars(values, peak)} />`,
  );
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img">
    <title>${label}</title>${paths}
  </svg>`;
}

/**
 * @param {number[]} values
 * @param {number} peak
 */
function bars(values, peak) {
  const step = WIDTH / values.length;
  const shapes = values.map((value, at) => {
    // One failure among thousands of runs must still show.
    const height = Math.max(2, (HEIGHT * value) / peak).toFixed(1);
    return value ? `M${at * step} ${HEIGHT}v-${height}h${step - 1}V${HEIGHT}z` : "";
  });
  return shapes.join("");
}
