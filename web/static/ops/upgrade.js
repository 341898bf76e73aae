// What release 0.1.0 stored and the jobs have yet to convert. It is shown while any is left.

import { say } from "../shell/language.js";
import { runJob } from "./actions.js";
import { actions, card, mono, table } from "./parts.js";
import { number } from "./text.js";

/** @type {[left: keyof Api<"Upgrade">, job: string, en: string, ru: string][]} */
const WORK = [
  ["clearScans", "encrypt-scans", "Scans not yet encrypted", "Незашифрованные сканы"],
  ["undrawnScans", "encrypt-scans", "Scans without pages", "Сканы без страниц"],
  ["clearDecisions", "seal-decisions", "Decisions not yet encrypted", "Незашифрованные решения"],
  ["unpaddedRecords", "re-encrypt", "Records not yet padded", "Записи без выравнивания длины"],
];

/**
 * @param {Api<"Overview">} overview
 * @param {import("./controls.js").Controls} controls
 */
export function upgrade({ upgrade: left }, controls) {
  if (!left) return null;
  const unfinished = WORK.filter(([kind]) => left[kind]);
  if (!unfinished.length) return null;
  const rows = table(
    say(["What is left", "Count", "Job", ""], ["Что осталось", "Количество", "Задание", ""]),
    unfinished,
    ([kind]) => kind,
    ([kind, job, en, ru]) => [
      say(en, ru),
      number(left[kind]),
      mono(job),
      actions(controls.offer(runJob(job))),
    ],
  );
  return card("upgrade", say("Upgrade", "Обновление"), rows, { kind: "records" });
}
