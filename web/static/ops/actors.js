// Each actor's runs, failures and latency, with a bar for every minute.

import { el, fill } from "../shell/dom.js";
import { badge, card, mono, note, row, table } from "./parts.js";
import { age, latency, number, say } from "./text.js";

const WINDOWS = [15, 30, 60];
const [WIDTH, HEIGHT] = [180, 22];

export function actors(overview) {
  const back = (minute) => Math.max(0, Math.floor(age(overview, minute.at) / 60));
  const earliest = Math.max(0, ...overview.actors.map(({ minutes }) => back(minutes[0])));
  // A service that has just started would leave most of an hour's chart empty.
  const shown = WINDOWS.find((minutes) => earliest < minutes) ?? WINDOWS.at(-1);
  const rows = overview.actors.map((actor) => {
    const slots = Array(shown).fill(null);
    for (const minute of actor.minutes) {
      if (back(minute) < shown) slots[shown - 1 - back(minute)] = minute;
    }
    return actorRow(actor, slots);
  });
  const headings = [
    say("Actor", "Актор"),
    say("Runs a minute", "Запусков в минуту"),
    say("Runs", "Всего"),
    say("Failed", "Сбоев"),
    say("Mean latency", "Среднее время"),
    "p50 ≤",
    "p99 ≤",
  ];
  const period = note(say(`Last ${shown} minutes`, `Последние ${shown} минут`));
  const idle = note(
    say("No actor has run in the last hour.", "За последний час запусков не было."),
  );
  const body = rows.length ? table(headings, rows) : idle;
  return card("actors", say("Actors", "Акторы"), period, body);
}

function actorRow({ name, runs, failures, p50Seconds, p99Seconds }, slots) {
  const series = (field) => slots.map((minute) => minute?.[field] ?? 0);
  return row(
    name,
    mono(name),
    chart(number, { runs: series("runs"), failures: series("failures") }),
    number(runs),
    failures ? badge("bad", number(failures)) : el("span.none", {}, "0"),
    chart(latency, { latency: series("meanSeconds") }),
    latency(p50Seconds),
    latency(p99Seconds),
  );
}

/** `layers` maps a class to its values. They share a scale, and later ones are drawn on top. */
function chart(format, layers) {
  const peak = Math.max(...Object.values(layers).flat());
  const label = say(`Peak: ${format(peak)}`, `Максимум: ${format(peak)}`);
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img" };
  const paths = Object.entries(layers).map(([name, values]) =>
    svg("path", { class: name, d: bars(values, peak) }),
  );
  return svg("svg", frame, svg("title", {}, label), paths);
}

function bars(values, peak) {
  const step = WIDTH / values.length;
  const bar = (value, at) => {
    // One failure among thousands of runs must still show.
    const height = Math.max(2, (HEIGHT * value) / peak).toFixed(1);
    return value ? `M${at * step} ${HEIGHT}v-${height}h${step - 1}V${HEIGHT}z` : "";
  };
  return values.map(bar).join("");
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}
