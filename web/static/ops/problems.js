// What is wrong now, in plain words. `topic` names the part of the page that it colours.

import { say } from "../shell/language.js";
import { replay, retryHeld, runJob } from "./actions.js";
import { age, counted, number, span } from "./text.js";

/** @import { Checks, Known } from "./watch.js" */
/** @typedef {ReturnType<typeof problem>} Problem */

const LATE_SECONDS = 60;
const RECENT_SECONDS = 5 * 60;

/** @type {Record<string, {name: () => string, tone: "warn" | "bad", effect: () => string}>} */
export const DEPENDENCIES = {
  postgres: {
    name: () => "PostgreSQL",
    tone: "bad",
    effect: () => say("Nothing can be read or saved.", "Чтение и запись невозможны."),
  },
  keys: {
    name: () => say("Keyring", "Ключи"),
    tone: "bad",
    effect: () =>
      say("Operations on personal data are refused.", "Операции с личными данными отклоняются."),
  },
  redis: {
    name: () => "Redis",
    tone: "warn",
    effect: () =>
      say(
        "Writes go on through the clock, more slowly. Jobs wait.",
        "Запись идёт через clock, медленнее обычного. Задания ждут.",
      ),
  },
  kafka: {
    name: () => "Kafka",
    tone: "warn",
    effect: () =>
      say(
        "Events wait in the outbox, and new users get no profile.",
        "События ждут в outbox, новые пользователи не получают профиль.",
      ),
  },
};

/** Each kind of process, with what happens while none runs. */
export const KINDS = {
  web: () => say("None has reported to PostgreSQL.", "Ни один не отметился в PostgreSQL."),
  worker: DEPENDENCIES.redis.effect,
  relay: () => say("Events wait in the outbox.", "События ждут в outbox."),
  identity: () =>
    say(
      "New users get no profile, and blocks are not applied.",
      "Новые пользователи не получают профиль, блокировки не применяются.",
    ),
  clock: () => say("Parked commands and jobs wait.", "Отложенные команды и задания ждут."),
};

/**
 * Worst first.
 * @param {Known} known
 */
export function problemsOf({ health, overview }) {
  const checks = [inProcesses, inKeys, inIdentity, inOutbox, inCommands, inJobs, inReview];
  const { fresh } = overview;
  const found = [
    ...inAnswers({ health, overview }),
    ...inDependencies(health.fresh ?? {}),
    ...(fresh ? checks.flatMap((check) => [...check(fresh)]) : []),
  ];
  return found.sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
}

/**
 * @param {string} topic
 * @param {Problem[]} problems
 */
export function toneOf(topic, problems) {
  return problems.find((each) => each.topic === topic)?.tone ?? "calm";
}

/**
 * @param {string} topic
 * @param {"warn" | "bad"} tone
 * @param {string | null} runbook
 * @param {string} title
 * @param {string} detail
 * @param {import("./actions.js").Action} [action]
 */
function problem(topic, tone, runbook, title, detail, action) {
  return { topic, tone, runbook, title, detail, action };
}

/**
 * @param {Api<"Overview">} overview
 * @param {Api<"Backlog">} backlog
 */
function oldest(overview, backlog) {
  const waited = span(age(overview, backlog.oldestAt));
  return say(`The oldest has waited ${waited}.`, `Наибольшее ожидание: ${waited}.`);
}

/** @param {Known} known */
function* inAnswers({ health, overview }) {
  if (health.isStale && overview.isStale) {
    const title = say("The service does not answer", "Сервис не отвечает");
    const detail = say("Check web, and your connection.", "Проверьте web и своё соединение.");
    yield problem("page", "bad", "ProfileServiceSilent", title, detail);
  } else if (health.isStale) {
    const title = say("The dependencies' state is unknown", "Состояние зависимостей неизвестно");
    const detail = say("/health/ready does not answer.", "/health/ready не отвечает.");
    yield problem("page", "warn", null, title, detail);
  } else if (overview.isStale && health.value?.postgres !== "unavailable") {
    const title = say("The service's state cannot be read", "Состояние сервиса не прочитать");
    const detail = overview.error?.message ?? say("The answer is late.", "Ответ задерживается.");
    yield problem("page", "warn", null, title, detail);
  }
}

/** @param {Checks} checks */
function* inDependencies(checks) {
  for (const [topic, { name, tone, effect }] of Object.entries(DEPENDENCIES)) {
    if (checks[topic] !== "unavailable") continue;
    const title = say(`${name()} is down`, `${name()}: нет доступа`);
    yield problem(topic, tone, "ProfileDependencyDown", title, effect());
  }
  if (checks.ledger === "unavailable" && checks.postgres === "ok") {
    const title = say(
      "The database has not caught up with the ledger",
      "База не сверена с журналом",
    );
    yield problem("ledger", "bad", "ProfileRecovering", title, DEPENDENCIES.keys.effect());
  }
}

/** @param {Api<"Overview">} overview */
function* inProcesses({ processes }) {
  for (const [kind, effect] of Object.entries(KINDS)) {
    const all = processes.filter((each) => each.kind === kind);
    const gone = all.filter((each) => each.isGone).length;
    const live = all.length - gone;
    if (!live) {
      const title = say(`No ${kind} process is running`, `Нет ни одного процесса ${kind}`);
      yield problem(kind, "bad", "ProfileProcessMissing", title, effect());
    } else if (gone) {
      const title = say(
        gone === 1 ? `One ${kind} process is gone` : `${gone} ${kind} processes are gone`,
        `Пропало процессов ${kind}: ${gone}`,
      );
      const detail = say(
        `Killed, crashed or hung in the last 15 minutes. Still running: ${live}.`,
        `Принудительная остановка, сбой или зависание за последние 15 минут. Работает: ${live}.`,
      );
      yield problem(kind, "warn", "ProfileProcessSilent", title, detail);
    }
  }
}

