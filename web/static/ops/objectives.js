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
    const { name, requests, failures, slow, p50Seconds, p99Seconds } = objective;
    const tone = toneIn(problems, name);
    const target = latency(objective.targetSeconds);
    /** @type {(label: string, value: string, kind?: string) => Shown} */
    const figure = (label, value, kind = "") =>
      html`<div><dt>${label}</dt> <dd class="figure ${kind}">${value}</dd></div> `;
    /** @param {number} seconds */
    const time = (seconds) => (requests ? latency(seconds) : "—");
    const body = html`<dl>
        ${figure(say("Requests", "Запросов"), number(requests))}
        ${figure(say("Errors", "Ошибок"), number(failures), failures ? "bad" : "")}
        ${figure("p50 ≤", time(p50Seconds))}
        ${figure("p99 ≤", time(p99Seconds), tone)}
      </dl>
      ${chart.runs(objective.minutes)}
      ${note(
        say(
          `Target: 99% within ${target}. Slower in the last 5 minutes: ${number(slow)}.`,
          `Цель: 99% не дольше ${target}. Дольше за 5 минут: ${number(slow)}.`,
        ),
      )}`;
    const title = name === "crm" ? "CRM" : say("Self-service", "Личный кабинет");
    const aside = [note(say("5 min", "5 мин")), standing(objective, tone)];
    return card(name, title, body, { aside, kind: `objective ${tone}` });
  });
}

/**
 * @param {Api<"Objective">} objective
 * @param {string} tone A few slow requests among few miss the target, and are no problem yet.
 */
function standing({ requests, failures, isMet }, tone) {
  if (!requests) return badge("plain", say("no requests", "нет запросов"));
  if (failures) {
    const share = number(Math.max(0.1, (100 * failures) / requests), 1);
    return badge("bad", say(`${share}% failed`, `ошибок ${share}%`));
  }
  if (isMet) return badge("good", say("on target", "в норме"));
  return badge(tone, say("over the target", "медленнее цели"));
}
