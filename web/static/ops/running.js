// What the service runs on: its dependencies and its processes.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { badge, card, note } from "./parts.js";
import { DEPENDENCIES, KINDS, toneOf } from "./problems.js";
import { age, ago, span } from "./text.js";

/** @param {import("./watch.js").Checks | null} checks */
export function dependencies(checks) {
  const items = Object.entries(DEPENDENCIES).map(
    ([key, { name }]) => html`<li>${name()} ${stateOf(checks?.[key])}</li>`,
  );
  return card("dependencies", say("Dependencies", "Зависимости"), html`<ul>${items}</ul>`);
}

/** @param {string} [check] */
function stateOf(check) {
  if (!check) return badge("plain", say("unknown", "неизвестно"));
  if (check === "ok") return badge("good", say("up", "в строю"));
  return badge("bad", say("down", "сбой"));
}

/**
 * @param {Api<"Overview">} overview
 * @param {import("./problems.js").Problem[]} problems
 */
export function processes(overview, problems) {
  const kinds = Object.keys(KINDS).map((kind) => {
    const all = overview.processes.filter((each) => each.kind === kind);
    const live = all.filter((each) => !each.isGone).length;
    const count = live ? say(`${live} live`, `в строю: ${live}`) : say("none live", "не запущен");
    const items = repeat(
      all,
      (each) => each.id,
      (each) => process(overview, each),
    );
    return html`<div class="kind ${toneOf(kind, problems)}" role="group" aria-label=${kind}>
      <h3>${kind} ${badge(live ? "good" : "bad", count)}</h3>
      <ul>${items}</ul>
    </div>`;
  });
  return card("processes", say("Processes", "Процессы"), html`<div class="kinds">${kinds}</div>`);
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"ProcessView">} process
 */
function process(overview, { host, pid, isGone, startedAt, seenAt }) {
  const [seen, up] = [ago(age(overview, seenAt)), span(age(overview, startedAt))];
  const state = isGone
    ? html`<small class="gone">${say(`gone, seen ${seen}`, `пропал ${seen}`)}</small>`
    : note(say(`up ${up}`, `работает ${up}`));
  return html`<li class=${isGone ? "bad" : "good"}>
    <span class="place mono dotted" title=${host}>${pid}@${host}</span> ${state}
  </li>`;
}
