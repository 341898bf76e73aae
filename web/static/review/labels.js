// What requests, fields and faults are called on the page.

import { documentType, documentTypes, labels, titleOf } from "../shell/labels.js";
import { say } from "../shell/language.js";

/**
 * @typedef {Api<"ReviewedDocument">} Paper
 * @typedef {Api<"RequestView">["problems"][number]} Fault
 */

/** @param {{id: string}} request */
export const shortId = (request) => request.id.slice(-8);

/**
 * A field that the type's form lacks, such as a Russian passport's expiry, is as in other forms.
 * @param {string} name
 * @param {Paper} [paper]
 * @returns {{label: string, kind?: Api<"FieldKind">}}
 */
export function documentField(name, paper) {
  if (name === "countryId") return { label: say("Country", "Страна") };
  const forms = [paper && documentType(paper.type), ...documentTypes];
  const fields = forms.flatMap((form) => form?.fields ?? []);
  return fields.find((field) => field.name === name) ?? { label: name };
}

/**
 * Through the API, a reviewer can give any text as `field`.
 * @param {Fault} fault
 * @param {Paper[]} papers
 */
export function faultName({ documentId, field }, papers) {
  const paper = papers.find(({ id }) => id === documentId);
  const elsewhere = say("A document that is not here", "Документ не из этой заявки");
  const title = documentId && (paper ? titleOf(paper) : elsewhere);
  const isPersonal = field && !documentId && Object.hasOwn(labels.personField, field);
  const label = isPersonal ? labels.personField[field] : field && documentField(field, paper).label;
  return [title, label].filter(Boolean).join(": ");
}
