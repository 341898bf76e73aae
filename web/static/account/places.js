// Where the user is. It lies in the history's entry, so Back works and the address holds nothing.

import { focus } from "../shell/view.js";
import { dismissDialog } from "../shell/widgets.js";

/**
 * @typedef {object} Place
 * @property {string} screen
 * @property {string} [personId]
 * @property {string} [id] Of the document or the template.
 * @property {string} [fileId]
 * @property {string} [type] Of a new document.
 * @property {boolean} [onlyPassports] Among the types.
 * @property {string} [replaces] The document that a new one takes the place of.
 * @property {boolean} [isSelf] Of a new person.
 */

export const HOME = { screen: "home" };

/** @type {Place} */
export let place = history.state?.place ?? HOME;

addEventListener("popstate", ({ state }) => {
  // A link with a new token is no move.
  if (!location.hash) arrive(state?.place ?? HOME);
});

/** @param {Place} to */
export function go(to) {
  if (keyOf(to) !== keyOf(place)) history.pushState({ place: to, canGoBack: true }, "");
  arrive(to);
}

/**
 * Go on, and leave this place out of the history.
 * @param {Place} to
 */
export function moveOn(to) {
  history.replaceState({ ...history.state, place: to }, "");
  arrive(to);
}

export function back() {
  if (history.state?.canGoBack) history.back();
  else moveOn(HOME);
}

/** @param {Place} of */
export function keyOf(of) {
  return JSON.stringify(of, Object.keys(of).sort());
}

/** @param {Place} at */
function arrive(at) {
  place = at;
  dismissDialog();
  scrollTo(0, 0);
  focus("main h2");
}
