// A bar for every minute.

import { say } from "../shell/language.js";
import { html, svg } from "../shell/view.js";
import { age, latency, number } from "./text.js";

const [WIDTH, HEIGHT] = [180, 22];

/** @typedef {Api<"ActorMinute">[]} Minutes */

/**
 * All charts share one period. A service that has just started would leave most of an hour empty.
 * @param {Api<"Overview">} overview
 */
export function charts(overview) {
  /** @param {Api<"ActorMinute">} minute */
  const back = (minute) => Math.max(0, Math.floor(age(overview, minute.at) / 60));
  const all = [...overview.actors, ...overview.operations];
  const earliest = Math.max(0, ...all.flatMap(({ minutes }) => minutes.slice(0, 1).map(back)));
  const shown = [15, 30].find((minutes) => earliest < minutes) ?? 60;
  /** @type {(minutes: Minutes, field: "runs" | "failures" | "meanSeconds") => number[]} */
  const series = (minutes, field) => {
    const values = new Map(minutes.map((minute) => [back(minute), minute[field]]));
    return Array.from({ length: shown }, (_, at) => values.get(shown - 1 - at) ?? 0);
  };
  return {
    shown,
    /** @param {Minutes} minutes */
    runs: (minutes) =>
      chart(number, { runs: series(minutes, "runs"), failures: series(minutes, "failures") }),
    /** @param {Minutes} minutes */
    latency: (minutes) => chart(latency, { latency: series(minutes, "meanSeconds") }),
  };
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
  return html`<svg class="chart" viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img">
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
