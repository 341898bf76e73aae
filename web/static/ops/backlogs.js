// What waits: a figure for each backlog, and the records that need an operator.

import { say } from "../shell/language.js";
import { html, repeat } from "../shell/view.js";
import { replay } from "./actions.js";
import { badge, card, mono, note, row, table } from "./parts.js";
import { toneOf } from "./problems.js";
import { age, ago, counted, number, span } from "./text.js";

const UNKNOWN = "—";

/**
 * @param {Api<"Overview">} overview
 * @param {import("./problems.js").Problem[]} problems
 */
export function backlogs(overview, problems) {
  const { parked, outbox, heldEvents, deadLetters, kycSubmitted, kycInReview } = overview.backlogs;
  /** @type {(topic: string, title: string, lines: string[]) => Shown} */
  const tile = (topic, title, [figure, ...notes]) =>
    html`<section class="card tile ${toneOf(topic, problems)}" aria-label=${title}>
      <h2>${title}</h2>
      <p class="figure">${figure}</p>
      ${notes.map(note)}
    </section>`;
  /** @param {Api<"Backlog">} backlog */
  const waiting = ({ count, oldestAt }) => {
    const waited = span(age(overview, oldestAt));
    const oldest = say(`oldest ${waited}`, `ожидание до ${waited}`);
    return [number(count), count ? oldest : say("none waiting", "никто не ждёт")];
  };
  const held = say(`${number(heldEvents.count)} held`, `отклонено: ${number(heldEvents.count)}`);
  const taken = say(`${kycInReview.count} in review`, `на проверке: ${kycInReview.count}`);
  return html`<div class="tiles">
    ${tile("redis", say("Redis queues", "Очереди Redis"), queues(overview))}
    ${tile("parked", say("Parked commands", "Отложено команд"), waiting(parked))}
    ${tile("outbox", "Outbox", [...waiting(outbox), held])}
    ${tile("lag", say("Identity lag", "Отставание identity"), lag(overview))}
    ${tile("letters", say("Dead letters", "Сбойные события"), waiting(deadLetters))}
    ${tile("kyc", say("KYC queue", "Очередь KYC"), [...waiting(kycSubmitted), taken])}
  </div>`;
}

/** @param {Api<"Overview">} overview */
function queues({ queues: depths }) {
  if (!depths) return [UNKNOWN, say("Redis does not answer", "Redis не отвечает")];
  const total = Object.values(depths).reduce((sum, depth) => sum + depth, 0);
  const each = Object.entries(depths).map(
    ([name, depth]) => `${name.split(".").at(-1)}\u00a0${number(depth)}`,
  );
  return [number(total), each.slice(0, 2).join(" · "), each.slice(2).join(" · ")];
}

/** @param {Api<"Overview">} overview */
function lag({ identityLag }) {
  if (!identityLag) return [UNKNOWN, say("no live consumer", "потребитель не запущен")];
  const { seconds, records } = identityLag;
  if (seconds === null || records === null) return [UNKNOWN, say("cannot read", "нет чтения")];
  const behind = say(`${counted(records, "record")} behind`, `ждёт записей: ${number(records)}`);
  return [span(seconds), behind];
}

/**
 * @param {Api<"Overview">} overview
 * @param {import("./actions.js").Offer} offer
 */
export function deadLetters(overview, offer) {
  if (!overview.deadLetters.length) return null;
  const queued = badge("info", say("queued", "в очереди"));
  const rows = repeat(
    overview.deadLetters,
    (letter) => letter.id,
    (letter) =>
      row(
        html`${mono(letter.reason)} ${letter.replayWanted ? queued : null}`,
        mono(letter.ownerId ?? UNKNOWN),
        mono(`${letter.partition} / ${letter.offset}`),
        ago(age(overview, letter.createdAt)),
        offer(replay(letter.id)),
      ),
  );
  const headings = say(
    ["Reason", "User", "Partition / offset", "Failed", ""],
    ["Причина", "Пользователь", "Раздел / смещение", "Сбой", ""],
  );
  const title = say("Dead letters from identity", "Сбойные события identity");
  return card("letters", title, table(headings, rows), share(overview, "deadLetters"));
}

/** @param {Api<"Overview">} overview */
export function heldEvents(overview) {
  if (!overview.heldEvents.length) return null;
  const rows = repeat(
    overview.heldEvents,
    (event) => event.id,
    ({ error, topic, key, createdAt }) =>
      row(mono(error), mono(topic), mono(key), ago(age(overview, createdAt))),
  );
  const headings = say(
    ["Kafka's answer", "Topic", "Key", "Written"],
    ["Ответ Kafka", "Топик", "Ключ", "Создано"],
  );
  const title = say("Held events", "Отклонённые события");
  return card("held", title, table(headings, rows), share(overview, "heldEvents"));
}

/**
 * @param {Api<"Overview">} overview
 * @param {"deadLetters" | "heldEvents"} list
 */
function share(overview, list) {
  const [listed, all] = [overview[list].length, overview.backlogs[list].count];
  if (all <= listed) return null;
  return note(
    say(`The oldest ${listed} of ${number(all)}`, `Самые старые: ${listed} из ${number(all)}`),
  );
}
