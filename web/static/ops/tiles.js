// One figure for each thing that can fall behind.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { inWords } from "./causes.js";
import { card, note } from "./parts.js";
import { toneIn } from "./problems.js";
import { age, counted, number, since, span } from "./text.js";

/** @typedef {(overview: Api<"Overview">) => (string | null)[]} Tile Its figure, and then notes. */

const UNKNOWN = "—";

/**
 * @param {Api<"Overview">} overview
 * @param {import("./problems.js").Problem[]} problems
 */
export function tiles(overview, problems) {
  /** @type {(id: string, title: string, read: Tile) => Shown} */
  const tile = (id, title, read) => {
    const [figure, ...notes] = read(overview);
    const body = html`<p class="figure">${figure}</p>
      ${notes.filter(Boolean).map((text) => html`${note(text)} `)}`;
    return card(id, title, body, { kind: `tile ${toneIn(problems, id)}` });
  };
  return html`<div class="tiles">
    ${tile("queues", say("Redis queues", "Очереди Redis"), queues)}
    ${tile("commands", say("Commands", "Команды"), commands)}
    ${tile("outbox", "Outbox", outbox)}
    ${tile("lag", say("Identity lag", "Отставание identity"), lag)}
    ${tile("letter-count", say("Dead letters", "Сбойные события"), letters)}
    ${tile("kyc", say("KYC queue", "Очередь KYC"), kyc)}
    ${tile("scans", say("Scans", "Сканы"), scans)}
    ${tile("ledger", say("Ledger", "Журнал"), ledger)}
  </div>`;
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"Backlog">} backlog
 * @param {string} what
 */
function waiting(overview, { count, oldestAt }, what) {
  const waited = span(age(overview, oldestAt));
  const oldest = say(`, oldest ${waited}`, `, до ${waited}`);
  return [number(count), what + (count ? oldest : "")];
}

/** @type {(count: number, en: string, ru: string) => string | null} */
const ifAny = (count, en, ru) =>
  count ? say(`${number(count)} ${en}`, `${ru}: ${number(count)}`) : null;

/** @type {Tile} */
function queues({ queues: depths }) {
  if (!depths) return [UNKNOWN, say("Redis does not answer", "Redis не отвечает")];
  const total = Object.values(depths).reduce((sum, depth) => sum + depth, 0);
  const each = Object.entries(depths)
    .filter(([, depth]) => depth)
    .map(([name, depth]) => `${name.split(".").at(-1)}: ${number(depth)}`);
  return [number(total), say("wait for a worker", "ждут worker"), ...each];
}

/** @type {Tile} */
function commands(overview) {
  const { parked, failedCommands } = overview.backlogs;
  const failed = ifAny(failedCommands.count, "failed", "не выполнено");
  return [...waiting(overview, parked, say("parked", "отложено")), failed];
}

/** @type {Tile} */
function outbox(overview) {
  const { outbox, heldEvents } = overview.backlogs;
  const held = ifAny(heldEvents.count, "held", "отклонено");
  return [...waiting(overview, outbox, say("to publish", "ждут отправки")), held];
}

/** @type {Tile} */
function lag({ identityLag }) {
  if (!identityLag) return [UNKNOWN, say("no live consumer", "потребитель не запущен")];
  const { seconds, records } = identityLag;
  if (seconds === null || records === null) return [UNKNOWN, say("cannot read", "нет чтения")];
  const behind = say(`${counted(records, "record")} behind`, `ждёт записей: ${number(records)}`);
  return [span(seconds), behind];
}

/** @type {Tile} */
const letters = (overview) =>
  waiting(overview, overview.backlogs.deadLetters, say("not applied", "не применено"));

/** @type {Tile} */
function kyc(overview) {
  const { kycSubmitted, kycInReview, kycOverdue } = overview.backlogs;
  return [
    ...waiting(overview, kycSubmitted, say("submitted", "подано")),
    ifAny(kycInReview.count, "in review", "на проверке"),
    ifAny(kycOverdue.count, "overdue", "просрочено"),
  ];
}

/** @type {Tile} */
function scans(overview) {
  const { scansDrawing, scansToDelete } = overview.backlogs;
  const {
    runs = 0,
    refusals = 0,
    failures = 0,
  } = overview.actors.find((each) => each.name === "drawScan") ?? {};
  return [
    ...waiting(overview, scansDrawing, say("to draw", "ждут отрисовки")),
    ifAny(runs - refusals - failures, "drawn in an hour", "отрисовано за час"),
    ...overview.scanFlaws.map(({ code, count }) =>
      ifAny(count, `refused: ${inWords(code)}`, `отказов (${inWords(code)})`),
    ),
    ifAny(scansToDelete.count, "to delete", "ждут удаления"),
  ];
}

/** @type {Tile} */
function ledger(overview) {
  const { unsealedAudit, unenteredErasures } = overview.backlogs;
  const { isRecovering, batch, caughtUpAt } = overview.ledger;
  const caughtUp = caughtUpAt && since(overview, caughtUpAt);
  const [erasures, toEnter] = waiting(
    overview,
    unenteredErasures,
    say("erasures to enter", "уничтожений ждут записи"),
  );
  return [
    ...waiting(overview, unsealedAudit, say("audit records to seal", "записей аудита ждут")),
    unenteredErasures.count ? `${erasures} ${toEnter}` : null,
    say(`last batch #${number(batch)}`, `последний пакет №${number(batch)}`),
    isRecovering
      ? say("the database is catching up", "база сверяется")
      : caughtUp && say(`caught up ${caughtUp}`, `сверка ${caughtUp}`),
  ];
}
