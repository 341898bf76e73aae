// Light or dark. The system decides until the user does.

import { preference } from "./stored.js";

export const theme = preference("theme");

/** @param {string | null} name "light" or "dark". Anything else follows the system. */
export function showTheme(name) {
  document.documentElement.dataset.theme = name ?? "";
}

/** @param {string | null} name */
export function setTheme(name) {
  theme.set(name);
  showTheme(name);
}

export function switchTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((theme.get() ?? usual) === "dark" ? "light" : "dark");
}