/** @param {Api<"Overview">} overview */
function* inKeys({ processes }) {
  const keyless = processes.filter((each) => !each.isGone && each.activeKey === null);
  if (!keyless.length) return;
  const kinds = [...new Set(keyless.map((each) => each.kind))].join(", ");
  const title = say(`No usable keys in ${kinds}`, `Нет рабочих ключей: ${kinds}`);
  yield problem("keyless", "bad", "ProfileCryptoErrors", title, DEPENDENCIES.keys.effect());
}

/** @param {Api<"Overview">} overview */
function* inIdentity({ backlogs, identityLag }) {
  if (identityLag?.seconds === null) {
    const title = say("Identity's events cannot be read", "События identity не читаются");
    yield problem("lag", "bad", "ProfileIdentityStopped", title, KINDS.identity());
  }
  if (backlogs.identityGaps.count) {
    const title = say("Identity's events expired unread", "События identity удалены до прочтения");
    const detail = say(
      "Blocks may be missing. Have identity publish its users again.",
      "Блокировки могли пропасть. Попросите identity заново опубликовать пользователей.",
    );
    yield problem("letters", "bad", "ProfileIdentityEventsLost", title, detail);
  }
  const count = backlogs.deadLetters.count - backlogs.identityGaps.count;
  if (count) {
    const title = say(
      `${counted(count, "dead letter")} from identity`,
      `Не применено событий identity: ${number(count)}`,
    );
    const detail = say(
      "A profile may be missing or out of date. Remove the cause, then replay.",
      "Профиль может отсутствовать или устареть. Устраните причину и повторите.",
    );
    yield problem("letters", "warn", "ProfileDeadLetters", title, detail, replay());
  }
  if (identityLag?.seconds && identityLag.seconds > LATE_SECONDS) {
    const lag = span(identityLag.seconds);
    const title = say(`Identity's events are ${lag} late`, `События identity отстают на ${lag}`);
    const detail = say("New profiles and blocks wait.", "Новые профили и блокировки ждут.");
    yield problem("lag", "warn", "ProfileIdentityLag", title, detail);
  }
}

/** @param {Api<"Overview">} overview */
function* inOutbox(overview) {
  const { heldEvents, outbox } = overview.backlogs;
  if (heldEvents.count) {
    const title = say(
      `Kafka refused ${counted(heldEvents.count, "event")}`,
      `Kafka отклонила событий: ${number(heldEvents.count)}`,
    );
    const detail = say(
      "Later events of the same key are held back too.",
      "Следующие события с тем же ключом тоже задержаны.",
    );
    yield problem("outbox", "warn", "ProfileOutboxStuck", title, detail, retryHeld());
  } else if (age(overview, outbox.oldestAt) > LATE_SECONDS) {
    const title = say(
      `${counted(outbox.count, "event")} stuck in the outbox`,
      `Застряло событий в outbox: ${number(outbox.count)}`,
    );
    yield problem("outbox", "warn", "ProfileOutboxStuck", title, oldest(overview, outbox));
  }
}

/** @param {Api<"Overview">} overview */
function* inCommands(overview) {
  const { parked } = overview.backlogs;
  if (age(overview, parked.oldestAt) > LATE_SECONDS) {
    const title = say(
      `${counted(parked.count, "parked command")} not run`,
      `Не выполнено отложенных команд: ${number(parked.count)}`,
    );
    yield problem("parked", "bad", "ProfileCommandsParked", title, oldest(overview, parked));
  }
  for (const { name, minutes } of overview.actors) {
    const recent = minutes.filter((minute) => age(overview, minute.at) < RECENT_SECONDS);
    const failures = recent.reduce((sum, minute) => sum + minute.failures, 0);
    if (!failures || overview.jobs.some((job) => job.name === name)) continue;
    const title = say(
      `${name}: ${counted(failures, "failure")} in 5 minutes`,
      `${name}: сбоев за 5 минут: ${number(failures)}`,
    );
    const detail = say("The logs have each error.", "Каждая ошибка есть в журнале.");
    yield problem(`actor ${name}`, "warn", "ProfileServerErrors", title, detail);
  }
}

/** @param {Api<"Overview">} overview */
function* inJobs(overview) {
  for (const { name, isRunning, succeeded, nextRunAt } of overview.jobs) {
    const late = age(overview, nextRunAt);
    if (isRunning) continue;
    if (late > LATE_SECONDS) {
      const title = say(
        `The job ${name} is ${span(late)} late`,
        `Задание ${name} опаздывает на ${span(late)}`,
      );
      const detail = say("It needs a clock, a worker and Redis.", "Нужны clock, worker и Redis.");
      yield problem(`job ${name}`, "warn", "ProfileJobOverdue", title, detail);
    } else if (succeeded === false) {
      const title = say(`The job ${name} failed`, `Сбой задания ${name}`);
      const detail = say("The worker's log says why.", "Причина указана в журнале worker.");
      yield problem(`job ${name}`, "warn", "ProfileJobFailing", title, detail, runJob(name));
    }
  }
}

/** @param {Api<"Overview">} overview */
function* inReview(overview) {
  const { kycOverdue } = overview.backlogs;
  if (!kycOverdue.count) return;
  const title = say(
    `${counted(kycOverdue.count, "KYC request")} waiting over 48 hours`,
    `Заявок KYC ждёт дольше 48 часов: ${number(kycOverdue.count)}`,
  );
  yield problem("kyc", "warn", "ProfileReviewOverdue", title, oldest(overview, kycOverdue));
}
