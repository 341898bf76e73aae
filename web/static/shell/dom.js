// Builds the page from nodes, so that no string is ever parsed as markup.

const live = new WeakMap();

/**
 * el("p.note", {title: "…", onclick}, ...children)
 *
 * A string child is text. A function, as a child or an attribute, is live text, which
 * `refreshText` reads again. Empty children and attributes (null, undefined, false) are left out.
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isSet(value)) bind(node, value, (text) => node.setAttribute(name, text));
  }
  return fill(node, ...children);
}

/** Replace the children of `node`. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isSet).map(toNode));
  return node;
}

/** Read every live text again, as after a change of language. Focus and input are untouched. */
export function refreshText() {
  const walker = document.createTreeWalker(document.documentElement);
  while (walker.nextNode()) live.get(walker.currentNode)?.forEach((update) => update());
}

/** Focus the item `by` places from the focused one, stopping at the ends. */
export function moveFocus(items, by) {
  const list = [...items];
  const at = list.indexOf(document.activeElement);
  list[at < 0 ? 0 : Math.max(0, Math.min(list.length - 1, at + by))]?.focus();
}

function isSet(value) {
  return value !== null && value !== undefined && value !== false;
}

function toNode(child) {
  if (child instanceof Node) return child;
  const node = document.createTextNode("");
  bind(node, child, (text) => (node.textContent = text));
  return node;
}

function bind(node, value, write) {
  if (typeof value !== "function") return write(value);
  let shown;
  const update = () => {
    const text = value();
    if (text !== shown) write((shown = text));
  };
  live.set(node, [...(live.get(node) ?? []), update]);
  update();
}
