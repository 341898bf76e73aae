// The parts that every page is made of.

import "./clicks.js";
import { say } from "./language.js";
import { Sending } from "./sending.js";
import { find, html, keyed, nothing, redraw, repeat } from "./view.js";

const TOAST_MS = { good: 4000, info: 6000, bad: 12_000 };

/**
 * @typedef {Wording & import("./sending.js").Errand} Question
 *
 * @typedef {object} Wording
 * @property {string} title
 * @property {Shown} body
 * @property {Shown} [submit] The button that says yes. Ctrl+Enter presses it too.
 * @property {string} [no] The button that says no, where "Cancel" would mislead.
 * @property {boolean} [interrupts] It may come while someone types, so only Esc or a click ends it.
 *
 * @typedef {object} Asked
 * @property {() => Question} view
 * @property {Sending} sending
 * @property {(isYes: boolean) => void} resolve
 * @property {(error: unknown) => void} reject
 */

/** @type {{text: Shown, tone: string}[]} */
let toasts = [];
/** @type {Asked | null} */
let asked = null;

/**
 * @param {Shown} text
 * @param {keyof typeof TOAST_MS} tone
 */
export function toast(text, tone = "info") {
  const shown = { text, tone };
  toasts = [...toasts.slice(-2), shown];
  setTimeout(() => removeToast(shown), TOAST_MS[tone]);
  redraw();
}

/**
 * @param {Shown} label
 * @param {((event: MouseEvent) => unknown) | "submit"} action
 * @param {{kind?: string, key?: string, name?: string, disabled?: boolean}} options `kind` is
 *   "primary", "good", "bad" or "quiet", `key` shows a shortcut, and `name` is what a screen reader
 *   says in place of the label.
 */
export function button(label, action, { kind = "plain", key, name, disabled = false } = {}) {
  const submits = action === "submit";
  return html`<button type=${submits ? "submit" : "button"} class=${kind} ?disabled=${disabled}
    aria-label=${name ?? nothing} title=${name ?? nothing} aria-keyshortcuts=${key ?? nothing}
    @click=${submits ? null : action}>${label}${key && keyCap(key)}</button>`;
}

/**
 * The key that works the control beside it.
 * @param {string} key
 */
export function keyCap(key) {
  return html`<kbd aria-hidden="true">${key.replace("Control", "Ctrl")}</kbd>`;
}

/**
 * What fills an area that has nothing else to show.
 * @param {string} title
 * @param {Shown} text
 * @param {Shown[]} actions
 */
export function notice(title, text, ...actions) {
  return html`<div class="notice">
    <h2 tabindex="-1">${title}</h2>
    <p>${text}</p>
    <div class="actions">${actions}</div>
  </div>`;
}

/**
 * Open a modal form in place of any other. Resolves with whether it was submitted and, if it has
 * `send`, done. Then it rejects on a refused token or an ended session: give that to `report`.
 * @param {() => Question} view
 * @returns {Promise<boolean>}
 */
export function ask(view) {
  dismissDialog();
  return new Promise((resolve, reject) => {
    asked = { view, sending: new Sending(), resolve, reject };
    redraw().then(showDialog);
  });
}

/** @param {boolean} [isYes] */
export function dismissDialog(isYes = false) {
  // Closed before it is removed, so that the browser gives the focus back.
  document.querySelector("dialog")?.close();
  // What has left cannot be called back, so its outcome is the answer.
  if (!asked?.sending.isBusy) asked?.resolve(isYes);
  asked = null;
  redraw();
}

export function overlays() {
  const shown = repeat(
    toasts,
    (each) => each,
    (each) =>
      html`<p class="toast ${each.tone}" @click=${() => removeToast(each)}>${each.text}</p>`,
  );
  return html`${asked && keyed(asked, dialog(asked))}
    <div class="toasts" role="status">${shown}</div>`;
}

/** @param {unknown} shown */
function removeToast(shown) {
  toasts = toasts.filter((each) => each !== shown);
  redraw();
}

function showDialog() {
  document.querySelector("dialog")?.showModal();
  // With nothing to say yes to, Space must close it, not tick whatever comes first.
  if (!asked?.view().submit) find("dialog > form > .actions:last-child button")?.focus();
}

/** @param {Asked} own */
async function send(own) {
  const isDone = await own.sending.run(own.view()).catch(own.reject);
  if (asked !== own) {
    if (isDone === false) toast(own.sending.failure(), "bad");
    own.resolve(Boolean(isDone));
  } else if (isDone === false) {
    await redraw();
    find("dialog .outcome")?.scrollIntoView({ block: "nearest" });
  } else {
    dismissDialog(isDone === true);
  }
}

/** @param {Asked} own */
function dialog(own) {
  const { title, body, submit, no, interrupts, send: sends } = own.view();
  const { sending } = own;
  /** @param {SubmitEvent} event */
  const onSubmit = (event) => {
    event.preventDefault();
    if (!sends) dismissDialog(true);
    else if (!sending.isBusy) send(own);
  };
  // Firefox presses a button when Space comes up, whatever became of its way down.
  /** @param {KeyboardEvent & {currentTarget: HTMLFormElement}} event */
  const onKey = (event) => {
    if (interrupts && ["Enter", " "].includes(event.key)) return event.preventDefault();
    if (event.type === "keyup" || event.key !== "Enter") return;
    if (!(event.ctrlKey || event.metaKey || event.repeat)) return;
    event.preventDefault();
    if (!event.repeat) event.currentTarget.requestSubmit();
  };
  // What has left cannot be changed. Disabling the fields would take the focus from them.
  const hold = {
    capture: true,
    /** @param {Event} event */
    handleEvent(event) {
      const isField =
        event.target instanceof Element && event.target.closest("label, input, textarea");
      if (sending.isBusy && isField) event.preventDefault();
    },
  };
  const refusal = no ?? say("Cancel", "Отмена");
  const label = submit && !sending.isBusy ? refusal : say("Close", "Закрыть");
  return html`<dialog aria-label=${title} @close=${() => asked === own && dismissDialog()}>
    <form autocomplete="off" ?data-sending=${sending.isBusy} @submit=${onSubmit} @keydown=${onKey}
      @keyup=${onKey} @beforeinput=${hold} @click=${hold}>
      <h2>${title}</h2>
      ${body}
      ${sends && html`<div class="outcome" role="alert">${sending.view()}</div>`}
      <div class="actions">${button(label, () => dismissDialog(), { key: "Esc" })}${submit}</div>
    </form>
  </dialog>`;
}
