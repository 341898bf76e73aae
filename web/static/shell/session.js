// One sign-in. When it ends, so do its calls, timers and shortcuts, and its data leaves the page.

import { Client, expected } from "./api.js";
import { languages, say } from "./language.js";
import { html, redraw } from "./view.js";
import { toast } from "./widgets.js";

export class Session {
  #ending = new AbortController();
  signal = this.#ending.signal;
  /** @type {import("./api.js").ApiError | null} Why the last refresh failed. */
  outage = null;
  /** @type {import("./api.js").ApiError | null} Why it ended, if not by the user's wish. */
  refusal = null;
  /** Staff quote a trace's id to operators. */
  showsTraces = true;
  #onRefused;

  /**
   * @param {(error: import("./api.js").ApiError) => void} onRefused
   * @param {() => Promise<unknown>} [renew]
   */
  constructor(onRefused, renew) {
    this.#onRefused = onRefused;
    this.api = new Client(this.signal, renew);
  }

  end() {
    this.#ending.abort();
  }

  /** @param {import("./api.js").ApiError} error */
  lockOut(error) {
    this.end();
    this.refusal = error;
    this.#onRefused(error);
  }

  /**
   * Tell the user of a failed action.
   * @param {unknown} error
   * @param {string} [subject] What it failed on.
   */
  report(error, subject) {
    if (this.signal.aborted) return;
    expected(error);
    if (error.status === 401) return this.lockOut(error);
    const trace = this.showsTraces && error.status >= 500 && error.problem.traceId;
    const text = subject ? `${subject}: ${error.message}` : error.message;
    toast([text, trace ? html`<small>traceId ${trace}</small>` : null], "bad");
  }

  /**
   * Run `load`, and draw. An outage shows as a strip above the work, which stays as it is.
   * @param {() => Promise<unknown>} load
   */
  async refresh(load) {
    try {
      await load();
      this.outage = null;
    } catch (error) {
      if (this.signal.aborted) return;
      expected(error);
      if ([401, 403, 410].includes(error.status)) return this.lockOut(error);
      this.outage = error;
    }
    await redraw();
  }

  /**
   * Refresh at intervals while the tab is in view, when it or the network comes back, and in a new
   * language.
   * @param {() => Promise<unknown>} load
   * @param {number} milliseconds
   */
  poll(load, milliseconds) {
    const tick = () => document.hidden || this.refresh(load);
    const timer = setInterval(tick, milliseconds);
    const { signal } = this;
    signal.addEventListener("abort", () => clearInterval(timer));
    document.addEventListener("visibilitychange", tick, { signal });
    addEventListener("online", tick, { signal });
    languages.addEventListener("change", tick, { signal });
  }

  outageView() {
    const stale = say("What you see may be out of date.", "Данные могли устареть.");
    const text = this.outage && !this.refusal ? `${this.outage.message} ${stale}` : "";
    return html`<div class="outage ${text && "shown"}" role="alert">${text}</div>`;
  }
}
