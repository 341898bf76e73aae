// Russian and English. A text is written in both at the place where it is used.

import { preference } from "./stored.js";

const chosen = preference("language");
/** @type {string | null} */
let imposed = null;

/** It sends "change". */
export const languages = new EventTarget();

/** @returns {"en" | "ru"} */
export function language() {
  const wanted = [imposed, chosen.get(), ...navigator.languages].map((tag) => tag?.slice(0, 2));
  return wanted.find((code) => code === "ru" || code === "en") ?? "en";
}

/**
 * The user's choice is remembered. One that is made for them lasts as long as the page.
 * @param {string} code
 */
export function setLanguage(code, { remember = true } = {}) {
  const before = language();
  imposed = remember ? null : code;
  if (remember) chosen.set(code);
  if (language() !== before) languages.dispatchEvent(new Event("change"));
}

/**
 * @template T
 * @param {T} en
 * @param {T} ru
 */
export function say(en, ru) {
  return language() === "ru" ? ru : en;
}

/**
 * A span of time in its two largest units: "2 d 5 h".
 * @param {number} milliseconds
 */
export function duration(milliseconds) {
  const minutes = Math.max(0, Math.floor(milliseconds / 60_000));
  const hours = Math.floor(minutes / 60);
  const [d, h, m] = [Math.floor(hours / 24), hours % 24, minutes % 60];
  if (d) return say(`${d} d ${h} h`, `${d} д ${h} ч`);
  if (h) return say(`${h} h ${m} min`, `${h} ч ${m} мин`);
  return say(`${m || "< 1"} min`, `${m || "< 1"} мин`);
}

/**
 * An ISO date as documents print it. It is not parsed, so no time zone can move it.
 * @param {string} iso
 */
export function day(iso) {
  return iso.split("-").reverse().join(".");
}

/** @param {string} isoCode2 */
export function countryName(isoCode2) {
  return new Intl.DisplayNames(language(), { type: "region" }).of(isoCode2);
}

/** @param {{lastName: string | null, firstName: string | null, middleName: string | null}} person */
export function fullName({ lastName, firstName, middleName }) {
  return [lastName, firstName, middleName].filter(Boolean).join(" ");
}
