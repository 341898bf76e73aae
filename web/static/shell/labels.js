// What the API's names are called. The words come from the API, in the page's language.

import { SELF } from "./api.js";
import { language } from "./language.js";

/** @type {Api<"Labels">} */
export let labels;
/** @type {Api<"DocumentTypeView">[]} */
export let documentTypes;

/** @type {string | undefined} */
let spoken;

/**
 * It asks only when the language has changed, so call it with every load.
 * @param {import("./api.js").Client} api
 */
export async function loadLabels(api) {
  const wanted = language();
  if (spoken === wanted) return;
  const read = await Promise.all([api.get(`${SELF}/labels`), api.get(`${SELF}/document-types`)]);
  if (spoken && wanted !== language()) return;
  [labels, documentTypes, spoken] = [read[0], read[1].items, wanted];
}

/** @param {string} name */
export function documentType(name) {
  return documentTypes.find((each) => each.type === name);
}

/** @param {{titles: {en: string, ru: string}}} paper */
export function titleOf(paper) {
  return paper.titles[language()];
}
