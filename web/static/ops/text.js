// Numbers and times in the page's language.

import { duration, language, say } from "../shell/language.js";

/** @param {number} value */
export const number = (value, digits = 0) =>
  value.toLocaleString(language(), { maximumFractionDigits: digits });

/**
 * "1 event", "2 events". Russian texts put the number after a colon, and need no plural.
 * @type {(count: number, noun: string) => string}
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function span(seconds) {
  if (seconds >= 60) return duration(seconds * 1000).replace(/(?<=\d) /g, "\u00a0");
  return `${Math.max(0, Math.floor(seconds))}\u00a0${say("s", "с")}`;
}

/** @param {number} seconds */
export const ago = (seconds) => say(`${span(seconds)} ago`, `${span(seconds)} назад`);

/** @param {number} seconds */
export function latency(seconds) {
  if (seconds >= 1) return `${number(seconds, 1)} ${say("s", "с")}`;
  return `${number(seconds * 1000, 1)} ${say("ms", "мс")}`;
}

/**
 * Seconds from `moment` to an answer, by the server's clock. 0 where there is no moment.
 * @type {(answer: {at: string}, moment: string | null) => number}
 */
export const age = (answer, moment) =>
  moment ? (Date.parse(answer.at) - Date.parse(moment)) / 1000 : 0;

/** @type {(answer: {at: string}, moment: string | null) => string} */
export const since = (answer, moment) => ago(age(answer, moment));
