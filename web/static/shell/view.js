// A page is one function from its state to a lit-html template. Change the state, then `redraw`.

import { render } from "../vendor/lit.js";

export { html, keyed, live, nothing, repeat, svg } from "../vendor/lit.js";

const CHOICES = "select, [type=checkbox], [type=radio]";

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
  for (const type of ["change", "submit", "keydown"]) addEventListener(type, redraw);
  // A choice sends these before "change", and `live` would undo it before the state has heard.
  for (const type of ["click", "input"]) {
    addEventListener(type, ({ target }) => {
      if (!(target instanceof Element && target.matches(CHOICES))) redraw();
    });
  }
  redraw();
}

/** Resolves once the page shows the state. Many calls in a row draw once. */
export function redraw() {
  due ??= Promise.resolve().then(() => {
    due = null;
    const focused = document.activeElement;
    render(page(), document.body);
    if (focused instanceof HTMLElement && focused !== document.activeElement) refocus(focused);
  });
  return due;
}

/**
 * An element loses the focus when `repeat` moves it. One that is drawn anew is found by its id.
 * @param {HTMLElement} lost
 */
function refocus(lost) {
  const heir = lost.isConnected ? lost : document.getElementById(lost.id);
  heir?.focus({ preventScroll: true });
}

/**
 * The first element that matches, as last drawn.
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function find(selector) {
  return document.querySelector(selector);
}

/**
 * Draw, and focus the first element that matches.
 * @param {string} selector
 */
export async function focus(selector) {
  await redraw();
  find(selector)?.focus();
}
