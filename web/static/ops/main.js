// The operator's console. It is drawn whole from the last answers, and patched into the page.

import { el } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { startConsole } from "../shell/shell.js";
import { actionListener } from "./actions.js";
import { actors } from "./actors.js";
import { backlogs, deadLetters, heldEvents } from "./backlogs.js";
import { patch } from "./patch.js";
import { problemsOf } from "./problems.js";
import { dependencies, processes } from "./running.js";
import { jobs, keys } from "./upkeep.js";
import { verdict } from "./verdict.js";
import { sources } from "./watch.js";

const POLL_MS = 2000;

function page(known) {
  const problems = problemsOf(known);
  const toneOf = (topic) => problems.find((each) => each.topic === topic)?.tone ?? "calm";
  const overview = known.overview.value;
  return el(
    known.overview.isStale ? "div.board.stale" : "div.board",
    {},
    verdict(problems, known),
    dependencies(known.health.fresh),
    overview && [
      processes(overview, toneOf),
      backlogs(overview, toneOf),
      deadLetters(overview),
      heldEvents(overview),
      actors(overview),
      el("div.upkeep", { "data-key": "upkeep" }, jobs(overview), keys(overview)),
    ],
  );
}

async function open(session) {
  const known = sources(session.api);
  const view = el("div.ops", { onclick: actionListener(session, () => session.refresh(load)) });
  const draw = () => patch(view, el("div", {}, page(known)));

  // An answer that never comes must not stop the page from saying so.
  async function load() {
    const answers = Object.values(known).map((source) => source.load());
    const patience = new Promise((resolve) => setTimeout(resolve, POLL_MS));
    await Promise.race([Promise.all(answers), patience]);
    draw();
  }

  await load();
  session.signal.throwIfAborted();
  session.poll(load, POLL_MS);
  const languages = new MutationObserver(draw);
  languages.observe(document.documentElement, { attributeFilter: ["lang"] });
  session.signal.addEventListener("abort", () => languages.disconnect());

  const toAction = () => view.querySelector("[data-action]")?.focus();
  const label = words("Go to the first action", "Перейти к первому действию");
  return { view, shortcuts: [{ keys: ["A"], label, run: toAction }] };
}

startConsole({ title: words("Operations", "Эксплуатация"), permission: "profile.ops", open });
