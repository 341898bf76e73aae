// The lists at the side: my claims, claims left idle, and the requests that wait.

import { now } from "../shell/api.js";
import { el, fill } from "../shell/dom.js";
import { duration, words } from "../shell/language.js";
import { button } from "../shell/widgets.js";
import { RELEASE, shortId } from "./labels.js";

export const REQUESTS = "/api/v1/admin/profile/verification-requests";

const OVERDUE_MS = 48 * 3600_000;
const PAGE = 50;
const UNOPENED = words("did not open", "не открылась");

const waited = (request) => now() - Date.parse(request.submittedAt);

export const waitingTime = (request) => () => duration(waited(request));

export function overdueBadge(request) {
  return waited(request) > OVERDUE_MS && el("span.badge.bad", {}, words("over 48 h", "более 48 ч"));
}

export class Queue {
  view = el("nav.queue", { "aria-label": words("Requests", "Заявки") });
  mine = [];
  others = [];
  waiting = [];
  /** The ids of the requests whose last opening in this tab failed. */
  unopened = new Set();
  #session;
  #onChoose;
  #onRelease;
  #openId;
  #pages = 1;
  #hasMore = false;
  #loads = 0;

  constructor(session, { onChoose, onRelease }) {
    this.#session = session;
    this.#onChoose = onChoose;
    this.#onRelease = onRelease;
  }

  get rows() {
    return this.view.querySelectorAll("button");
  }

  /** Colleagues' claims that anyone may take over. */
  get idle() {
    return this.others.filter((each) => Date.parse(each.claimEndsAt) <= now());
  }

  /** All that can be claimed, oldest first, but last what did not open. */
  get free() {
    const submitted = (request) => Date.parse(request.submittedAt);
    const failed = (request) => Number(this.unopened.has(request.id));
    const byTurn = (a, b) => failed(a) - failed(b) || submitted(a) - submitted(b);
    return [...this.idle, ...this.waiting].sort(byTurn);
  }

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
    this.#draw();
    return true;
  }

  markOpen(request) {
    this.#openId = request?.id;
    this.#draw();
  }

  async #list(filter, pages = Infinity) {
    const items = [];
    let cursor;
    do {
      const page = await this.#session.api.get(REQUESTS, { ...filter, limit: PAGE, cursor });
      items.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor && --pages);
    return { items, hasMore: Boolean(cursor) };
  }

  #draw() {
    const focused = this.view.querySelector(":focus")?.dataset.id;
    const { idle } = this;
    const more = () => {
      this.#pages++;
      this.#session.refresh(() => this.load());
    };
    fill(
      this.view,
      this.mine.length > 0 && this.#group(words("My claims", "У меня в работе"), this.mine),
      idle.length > 0 && this.#group(words("Idle: take over", "Простаивают: забрать"), idle),
      this.#group(words("Waiting", "Ожидают"), this.waiting, this.#hasMore ? "+" : ""),
      this.#hasMore &&
        button(words("Show more", "Показать ещё"), { onclick: more, "data-id": "more" }),
    );
    if (focused) [...this.rows].find((row) => row.dataset.id === focused)?.focus();
  }

  #group(title, requests, suffix = "") {
    return el(
      "section",
      { "aria-label": title },
      el("h2", {}, title, " ", el("span.badge", {}, requests.length, suffix)),
      el(
        "ul",
        {},
        requests.map((request) => el("li", {}, this.#row(request), this.#release(request))),
      ),
    );
  }

  #row(request) {
    const count = request.documentsCount;
    return el(
      "button.request",
      {
        "data-id": request.id,
        "aria-current": request.id === this.#openId,
        onclick: () => this.#onChoose(request),
      },
      el("span.waited", {}, waitingTime(request), " ", overdueBadge(request)),
      el(
        "small",
        {},
        el("span.mono", {}, shortId(request)),
        words(` · ${count} ${count === 1 ? "document" : "documents"}`, ` · документов: ${count}`),
      ),
      this.unopened.has(request.id) && el("span.badge.warn", {}, UNOPENED),
    );
  }

  /** A claim that does not open has no other place to be released from. */
  #release(request) {
    if (!this.unopened.has(request.id) || !this.holds(request)) return null;
    return button([RELEASE, " ", el("span.mono", {}, shortId(request))], {
      "data-id": `release ${request.id}`,
      onclick: () => this.#onRelease(request),
    });
  }
}
