// Russian and English. A text is written in both at the place where it is used.

import { refreshText } from "./dom.js";
import { preference } from "./stored.js";

const chosen = preference("language");

export function language() {
  const wanted = [chosen.get(), ...navigator.languages.map((tag) => tag.slice(0, 2))];
  return wanted.find((code) => code === "ru" || code === "en") ?? "en";
}

export function switchLanguage() {
  chosen.set(language() === "ru" ? "en" : "ru");
  document.documentElement.lang = language();
  refreshText();
}

/** Live text for `el`. Call it to get a string. */
export function words(en, ru) {
  return () => (language() === "ru" ? ru : en);
}

/** A span of time in its two largest units: "2 d 5 h". */
export function duration(milliseconds) {
  const minutes = Math.max(0, Math.floor(milliseconds / 60_000));
  const hours = Math.floor(minutes / 60);
  const [d, h, m] = [Math.floor(hours / 24), hours % 24, minutes % 60];
  if (d) return words(`${d} d ${h} h`, `${d} д ${h} ч`)();
  if (h) return words(`${h} h ${m} min`, `${h} ч ${m} мин`)();
  return words(`${m || "< 1"} min`, `${m || "< 1"} мин`)();
}

/** An ISO date as documents print it. It is not parsed, so no time zone can move it. */
export function day(iso) {
  return iso.split("-").reverse().join(".");
}
