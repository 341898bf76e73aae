// The lists at the side: my claims, claims left idle, and the requests that wait.

import { now } from "../shell/api.js";
import { duration, say } from "../shell/language.js";
import { html, nothing, repeat } from "../shell/view.js";
import { button } from "../shell/widgets.js";
import { shortId } from "./labels.js";

/** @typedef {Api<"ReviewView">} Request */

export const REQUESTS = "/api/v1/admin/profile/verification-requests";

const OVERDUE_MS = 48 * 3600_000;
const PAGE = 50;

/** @param {Request} request */
const submitted = (request) => Date.parse(request.submittedAt ?? request.createdAt);

/** @param {Request} request */
export function waitingTime(request) {
  const waited = now() - submitted(request);
  const overdue = html`<span class="badge bad">${say("over 48 h", "более 48 ч")}</span>`;
  return html`${duration(waited)} ${waited > OVERDUE_MS ? overdue : null}`;
}

export class Queue {
  /** @type {Request[]} */
  mine = [];
  /** @type {Request[]} */
  others = [];
  /** @type {Request[]} */
  waiting = [];
  /** @type {Set<string>} The ids of the requests whose last opening in this tab failed. */
  unopened = new Set();
  #session;
  #actions;
  #pages = 1;
  #hasMore = false;
  #loads = 0;

  /**
   * @param {import("../shell/session.js").Session} session
   * @param {Record<"choose" | "release", (request: Request) => void>} actions
   */
  constructor(session, actions) {
    this.#session = session;
    this.#actions = actions;
  }

  /** Colleagues' claims that anyone may take over. */
  get idle() {
    return this.others.filter(({ claimEndsAt }) => claimEndsAt && Date.parse(claimEndsAt) <= now());
  }

  /** My claims, then all that can be claimed: oldest first, but last what did not open. */
  get candidates() {
    /** @param {Request} request */
    const failed = (request) => Number(this.unopened.has(request.id));
    const free = [...this.idle, ...this.waiting];
    free.sort((a, b) => failed(a) - failed(b) || submitted(a) - submitted(b));
    return [...this.mine, ...free];
  }

  get isEmpty() {
    return this.candidates.length === 0;
  }

  /** @param {Request} request */
  holds(request) {
    return this.mine.some((each) => each.id === request.id);
  }

  /** Resolves with false if a later load has begun, whose answer is the one to keep. */
  async load() {
    const turn = ++this.#loads;
    // Mine first: a claim of mine that ends between two reads must not pass for a colleague's.
    const mine = await this.#list({ assignee: "me" });
    const [claimed, waiting] = await Promise.all([
      this.#list({ status: "InReview" }),
      this.#list({ status: "Submitted" }, this.#pages),
    ]);
    if (turn !== this.#loads) return false;
    this.mine = mine.items;
    this.others = claimed.items.filter((each) => !this.holds(each));
    this.waiting = waiting.items;
    this.#hasMore = waiting.hasMore;
    return true;
  }

  /** @param {Record<string, string>} filter */
  async #list(filter, pages = Infinity) {
    const items = [];
    let cursor;
    do {
      /** @type {{items: Request[], nextCursor: string | null}} */
      const page = await this.#session.api.get(REQUESTS, { ...filter, limit: PAGE, cursor });
      items.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor && --pages);
    return { items, hasMore: Boolean(cursor) };
  }

  #showMore() {
    this.#pages++;
    this.#session.refresh(() => this.load());
  }

  /** @param {Request} [open] */
  view(open) {
    const { mine, idle, waiting } = this;
    /** @type {(title: string, requests: Request[], suffix?: string) => Shown} */
    const group = (title, requests, suffix) => {
      const rows = repeat(
        requests,
        (each) => each.id,
        (each) => this.#row(each, each.id === open?.id),
      );
      return html`<section aria-label=${title}>
        <h2>${title} <span class="badge">${requests.length}${suffix}</span></h2>
        <ul>${rows}</ul>
      </section>`;
    };
    return html`<nav class="queue" aria-label=${say("Requests", "Заявки")}>
      ${mine.length ? group(say("My claims", "У меня в работе"), mine) : null}
      ${idle.length ? group(say("Idle: take over", "Простаивают: забрать"), idle) : null}
      ${group(say("Waiting", "Ожидают"), waiting, this.#hasMore ? "+" : "")}
      ${this.#hasMore ? button(say("Show more", "Показать ещё"), () => this.#showMore()) : null}
    </nav>`;
  }

  /**
   * By its id, a row keeps the focus when it passes to another list.
   * @param {Request} request
   * @param {boolean} isOpen
   */
  #row(request, isOpen) {
    const { choose, release } = this.#actions;
    const count = request.documentsCount;
    const papers = say(`${count} document${count === 1 ? "" : "s"}`, `документов: ${count}`);
    const name = html`<span class="mono">${shortId(request)}</span>`;
    const hasFailed = this.unopened.has(request.id);
    const failure = html`<span class="badge warn">${say("did not open", "не открылась")}</span>`;
    // A claim that does not open has no other place to be released from.
    const wayOut = button(html`${say("Release", "Вернуть")} ${name}`, () => release(request));
    return html`<li>
      <button id="request-${request.id}" class="request" aria-current=${isOpen || nothing}
        @click=${() => choose(request)}>
        <span class="waited">${waitingTime(request)}</span>
        <small>${name} · ${papers}</small>
        ${hasFailed ? failure : null}
      </button>
      ${hasFailed && this.holds(request) ? wayOut : null}
    </li>`;
  }
}
