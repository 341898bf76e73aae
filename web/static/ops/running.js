// What the service runs on: its dependencies and its processes.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { badge, card, note } from "./parts.js";
import { toneIn } from "./problems.js";
import { age, since, span } from "./text.js";

const KINDS = ["web", "worker", "relay", "identity", "clock"];

/** @returns {Record<string, string>} */
const names = () => ({
  postgres: "PostgreSQL",
  keys: say("Keyring", "Ключи"),
  redis: "Redis",
  kafka: "Kafka",
  storage: say("Storage", "Хранилище"),
  handbook: say("Handbook", "Справочник"),
  identity: say("Identity's keys", "Ключи identity"),
});

/** @param {import("./watch.js").Known["verdict"]} verdict */
export function dependencies(verdict) {
  const states = verdict.isStale ? null : verdict.value?.dependencies;
  const items = Object.entries(names()).map(
    ([key, name]) => html`<li>${name} ${stateOf(states?.[key])}</li>`,
  );
  return card("dependencies", say("Dependencies", "Зависимости"), html`<ul>${items}</ul>`);
}

/** @param {boolean} [isUp] */
function stateOf(isUp) {
  if (isUp === undefined) return badge("plain", say("unknown", "неизвестно"));
  return isUp ? badge("good", say("up", "в строю")) : badge("bad", say("down", "сбой"));
}

/**
 * @param {Api<"Overview">} overview
 * @param {import("./problems.js").Problem[]} problems
 */
export function processes(overview, problems) {
  const kinds = KINDS.map((kind) => {
    const all = overview.processes.filter((each) => each.kind === kind);
    const live = all.filter((each) => !each.isGone).length;
    const count = live ? say(`${live} live`, `в строю: ${live}`) : say("none live", "не запущен");
    const items = repeat(
      all,
      (each) => each.id,
      (each) => process(overview, each),
    );
    const tone = toneIn(problems, "processes", kind);
    return html`<div class="kind ${tone}" role="group" aria-label=${kind}>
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
function process(overview, process) {
  const [tone, text] = condition(overview, process);
  const { host, pid } = process;
  return html`<li class=${tone}>
    <span class="place mono dotted" title=${host}>${pid}@${host}</span> ${note(text)}
  </li>`;
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"ProcessView">} process
 */
function condition(overview, { isGone, isReplaced, isOutdated, lacks, startedAt, seenAt }) {
  const [seen, up] = [since(overview, seenAt), span(age(overview, startedAt))];
  if (isGone && isReplaced) {
    return ["unknown", say(`gone ${seen}, replaced`, `пропал ${seen}, заменён`)];
  }
  if (isGone) return ["bad", say(`gone, seen ${seen}`, `пропал ${seen}`)];
  if (isOutdated) return ["bad", say("another release", "другая версия")];
  const lacked = lacks.map((key) => names()[key] ?? key).join(", ");
  if (lacked) return ["warn", say(`cannot use: ${lacked}`, `нет доступа: ${lacked}`)];
  return ["good", say(`up ${up}`, `работает ${up}`)];
}
