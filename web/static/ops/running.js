// What the service runs on: its dependencies and its processes.

import { el } from "../shell/dom.js";
import { badge, card, note } from "./parts.js";
import { DEPENDENCIES, KINDS } from "./problems.js";
import { age, ago, say, span } from "./text.js";

export function dependencies(checks) {
  const items = Object.entries(DEPENDENCIES).map(([key, { name }]) =>
    el("li", {}, name(), " ", stateOf(checks?.[key])),
  );
  return card("dependencies", say("Dependencies", "Зависимости"), null, el("ul", {}, items));
}

function stateOf(check) {
  if (!check) return badge("plain", say("unknown", "неизвестно"));
  if (check === "ok") return badge("good", say("up", "в строю"));
  return badge("bad", say("down", "сбой"));
}

export function processes(overview, toneOf) {
  const kinds = Object.keys(KINDS).map((kind) => {
    const all = overview.processes.filter((each) => each.kind === kind);
    const live = all.filter((each) => !each.isGone).length;
    const count = live ? say(`${live} live`, `в строю: ${live}`) : say("none live", "не запущен");
    const items = all.map((each) => process(overview, each));
    return el(
      `div.kind.${toneOf(kind)}`,
      { role: "group", "aria-label": kind },
      el("h3", {}, kind, " ", badge(live ? "good" : "bad", count)),
      el("ul", {}, items),
    );
  });
  return card("processes", say("Processes", "Процессы"), null, el("div.kinds", {}, kinds));
}

function process(overview, { id, host, pid, isGone, startedAt, seenAt }) {
  const seen = ago(age(overview, seenAt));
  const up = span(age(overview, startedAt));
  return el(
    `li.${isGone ? "bad" : "good"}`,
    { "data-key": id },
    el("span.place.mono.dotted", { title: host }, `${pid}@${host}`),
    " ",
    isGone
      ? el("small.gone", {}, say(`gone, seen ${seen}`, `пропал ${seen}`))
      : note(say(`up ${up}`, `работает ${up}`)),
  );
}
