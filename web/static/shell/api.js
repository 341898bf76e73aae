// The API client. It resolves with the body of a success and throws `ApiError` for the rest.

import { language, words } from "./language.js";
import { token } from "./stored.js";

const ATTEMPTS = 3;
const ANSWER_MS = 40_000;
const NO_ANSWER = words("The service does not answer.", "Сервис не отвечает.");

let clockOffset = 0;

/** The server's time in milliseconds, so that a wrong clock here ages nothing. */
export const now = () => Date.now() + clockOffset;

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(status, problem) {
    const causes = (problem?.errors ?? []).map((each) => each.message);
    super([problem?.title ?? NO_ANSWER(), ...causes].join(" "));
    this.status = status;
    this.problem = problem ?? {};
    this.code = this.problem.code;
  }

  get isPassing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export class Api {
  /** Every call ends when `signal` aborts. */
  constructor(signal) {
    this.signal = signal;
  }

  async get(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = given.length ? `?${new URLSearchParams(given)}` : "";
    return (await this.#send("GET", path + search)).body;
  }

  /** Run a command to its outcome. `onAccepted` is told when it is stored but not yet done. */
  async post(path, body, onAccepted) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const send = () => this.#send("POST", path, body, { "Idempotency-Key": key });
    const answer = await this.#persist(send, ATTEMPTS);
    if (answer.status !== 202) return answer.body;
    onAccepted?.();
    return this.#outcome(answer.headers.get("Location"));
  }

  async #outcome(path) {
    for (let wait = 200; ; wait = Math.min(2 * wait, 3000)) {
      await pause(wait);
      const command = await this.#persist(() => this.get(path), Infinity);
      if (command.status === "Pending") continue;
      if (command.httpStatus >= 400) throw new ApiError(command.httpStatus, command.body);
      return command.body;
    }
  }

  async #persist(call, attempts) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await call();
      } catch (error) {
        if (!error.isPassing || attempt >= attempts) throw error;
        await pause(Math.min(500 * attempt, 5000));
      }
    }
  }

  async #send(method, path, json, extraHeaders) {
    const headers = { "Accept-Language": language(), ...extraHeaders };
    if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
    if (json) headers["Content-Type"] = "application/json";
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(ANSWER_MS)]);
    const options = { method, headers, signal, body: JSON.stringify(json), redirect: "manual" };
    const response = await fetch(path, options).catch(() => null);
    const body = await response?.json().catch(() => null);
    this.signal.throwIfAborted();
    // The API never redirects; a proxy does, to its own sign-in.
    if (response?.type === "opaqueredirect") throw new ApiError(401);
    if (!response || (response.ok && !body)) throw new ApiError(0);
    const serverTime = Date.parse(response.headers.get("Date"));
    if (serverTime) clockOffset = serverTime - Date.now();
    if (!response.ok) throw new ApiError(response.status, body);
    return { status: response.status, headers: response.headers, body };
  }
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
