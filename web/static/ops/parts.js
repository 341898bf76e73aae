// The few shapes that the page is made of.

import { el } from "../shell/dom.js";

export function card(key, title, tool, ...body) {
  return el(
    `section.card.${key}`,
    { "data-key": key, "aria-label": title },
    el("header", {}, el("h2", {}, title), tool),
    body,
  );
}

export function table(headings, rows) {
  const cells = headings.map((heading) => el(heading ? "th" : "td", {}, heading));
  const parts = [el("thead", {}, el("tr", {}, cells)), el("tbody", {}, rows)];
  return el("div.wide", { "data-scrolls": "" }, el("table", {}, parts));
}

export function row(key, ...cells) {
  const filled = cells.map((cell) => el("td", {}, cell));
  return el("tr", { "data-key": key }, filled);
}

export const badge = (tone, text) => el(`span.badge.${tone}`, {}, text);

export const mono = (text) => el("span.mono", {}, text);

export const note = (text) => el("small", {}, text);
