// What waits: a figure for each backlog, and the records that need an operator.

import { el } from "../shell/dom.js";
import { actionButton } from "./actions.js";
import { badge, card, mono, note, row, table } from "./parts.js";
import { age, ago, counted, number, say, span } from "./text.js";

const UNKNOWN = "—";

export function backlogs(overview, toneOf) {
  const { parked, outbox, heldEvents, deadLetters, kycSubmitted, kycInReview } = overview.backlogs;
  const tile = (topic, title, figure, ...notes) =>
    el(
      `section.card.tile.${toneOf(topic)}`,
      { "aria-label": title },
      el("h2", {}, title),
      el("p.figure", {}, figure),
      notes.map(note),
    );
  const waiting = ({ count, oldestAt }) => {
    const waited = span(age(overview, oldestAt));
    const oldest = say(`oldest ${waited}`, `ожидание до ${waited}`);
    return [number(count), count ? oldest : say("none waiting", "никто не ждёт")];
  };
  const held = say(`${number(heldEvents.count)} held`, `отклонено: ${number(heldEvents.count)}`);
  const taken = say(`${kycInReview.count} in review`, `на проверке: ${kycInReview.count}`);
  return el(
    "div.tiles",
    { "data-key": "tiles" },
    tile("redis", say("Redis queues", "Очереди Redis"), ...queues(overview.queues)),
    tile("parked", say("Parked commands", "Отложено команд"), ...waiting(parked)),
    tile("outbox", "Outbox", ...waiting(outbox), held),
    tile("lag", say("Identity lag", "Отставание identity"), ...lag(overview.identityLag)),
    tile("letters", say("Dead letters", "Сбойные события"), ...waiting(deadLetters)),
    tile("kyc", say("KYC queue", "Очередь KYC"), ...waiting(kycSubmitted), taken),
  );
}

function queues(depths) {
  if (!depths) return [UNKNOWN, say("Redis does not answer", "Redis не отвечает")];
  const total = Object.values(depths).reduce((sum, depth) => sum + depth, 0);
  const each = Object.entries(depths).map(
    ([name, depth]) => `${name.split(".").at(-1)}\u00a0${number(depth)}`,
  );
  return [number(total), each.slice(0, 2).join(" · "), each.slice(2).join(" · ")];
}

function lag(identityLag) {
  if (!identityLag) return [UNKNOWN, say("no live consumer", "потребитель не запущен")];
  const { seconds, records } = identityLag;
  const behind = say(`${counted(records, "record")} behind`, `ждёт записей: ${number(records)}`);
  return [span(seconds), behind];
}

export function deadLetters(overview) {
  const rows = overview.deadLetters.map((letter) =>
    row(
      letter.id,
      [mono(letter.reason), " ", letter.replayWanted && badge("info", say("queued", "в очереди"))],
      mono(letter.ownerId ?? UNKNOWN),
      mono(`${letter.partition} / ${letter.offset}`),
      ago(age(overview, letter.createdAt)),
      actionButton("replay", letter.id),
    ),
  );
  const headings = say(
    "Reason|User|Partition / offset|Failed|",
    "Причина|Пользователь|Раздел / смещение|Сбой|",
  );
  const title = say("Dead letters from identity", "Сбойные события identity");
  return records("letters", title, headings, rows, overview.backlogs.deadLetters);
}

export function heldEvents(overview) {
  const rows = overview.heldEvents.map(({ id, error, topic, key, createdAt }) =>
    row(id, mono(error), mono(topic), mono(key), ago(age(overview, createdAt))),
  );
  const headings = say("Kafka's answer|Topic|Key|Written", "Ответ Kafka|Топик|Ключ|Создано");
  const title = say("Held events", "Отклонённые события");
  return records("held", title, headings, rows, overview.backlogs.heldEvents);
}

function records(key, title, headings, rows, { count }) {
  const part = say(
    `The oldest ${rows.length} of ${number(count)}`,
    `Самые старые: ${rows.length} из ${number(count)}`,
  );
  const list = table(headings.split("|"), rows);
  return rows.length > 0 && card(key, title, count > rows.length && note(part), list);
}
