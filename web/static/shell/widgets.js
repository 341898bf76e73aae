// The parts that both consoles are made of.

import { el } from "./dom.js";
import { words } from "./language.js";

const TOAST_MS = { good: 4000, info: 6000, bad: 12_000 };

export const toasts = el("div.toasts", { role: "status" });

/** `tone` is "good", "info" or "bad". */
export function toast(text, tone = "info") {
  const node = el(`p.toast.${tone}`, { onclick: () => node.remove() }, text);
  toasts.append(node);
  if (toasts.children.length > 3) toasts.firstChild.remove();
  setTimeout(() => node.remove(), TOAST_MS[tone]);
}

/** A button. `key` shows its shortcut, and `kind` is "primary", "good", "bad" or "quiet". */
export function button(label, { key, kind = "plain", ...attributes }) {
  return el(
    `button.${kind}`,
    { type: "button", "aria-keyshortcuts": key, ...attributes },
    label,
    key && el("kbd", { "aria-hidden": "true" }, key.replace("Control", "Ctrl")),
  );
}

/** What fills an area that has nothing else to show. */
export function notice(title, text, ...actions) {
  return el(
    "div.notice",
    {},
    el("h2", { tabindex: -1 }, title),
    text && el("p", {}, text),
    el("div.actions", {}, actions),
  );
}

/** A modal form, to put in the page and open with `showModal`. Ctrl+Enter submits it too. */
export function dialog(title, body, { submit, onsubmit } = {}) {
  const label = submit ? words("Cancel", "Отмена") : words("Close", "Закрыть");
  const dismiss = button(label, { key: "Esc", autofocus: !submit, onclick: () => node.close() });
  const form = el(
    "form",
    { autocomplete: "off" },
    el("h2", {}, title),
    body,
    el("div.actions", {}, dismiss, submit),
  );
  const node = el("dialog", { "aria-label": title }, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    node.close();
    onsubmit?.();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.repeat)) return;
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  });
  return node;
}

/** A modal for news that may come while someone types. Only Esc or a click closes it. */
export function interruption(title, body) {
  const node = dialog(title, body);
  const swallow = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation();
  };
  // Firefox presses a button when Space comes up, whatever became of its way down.
  for (const type of ["keydown", "keyup"]) node.addEventListener(type, swallow, { capture: true });
  return node;
}
