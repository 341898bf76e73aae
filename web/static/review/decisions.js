// The two dialogs that end a review. Each has a `view` to put in the page, and `open`.

import { el, fill } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { button, dialog } from "../shell/widgets.js";
import { accountWarnings } from "./background.js";
import { warningsOf } from "./fields.js";
import { REJECTION_CODES, nameOf, titleOf } from "./labels.js";

export const APPROVE = words("Approve", "Одобрить");
export const REJECT = words("Reject", "Отклонить");

const MAX_COMMENT = 2000;

/** Approving takes three different keys, so no slip or held key can do it. */
export function approval(snapshot, onApprove) {
  const { person, documents } = snapshot;
  const cautions = el("div.stacked");
  const sure = el("input", { type: "checkbox", required: true, autofocus: true });
  const statement = words("I compared the data with the scans", "Данные сверены со сканами");
  const view = dialog(
    words("Approve this request?", "Одобрить заявку?"),
    [
      el("p", { translate: "no" }, nameOf(person)),
      cautions,
      el("label.choice", {}, sure, statement, el("kbd", { "aria-hidden": true }, "Space")),
    ],
    {
      submit: button(APPROVE, { kind: "good", type: "submit", key: "Enter" }),
      onsubmit: onApprove,
    },
  );
  const open = (unseenCount) => {
    const unseen = words(`Pages not seen: ${unseenCount}`, `Не просмотрено страниц: ${unseenCount}`);
    const warnings = documents.flatMap((paper) =>
      warningsOf(paper, snapshot.warnings).map(({ tone, text }) =>
        el(`p.callout.${tone}`, {}, titleOf(paper), " · ", text),
      ),
    );
    const ofScans = unseenCount > 0 && el("p.callout.warn", {}, unseen);
    fill(cautions, ofScans, accountWarnings(snapshot), warnings);
    cautions.hidden = !cautions.hasChildNodes();
    sure.checked = false;
    view.showModal();
  };
  return { view, open };
}

/** What is entered stays when the dialog is closed, say to tick one more field. */
export function rejection(fields, onReject) {
  // No spell check: some browsers send the text away for it.
  const comment = el("textarea", { rows: 3, maxlength: MAX_COMMENT, spellcheck: "false" });
  const { codes, chosen } = codeChoice((code) => (comment.required = code === "Other"), comment);
  const faults = el("div.faults");
  const onsubmit = () =>
    onReject({
      rejectionCode: chosen(),
      comment: comment.value.trim() || null,
      problems: fields.ticked.map(({ documentId, field }) => ({ documentId, field })),
    });
  const view = dialog(
    words("Reject this request", "Отклонить заявку"),
    [
      codes,
      faults,
      el("label.stacked", {}, words("Comment", "Комментарий"), comment),
      el(
        "small",
        {},
        words(
          "The applicant sees the reason, the ticked fields and the comment.",
          "Заявитель увидит причину, отмеченные поля и комментарий.",
        ),
      ),
    ],
    { submit: button(REJECT, { kind: "bad", type: "submit", key: "Control+Enter" }), onsubmit },
  );
  const open = () => {
    const badges = fields.ticked.map(({ label }) => el("span.badge.bad", {}, label));
    const none = words("No field is ticked as faulty.", "Поля с ошибками не отмечены.");
    fill(faults, badges.length ? badges : el("small", {}, none));
    view.showModal();
  };
  return { view, open };
}

/** A digit picks its reason and moves the focus on to `following`. Enter only moves on. */
function codeChoice(onChoose, following) {
  const radios = [];
  const rows = Object.entries(REJECTION_CODES).map(([value, label], index) => {
    const onchange = () => onChoose(value);
    radios.push(el("input", { type: "radio", name: "code", required: true, value, onchange }));
    const digit = el("kbd", { "aria-hidden": true }, index + 1);
    return el("label.choice", {}, radios[index], label, digit);
  });
  const onkeydown = (event) => {
    const radio = radios[Number(event.key) - 1];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A comment typed here by mistake would pick a reason with a space, and send it with Enter.
    if (!radio && event.key !== "Enter") return;
    event.preventDefault();
    radio?.click();
    following.focus();
  };
  return {
    codes: el("fieldset", { onkeydown }, el("legend", {}, words("Reason", "Причина")), rows),
    chosen: () => radios.find((radio) => radio.checked).value,
  };
}
