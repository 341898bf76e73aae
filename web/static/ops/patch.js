// Changes the page in place, so that a refresh keeps focus, selection and scrolling.

/**
 * Make the children of `shown` like those of `wanted`, a tree that is not in the page.
 *
 * Siblings are matched by `data-key`, or else in order. Listeners and live text are not copied.
 */
export function patch(shown, wanted) {
  const spare = [...shown.childNodes];
  const pairs = [...wanted.childNodes].map((node) => {
    const at = spare.findIndex((each) => isSame(each, node));
    return [at < 0 ? null : spare.splice(at, 1)[0], node];
  });
  // First, so that what stays need not move: a moved node loses focus.
  spare.forEach((node) => node.remove());
  pairs.forEach(([old, node], at) => {
    const kept = old ?? node;
    if (shown.childNodes[at] !== kept) shown.insertBefore(kept, shown.childNodes[at] ?? null);
    if (old && !old.isEqualNode(node)) update(old, node);
  });
}

function isSame(a, b) {
  return a.nodeName === b.nodeName && a.dataset?.key === b.dataset?.key;
}

function update(old, node) {
  if (old instanceof Text) return void (old.data = node.data);
  for (const name of old.getAttributeNames()) {
    if (!node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patch(old, node);
}
