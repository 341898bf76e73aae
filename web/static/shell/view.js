// A page is one function from its state to a lit-html template. Change the state, then `redraw`.

import { render } from "../vendor/lit.js";

export { html, keyed, live, nothing, repeat, svg } from "../vendor/lit.js";

/** @type {() => Shown} */
let page = () => null;
/** @type {Promise<void> | null} */
let due = null;

/**
 * Draw `view` now, and again after each thing that the user does.
 * @param {() => Shown} view
 */
export function mount(view) {
  page = view;
  document.body.replaceChildren();
  for (const type of ["click", "input", "change", "submit", "keydown"]) {
    addEventListener(type, redraw);
  }
  redraw();
}

/** Resolves once the page shows the state. Many calls in a row draw once. */
export function redraw() {
  due ??= Promise.resolve().then(() => {
    due = null;
    render(page(), document.body);
  });
  return due;
}

/**
 * Draw, and focus the first element that matches.
 * @param {string} selector
 */
export async function focus(selector) {
  await redraw();
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus();
}
