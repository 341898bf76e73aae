// What self-service and the CRM get, against what they were promised.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { charts } from "./charts.js";
import { badge, card, note } from "./parts.js";
import { toneIn } from "./problems.js";
import { latency, number } from "./text.js";

/**
 * @param {Api<"Overview">} overview
 * @param {import("./problems.js").Problem[]} problems
 */
export function objectives(overview, problems) {
  const chart = charts(overview);
  return overview.objectives.map((objective) => {
    const { name, requests, failures, slow, isMet, p50Seconds, p99Seconds } = objective;
    const target = latency(objective.targetSeconds);
    /** @type {(label: string, value: string, tone?: string) => Shown} */
    const figure = (label, value, tone = "") =>
      html`<div><dt>${label}</dt> <dd class="figure ${tone}">${value}</dd></div> `;
    /** @param {number} seconds */
    const time = (seconds) => (requests ? latency(seconds) : "—");
    const body = html`<dl>
        ${figure(say("Requests", "Запросов"), number(requests))}
        ${figure(say("Errors", "Ошибок"), number(failures), failures ? "bad" : "")}
        ${figure("p50 ≤", time(p50Seconds))}
        ${figure("p99 ≤", time(p99Seconds), isMet ? "" : "warn")}
      </dl>
      ${chart.runs(objective.minutes)}
      ${note(
        say(
          `Target: 99% within ${target}. Slower in the last 5 minutes: ${number(slow)}.`,
          `Цель: 99% не дольше ${target}. Медленнее за последние 5 минут: ${number(slow)}.`,
        ),
      )}`;
    const title = name === "crm" ? "CRM" : say("Self-service", "Личный кабинет");
    const aside = [note(say("Last 5 minutes", "За 5 минут")), standing(objective)];
    return card(name, title, body, { aside, kind: `objective ${toneIn(problems, name)}` });
  });
}

/** @param {Api<"Objective">} objective */
function standing({ requests, failures, isMet }) {
  if (!requests) return badge("plain", say("no requests", "нет запросов"));
  if (failures) {
    const share = number(Math.max(0.1, (100 * failures) / requests), 1);
    return badge("bad", say(`${share}% failed`, `ошибок ${share}%`));
  }
  if (isMet) return badge("good", say("on target", "в норме"));
  return badge("warn", say("over the target", "медленнее цели"));
}
