// Plain strings in the current language. The page is drawn again when the language changes.

import { duration, language, words } from "../shell/language.js";

export const say = (en, ru) => words(en, ru)();

export const number = (value, digits = 0) =>
  value.toLocaleString(language(), { maximumFractionDigits: digits });

/** "1 event", "2 events". Russian texts put the number after a colon, and need no plural. */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function span(seconds) {
  if (seconds >= 60) return duration(seconds * 1000);
  return `${Math.max(0, Math.floor(seconds))} ${say("s", "с")}`;
}

export const ago = (seconds) => say(`${span(seconds)} ago`, `${span(seconds)} назад`);

export function latency(seconds) {
  if (seconds >= 1) return `${number(seconds, 1)} ${say("s", "с")}`;
  return `${number(seconds * 1000, 1)} ${say("ms", "мс")}`;
}

/** Seconds from `moment` to the overview, by the server's clock. 0 where there is no moment. */
export const age = (overview, moment) =>
  moment ? (Date.parse(overview.at) - Date.parse(moment)) / 1000 : 0;
