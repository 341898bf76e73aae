// The few shapes that the page is made of.

import { html, nothing, repeat } from "../shell/view.js";

/**
 * @param {string} id Its heading's id, and its class.
 * @param {string} title
 * @param {Shown} body
 * @param {{aside?: Shown, kind?: string}} options `aside` stands beside the title.
 */
export function card(id, title, body, { aside, kind = "" } = {}) {
  return html`<section class="card ${id} ${kind}" aria-label=${title}>
    <header><h2 id=${id} tabindex="-1">${title}</h2>${aside}</header>
    ${body}
  </section>`;
}

/**
 * On a phone a row becomes a block, and its cells show their headings as labels.
 * @template T
 * @param {string[]} headings
 * @param {T[]} items
 * @param {(item: T) => unknown} key
 * @param {(item: T) => Shown[]} cells The first names the row.
 */
export function table(headings, items, key, cells) {
  const head = headings.map((text) => (text ? html`<th>${text}</th>` : html`<td></td>`));
  /** @type {(cell: Shown, at: number) => Shown} */
  const draw = (cell, at) => html`<td data-label=${(at && headings[at]) || nothing}>${cell}</td>`;
  const rows = repeat(
    items,
    key,
    (item) => html`<tr data-row tabindex="-1">${cells(item).map(draw)}</tr>`,
  );
  return html`<table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table>`;
}

/** @type {(tone: string, text: string) => Shown} */
export const badge = (tone, text) => html`<span class="badge ${tone}">${text}</span>`;

/** @param {string} text */
export const mono = (text) => html`<span class="mono">${text}</span>`;

/**
 * One click selects all of it.
 * @param {string} text
 */
export const copyable = (text) => html`<span class="mono copyable">${text}</span>`;

/** @param {Shown} text */
export const note = (text) => html`<small>${text}</small>`;

/** @param {Shown[]} each Null leaves a line out. */
export const lines = (...each) => each.map((line) => (line ? html`<div>${line} </div>` : null));

/** @param {Shown[]} buttons */
export const actions = (...buttons) => html`<div class="actions">${buttons}</div>`;
