// The two questions that end a review.

import { labels, titleOf } from "../shell/labels.js";
import { fullName, say } from "../shell/language.js";
import { focus, html, live } from "../shell/view.js";
import { button, keyCap } from "../shell/widgets.js";
import { faultName } from "./labels.js";
import { accountWarnings, callout, documentWarnings } from "./warnings.js";

/** @import { Fault, Paper } from "./labels.js" */

const MAX_COMMENT = 2000;

/**
 * Approving takes three different keys, so no slip or held key can do it.
 * @param {Api<"ReviewSnapshot">} snapshot
 * @param {number} unseen
 */
export function approval(snapshot, unseen) {
  const ofScans = say(`Pages not seen: ${unseen}`, `Не просмотрено страниц: ${unseen}`);
  const cautions = [
    ...(unseen ? [{ tone: "warn", text: ofScans }] : []),
    ...accountWarnings(snapshot),
    ...snapshot.documents.flatMap((paper) =>
      documentWarnings(paper, snapshot).map(({ tone, text }) => ({
        tone,
        text: `${titleOf(paper)} · ${text}`,
      })),
    ),
  ];
  return {
    title: say("Approve this request?", "Одобрить заявку?"),
    body: html`<p translate="no">${fullName(snapshot.person)}</p>
      <div class="stacked" ?hidden=${!cautions.length}>${cautions.map(callout)}</div>
      <label class="choice">
        <input type="checkbox" required autofocus>
        ${say("I compared the data with the scans", "Данные сверены со сканами")}
        ${keyCap("Space")}
      </label>`,
    submit: button(say("Approve", "Одобрить"), "submit", { kind: "good", key: "Enter" }),
  };
}

/** What is entered stays when the dialog is closed, say to tick one more field. */
export class Rejection {
  #code = "";
  #comment = "";

  /** @param {Fault[]} problems */
  body(problems) {
    return { rejectionCode: this.#code, comment: this.#comment.trim() || null, problems };
  }

  /**
   * @param {Fault[]} faults
   * @param {Paper[]} papers
   */
  question(faults, papers) {
    const badges = faults.map(
      (fault) => html`<span class="badge bad">${faultName(fault, papers)}</span>`,
    );
    const none = say("No field is ticked as faulty.", "Поля с ошибками не отмечены.");
    const whoSees = say(
      "The applicant sees the reason, the ticked fields and the comment.",
      "Заявитель увидит причину, отмеченные поля и комментарий.",
    );
    /** @param {{target: HTMLTextAreaElement}} event */
    const onInput = (event) => {
      this.#comment = event.target.value;
    };
    // No spell check: some browsers send the text away for it.
    const body = html`${this.#reasons()}
      <div class="faults">${badges.length ? badges : html`<small>${none}</small>`}</div>
      <label class="stacked">${say("Comment", "Комментарий")}
        <textarea rows="3" maxlength=${MAX_COMMENT} spellcheck="false" @input=${onInput}
          ?required=${this.#code === "Other"} .value=${live(this.#comment)}></textarea>
      </label>
      <small>${whoSees}</small>`;
    const submit = button(say("Reject", "Отклонить"), "submit", {
      kind: "bad",
      key: "Control+Enter",
    });
    return { title: say("Reject this request", "Отклонить заявку"), body, submit };
  }

  #reasons() {
    const rows = Object.entries(labels.rejectionCode).map(([code, label], index) => {
      const choose = () => {
        this.#code = code;
      };
      return html`<label class="choice">
        <input type="radio" name="code" required .checked=${live(code === this.#code)}
          @change=${choose}>
        ${label} ${keyCap(String(index + 1))}
      </label>`;
    });
    return html`<fieldset @keydown=${this.#onKey}>
      <legend>${say("Reason", "Причина")}</legend>
      ${rows}
    </fieldset>`;
  }

  /** @param {KeyboardEvent} event A digit picks its reason and moves on. Enter only moves on. */
  #onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const code = Object.keys(labels.rejectionCode)[Number(event.key) - 1];
    // A comment typed here by mistake would pick a reason with a space, and send it with Enter.
    if (!code && event.key !== "Enter") return;
    event.preventDefault();
    this.#code = code ?? this.#code;
    focus("dialog textarea");
  };
}
