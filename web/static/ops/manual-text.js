// The manual's nodes as templates.

import { html } from "../shell/view.js";

/**
 * @typedef {Api<"ManualNode">} Node
 * @typedef {(page: string, anchor: string) => void} Follow
 */

/** @type {Record<string, (inside: Shown) => Shown>} */
const PLAIN = {
  p: (inside) => html`<p>${inside}</p>`,
  ul: (inside) => html`<ul>${inside}</ul>`,
  ol: (inside) => html`<ol>${inside}</ol>`,
  li: (inside) => html`<li>${inside}</li>`,
  em: (inside) => html`<em>${inside}</em>`,
  strong: (inside) => html`<strong>${inside}</strong>`,
  code: (inside) => html`<code>${inside}</code>`,
  pre: (inside) => html`<pre tabindex="0">${inside}</pre>`,
};

/**
 * A heading and all that is under it. With no such heading, the whole page.
 * @param {Node[]} nodes
 * @param {string} anchor
 */
export function sectionOf(nodes, anchor) {
  const start = nodes.findIndex((node) => level(node) && node.anchor === anchor);
  if (start < 0) return nodes;
  const [heading, ...rest] = nodes.slice(start);
  const end = rest.findIndex((node) => level(node) && level(node) <= level(heading));
  return [heading, ...(end < 0 ? rest : rest.slice(0, end))];
}

/**
 * @param {Node[]} nodes They begin with their highest heading.
 * @param {Follow} follow
 */
export function prose(nodes, follow) {
  /** @type {(node: Node | string) => Shown} */
  const draw = (node) => {
    if (typeof node === "string") return node;
    if (node.tag === "table") return table(node, draw);
    const inside = node.children.map(draw);
    if (node.tag === "a") return link(node, inside, follow);
    if (level(node)) return heading(level(node) - level(nodes[0]), inside);
    return PLAIN[node.tag]?.(inside) ?? inside;
  };
  return nodes.map(draw);
}

/** @param {Node} node It is 0 for what is no heading. */
const level = (node) => Number(/^h(\d)$/.exec(node.tag)?.[1] ?? 0);

/** @param {Node} node */
const parts = (node) => node.children.filter((each) => typeof each !== "string");

/** @type {(node: Node | string) => string} */
const words = (node) => (typeof node === "string" ? node : node.children.map(words).join(""));

/**
 * The dialog's title is the h2.
 * @param {number} depth
 * @param {Shown} inside
 */
function heading(depth, inside) {
  if (depth === 0) return html`<h3>${inside}</h3>`;
  return depth === 1 ? html`<h4>${inside}</h4>` : html`<h5>${inside}</h5>`;
}

/**
 * @param {Node} node
 * @param {Shown} inside
 * @param {Follow} follow
 */
function link({ url, page, anchor }, inside, follow) {
  if (url) return html`<a href=${url} target="_blank" rel="noreferrer">${inside}</a>`;
  /** @param {Event} event */
  const onClick = (event) => {
    event.preventDefault();
    follow(page, anchor);
  };
  return html`<a href="#/${page}/${anchor}" @click=${onClick}>${inside}</a>`;
}

/**
 * A phone shows each row as a card, so a cell carries its column's name.
 * @param {Node} node
 * @param {(node: Node | string) => Shown} draw
 */
function table(node, draw) {
  const [names, ...rows] = parts(node).flatMap(parts).map(parts);
  /** @type {(cell: Node, at: number) => Shown} */
  const cell = (each, at) =>
    html`<td data-column=${words(names[at])}>${each.children.map(draw)}</td>`;
  return html`<table>
    <thead><tr>${names.map((each) => html`<th>${each.children.map(draw)}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
  </table>`;
}
