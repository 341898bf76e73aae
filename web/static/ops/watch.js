// What the page knows: the last verdict, and the last overview with one page of each list.

import { expected } from "../shell/api.js";
import { redraw } from "../shell/view.js";

/** @import { ApiError, Client } from "../shell/api.js" */
/** @typedef {"skipLetters" | "skipHeld" | "skipParked" | "skipFailed"} List */
/** @typedef {Api<"Overview"> & {skipped: Record<List, number>}} Overview */

export const OPS = "/api/v1/admin/profile/ops";
export const PAGE = 50;
const PATIENCE_MS = 7000;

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
  #askedAt = 0;
  /** @type {Promise<void> | null} */
  #reading = null;

  /** @param {() => Promise<T>} read */
  constructor(read) {
    this.#read = read;
  }

  get age() {
    return (Date.now() - this.#readAt) / 1000;
  }

  /** It is also so in a tab that comes back into view, which is nobody's fault. */
  get isStale() {
    return Boolean(this.error) || Date.now() - this.#readAt > PATIENCE_MS;
  }

  get isFailing() {
    return Boolean(this.error || (this.#reading && Date.now() - this.#askedAt > PATIENCE_MS));
  }

  load() {
    this.#reading ??= this.#load().finally(() => {
      this.#reading = null;
      redraw();
    });
    return this.#reading;
  }

  /** A reading that is under way may have begun before the change. */
  async reload() {
    await this.#reading;
    return this.load();
  }

  async #load() {
    this.#askedAt = Date.now();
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

export class Known {
  #api;
  /** @type {Record<List, number>} */
  #skips = { skipLetters: 0, skipHeld: 0, skipParked: 0, skipFailed: 0 };
  /** @type {Source<Api<"Verdict">>} */
  verdict = new Source(() => this.#api.get(`${OPS}/verdict`));
  overview = new Source(() => this.#readOverview());

  /** @param {Client} api */
  constructor(api) {
    this.#api = api;
  }

  load = () => Promise.all([this.verdict.load(), this.overview.load()]);
  reload = () => Promise.all([this.verdict.reload(), this.overview.reload()]);

  /**
   * @param {List} list
   * @param {number} skip
   */
  turn(list, skip) {
    this.#skips[list] = skip;
    return this.overview.reload();
  }

  /** @returns {Promise<Overview>} */
  async #readOverview() {
    const skipped = { ...this.#skips };
    const overview = await this.#api.get(`${OPS}/overview`, skipped);
    const emptied = Object.entries(totals(overview)).filter(
      ([list, total]) => skipped[/** @type {List} */ (list)] >= Math.max(1, total),
    );
    if (!emptied.length) return { ...overview, skipped };
    for (const [list, total] of emptied) this.#skips[/** @type {List} */ (list)] = lastPage(total);
    return this.#readOverview();
  }
}

/** @param {number} total */
const lastPage = (total) => Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE;

/** @type {(overview: Api<"Overview">) => Record<List, number>} */
export const totals = ({ backlogs }) => ({
  skipLetters: backlogs.deadLetters.count,
  skipHeld: backlogs.heldEvents.count,
  skipParked: backlogs.parked.count + backlogs.scansDrawing.count,
  skipFailed: backlogs.failedCommands.count,
});
