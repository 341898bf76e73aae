// The operator's console, drawn from the last answers.

import { say } from "../shell/language.js";
import { startPage } from "../shell/shell.js";
import { focus, html, redraw } from "../shell/view.js";
import { actors, requests } from "./activity.js";
import { Controls } from "./controls.js";
import { goTo, keepFocus } from "./focus.js";
import { jobs } from "./jobs.js";
import { keys } from "./keys.js";
import { preloadRunbooks } from "./manual.js";
import { objectives } from "./objectives.js";
import { problemsOf } from "./problems.js";
import { deadLetters, failedCommands, heldEvents, parkedCommands } from "./records.js";
import { dependencies, processes } from "./running.js";
import { tiles } from "./tiles.js";
import { upgrade } from "./upgrade.js";
import { overallTone, verdict } from "./verdict.js";
import { Known } from "./watch.js";

const POLL_MS = 2000;
const LISTS = [deadLetters, heldEvents, parkedCommands, failedCommands, upgrade];

/** @type {(key: string, en: string, ru: string, run: () => unknown) => import("../shell/keys.js").Shortcut} */
const shortcut = (key, en, ru, run) => ({ keys: [key], label: () => say(en, ru), run });

const SHORTCUTS = [
  shortcut("A", "Go to the first action", "К первому действию", () => focus(".ops button")),
  shortcut("V", "Go to the verdict", "К состоянию", () => goTo("verdict")),
  shortcut("W", "Go to what waits", "К тому, что ждёт", () =>
    goTo("letters", "held", "parked", "failed", "queues"),
  ),
  shortcut("R", "Go to requests and actors", "К запросам и акторам", () => goTo("requests")),
  shortcut("J", "Go to the jobs", "К заданиям", () => goTo("jobs")),
  shortcut("K", "Go to the master keys", "К мастер-ключам", () => goTo("keys")),
];

/**
 * @param {Known} known
 * @param {Controls} controls
 */
function board(known, controls) {
  const problems = problemsOf(known);
  const { value: overview, isStale } = known.overview;
  return html`<div class="ops ${overallTone(problems, known)}">
    <div class="board ${isStale ? "stale" : ""}">
      ${verdict(problems, known, controls)}
      ${overview && objectives(overview, problems)}
      ${dependencies(known.verdict)}
      ${overview && figures(overview, problems, controls)}
    </div>
  </div>`;
}

/**
 * @param {import("./watch.js").Overview} overview
 * @param {import("./problems.js").Problem[]} problems
 * @param {Controls} controls
 */
function figures(overview, problems, controls) {
  return html`
    ${processes(overview, problems)}
    ${tiles(overview, problems)}
    ${LISTS.map((list) => list(overview, controls))}
    <div class="column broad">${requests(overview)}${actors(overview)}</div>
    <div class="column">${keys(overview, controls)}${jobs(overview, controls)}</div>`;
}

startPage({
  title: () => say("Operations", "Эксплуатация"),
  permission: "profile.ops",
  opensInOutage: true,
  async open(session) {
    const known = new Known(session.api);
    // An answer that never comes must not stop the page from saying so.
    const load = () =>
      Promise.race([known.load(), new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
    await load();
    const { signal } = session;
    signal.throwIfAborted();
    session.poll(load, POLL_MS);
    // A hidden tab is not refreshed, and must not come back with its old green.
    document.addEventListener("visibilitychange", redraw, { signal });
    keepFocus(signal);
    preloadRunbooks(session);

    const controls = new Controls(session, known);
    return { view: () => board(known, controls), shortcuts: SHORTCUTS };
  },
});
