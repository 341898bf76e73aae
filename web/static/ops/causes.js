// The codes of errors, in words. The code is always shown too, since the logs have only that.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";

/** @type {Record<string, [en: string, ru: string]>} */
const WORDS = {
  PROFILE_DATABASE_UNAVAILABLE: [
    "PostgreSQL is away, or too slow",
    "PostgreSQL недоступен или не успевает",
  ],
  PROFILE_CRYPTO_UNAVAILABLE: ["The keys cannot be used", "Ключи недоступны"],
  PROFILE_STORAGE_UNAVAILABLE: [
    "Storage is away, or refuses",
    "Хранилище недоступно или отказывает",
  ],
  PROFILE_HANDBOOK_UNAVAILABLE: ["The handbook is away", "Справочник недоступен"],
  PROFILE_IDENTITY_UNAVAILABLE: ["Identity's keys cannot be read", "Ключи identity не прочитать"],
  PROFILE_KAFKA_UNAVAILABLE: ["Kafka is away, or refuses", "Kafka недоступна или отказывает"],
  PROFILE_RECOVERING: ["The database has yet to catch up", "База ещё не сверена с журналом"],
  PROFILE_OVERLOADED: ["The service is overloaded", "Сервис перегружен"],
  PROFILE_RECORD_UNREADABLE: ["A record cannot be decrypted", "Запись не расшифровывается"],
  PROFILE_INTERNAL_ERROR: ["Our code crashed", "Сбой в нашем коде"],
  PROFILE_COMMAND_CANCELLED: ["An operator cancelled it", "Отменена оператором"],
  NoAttemptEnded: ["Its process died or hung each time", "Процесс каждый раз падал или зависал"],

  "SQLSTATE 55P03": ["A lock was held too long", "Блокировку держали слишком долго"],
  "SQLSTATE 57014": ["A statement took too long", "Запрос шёл слишком долго"],
  "SQLSTATE 40P01": ["Two transactions deadlocked", "Взаимная блокировка транзакций"],
  "SQLSTATE 53100": ["PostgreSQL's disk is full", "Диск PostgreSQL заполнен"],
  "SQLSTATE 25006": ["PostgreSQL is read-only", "PostgreSQL доступен только для чтения"],
  OperationalError: ["The connection to PostgreSQL failed", "Сбой соединения с PostgreSQL"],

  NotJson: ["The event is not JSON", "Событие не в формате JSON"],
  NotAnObject: ["The event or its payload is not an object", "Событие или его Payload — не объект"],
  NoType: ["The event has no type", "У события нет типа"],
  BadFields: ["A field is missing or invalid", "Поле отсутствует или неверно"],
  AccountStuck: ["Something keeps the account locked", "Аккаунт чем-то заблокирован"],
  Expired: ["Events expired before they were read", "События удалены до прочтения"],

  MSG_SIZE_TOO_LARGE: ["The event is too large for the topic", "Событие велико для топика"],
  TOPIC_AUTHORIZATION_FAILED: ["We may not write to the topic", "Нет права писать в топик"],
  CLUSTER_AUTHORIZATION_FAILED: ["We may not write to the cluster", "Нет права писать в кластер"],
  NOT_ENOUGH_REPLICAS: ["Too few replicas are in sync", "Мало синхронных реплик"],
  INVALID_RECORD: ["The broker finds the event invalid", "Брокер считает событие неверным"],
  POLICY_VIOLATION: ["The broker's policy forbids it", "Запрещено политикой брокера"],

  UnsupportedType: ["unsupported type", "неподходящий тип"],
  PasswordProtected: ["under a password", "под паролем"],
  Damaged: ["damaged", "повреждён"],
  TooManyPages: ["too many pages", "много страниц"],
  TooManyPixels: ["too many pixels", "много пикселей"],
  TooCostly: ["out of memory or time", "не хватило памяти или времени"],
};

/** @param {string} code */
export const isMissingTopic = (code) => code.includes("UNKNOWN_TOPIC");

/** @param {string} code */
export function inWords(code) {
  if (Object.hasOwn(WORDS, code)) return say(...WORDS[code]);
  if (isMissingTopic(code)) return say("The topic does not exist", "Топика не существует");
  if (code.endsWith("TooLong")) return say("A field is too long", "Слишком длинное поле");
  if (code.startsWith("SQLSTATE")) return say("PostgreSQL refused", "PostgreSQL отказал");
  if (/^(?!PROFILE_)[A-Z_]+$/.test(code)) return say("Kafka refused", "Kafka отказала");
  return say("An unexpected error", "Непредвиденная ошибка");
}

/** @param {string} code */
export const cause = (code) => html`${inWords(code)} <small class="mono">${code}</small>`;
