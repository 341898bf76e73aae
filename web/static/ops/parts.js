// The few shapes that the page is made of.

import { html } from "../shell/view.js";

/**
 * @param {string} kind Its class.
 * @param {string} title
 * @param {Shown} body
 * @param {Shown} [aside] It stands beside the title.
 */
export function card(kind, title, body, aside) {
  return html`<section class="card ${kind}" aria-label=${title}>
    <header><h2>${title}</h2>${aside}</header>
    ${body}
  </section>`;
}

/**
 * @param {string[]} headings
 * @param {Shown} rows
 */
export function table(headings, rows) {
  const cells = headings.map((text) => (text ? html`<th>${text}</th>` : html`<td></td>`));
  return html`<div class="wide" tabindex="0" data-scrolls>
    <table><thead><tr>${cells}</tr></thead><tbody>${rows}</tbody></table>
  </div>`;
}

/** @param {Shown[]} cells */
export const row = (...cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;

/** @type {(tone: string, text: string) => Shown} */
export const badge = (tone, text) => html`<span class="badge ${tone}">${text}</span>`;

/** @param {string} text */
export const mono = (text) => html`<span class="mono">${text}</span>`;

/** @param {string} text */
export const note = (text) => html`<small>${text}</small>`;
