// The account's earlier decisions.

import { labels } from "../shell/labels.js";
import { language, say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { faultName } from "./labels.js";

/**
 * All but the last are folded, so that a long history does not push the data out of sight.
 * @param {Api<"ReviewSnapshot">} snapshot
 */
export function history({ history: decided, documents }) {
  const [last, ...older] = decided.map((request) => decision(request, documents));
  if (!last) return null;
  const title = say("Earlier decisions", "Прежние решения");
  const folded = html`<details class="older">
    <summary>${say(`${older.length} more`, `Ещё ${older.length}`)}</summary>
    ${older}
  </details>`;
  return html`<section role="group" aria-label=${title}>
    <div class="heading"><h3>${title}</h3></div>
    ${last} ${older.length ? folded : null}
  </section>`;
}

/**
 * @param {Api<"RequestView">} request
 * @param {import("./labels.js").Paper[]} papers
 */
function decision({ completedAt, rejectionCode, comment, problems }, papers) {
  const [tone, status] = rejectionCode ? ["bad", "Rejected"] : ["good", "Approved"];
  const when =
    completedAt && new Date(completedAt).toLocaleDateString(language(), { dateStyle: "medium" });
  const faults = problems.map((fault) => faultName(fault, papers)).join("; ");
  return html`<div class="decision">
    <p><span class="badge ${tone}">${labels.requestStatus[status]}</span> <small>${when}</small></p>
    ${rejectionCode && html`<p>${labels.rejectionCode[rejectionCode]}</p>`}
    ${comment && html`<blockquote translate="no">${comment}</blockquote>`}
    ${faults && html`<small>${say("Ticked as faulty", "Отмечены ошибки")}: ${faults}</small>`}
  </div>`;
}
