// What the page knows: the last answers of the readiness probe and of the overview.

import { expected } from "../shell/api.js";

/** @import { ApiError, Client } from "../shell/api.js" */
/**
 * @typedef {Record<string, string>} Checks Each dependency's state.
 * @typedef {{health: Source<Checks>, overview: Source<Api<"Overview">>}} Known
 */

export const OPS = "/api/v1/admin/profile/ops";
const STALE_SECONDS = 7;

/**
 * One address, asked once at a time, so that calls never pile up on a hung server.
 * @template T
 */
class Source {
  /** @type {T | null} */
  value = null;
  /** @type {ApiError | null} */
  error = null;
  #read;
  #readAt = Date.now();
  /** @type {Promise<void> | null} */
  #reading = null;

  /** @param {() => Promise<T>} read */
  constructor(read) {
    this.#read = read;
  }

  get age() {
    return (Date.now() - this.#readAt) / 1000;
  }

  get isStale() {
    return Boolean(this.error) || this.age > STALE_SECONDS;
  }

  /** The value, unless it may be out of date. */
  get fresh() {
    return this.isStale ? null : this.value;
  }

  load() {
    this.#reading ??= this.#load().finally(() => {
      this.#reading = null;
    });
    return this.#reading;
  }

  async #load() {
    try {
      this.value = await this.#read();
      this.error = null;
      this.#readAt = Date.now();
    } catch (error) {
      expected(error);
      if ([401, 403].includes(error.status)) throw error;
      this.error = error;
    }
  }
}

/**
 * @param {Client} api
 * @returns {Known}
 */
export function sources(api) {
  /** @param {ApiError} error The probe's 503 is an answer too: it names what is down. */
  const checks = (error) => error.problem?.checks ?? Promise.reject(error);
  return {
    health: new Source(() => api.get("/health/ready").then((body) => body.checks, checks)),
    overview: new Source(() => api.get(`${OPS}/overview`)),
  };
}
