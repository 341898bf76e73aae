// Rows come and go by themselves. When one takes the focus with it, a neighbour gets it.
// That is the row and not its button, so that a second Enter acts on nothing unseen.

import { find, focus } from "../shell/view.js";

/** @param {AbortSignal} signal */
export function keepFocus(signal) {
  /** @type {(Element | null | undefined)[]} What has the focus, and then its heirs in order. */
  let line = [];
  let isByKeyboard = false;

  /** @param {FocusEvent} event */
  const remember = ({ target }) => {
    if (!(target instanceof Element) || target.closest("dialog")) return;
    const [row, card] = [target.closest("[data-row]"), target.closest(".board .card")];
    const heirs = [row, row?.nextElementSibling, row?.previousElementSibling];
    line = card ? [target, ...heirs, card.querySelector("h2"), find("#verdict")] : [];
    isByKeyboard = target.matches(":focus-visible");
  };
  const changes = new MutationObserver(() => {
    if (line[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const heir = line.find((each) => each?.isConnected);
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: !isByKeyboard });
  });
  addEventListener("focusin", remember, { signal });
  changes.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => changes.disconnect());
}

/**
 * Go to the first of these cards that is on the page.
 * @param {string[]} ids
 */
export async function goTo(...ids) {
  const id = ids.find((each) => find(`#${each}`));
  await focus(`#${id}`);
  find(`#${id}`)?.closest(".card")?.scrollIntoView();
}
