// Keyboard shortcuts, and the dialog that lists them.

import { el } from "./dom.js";
import { words } from "./language.js";
import { preference } from "./stored.js";
import { dialog } from "./widgets.js";

const SYMBOLS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", "=": "+" };
const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

// Speech input and screen readers send single letters too, so these can be switched off.
const switchedOff = preference("shortcuts-off");

/** The key as shortcuts name it. On a Russian layout, it is the Latin letter on the same key. */
export function keyOf(event) {
  const place = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  if (event.code === "Slash" && event.shiftKey) return "?";
  if (place && /^[^ -~]$/u.test(event.key)) return place;
  return SYMBOLS[event.key] ?? event.key?.toUpperCase();
}

/**
 * Listen until `signal` aborts, and return the help dialog.
 *
 * A shortcut is {keys, label, run(key), repeats}. Only one that `repeats` fires while its key is
 * held. Inside an element with `data-scrolls`, the arrows keep their usual meaning.
 */
export function listen(shortcuts, signal) {
  const label = words("This list", "Этот список");
  const all = [...shortcuts, { keys: ["?"], label, run: () => help.showModal() }];
  const help = helpDialog(all);
  const onKey = (event) => {
    const key = keyOf(event);
    const shortcut = all.find((each) => each.keys.includes(key));
    if (!shortcut || isSpokenFor(event)) return;
    event.preventDefault();
    if (shortcut.repeats || !event.repeat) shortcut.run(key);
  };
  document.addEventListener("keydown", onKey, { signal });
  return help;
}

function isSpokenFor(event) {
  return (
    switchedOff.get() ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    event.target.matches(TYPING) ||
    document.querySelector("dialog[open]") ||
    (event.key.startsWith("Arrow") && event.target.closest("[data-scrolls]"))
  );
}

function helpDialog(shortcuts) {
  const rows = shortcuts.map(({ keys, label }) => [
    el(
      "dt",
      {},
      keys.map((key) => el("kbd", {}, key)),
    ),
    el("dd", {}, label),
  ]);
  const isOn = el("input", {
    type: "checkbox",
    checked: !switchedOff.get(),
    onchange: () => switchedOff.set(isOn.checked ? null : "yes"),
  });
  return dialog(words("Keyboard", "Клавиатура"), [
    el("dl.shortcuts", {}, rows),
    el("label.choice", {}, isOn, words("Use these shortcuts", "Использовать эти клавиши")),
  ]);
}
