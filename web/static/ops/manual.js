// The manual in a dialog: one section at a time, with a way back along the links followed.

import { expected } from "../shell/api.js";
import { say } from "../shell/language.js";
import { find, focus, html, keyed, redraw } from "../shell/view.js";
import { ask, button } from "../shell/widgets.js";
import { prose, sectionOf } from "./manual-text.js";

/** @import { Session } from "../shell/session.js" */
/** @typedef {{page: string, anchor: string, scrolled: number, failure?: string}} Place */

const ALERTS = "runbooks/alerts";
const RETRY_MS = 5000;

/** @type {Map<string, Api<"ManualNode">[]>} */
const pages = new Map();

const href = new URL("manual.css", import.meta.url).href;
document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));

/**
 * Fetch the alerts' runbooks now, so that they open when the service no longer answers.
 * @param {Session} session
 */
export async function preloadRunbooks(session) {
  try {
    await load(session, ALERTS);
  } catch (error) {
    if (session.signal.aborted) return;
    expected(error);
    if (error.isPassing) setTimeout(() => preloadRunbooks(session), RETRY_MS);
  }
}

/**
 * @param {Session} session
 * @param {string} alertName
 */
export function openRunbook(session, alertName) {
  return openManual(session, ALERTS, alertName.toLowerCase());
}

/**
 * Resolves when the dialog is closed.
 * @param {Session} session
 * @param {string} page Its path under docs, without ".md".
 * @param {string} [anchor] Without it, the whole page is shown.
 */
export async function openManual(session, page, anchor = "") {
  const reader = new Reader(session, { page, anchor, scrolled: 0 });
  const closed = ask(() => ({
    title: say("Manual", "Руководство (на английском)"),
    body: reader.view(),
  }));
  reader.show();
  await closed;
}

/**
 * @param {Session} session
 * @param {string} page
 */
async function load(session, page) {
  if (pages.has(page)) return;
  /** @type {Api<"ManualPage">} */
  const { nodes } = await session.api.get("/api/v1/admin/profile/ops/manual", { page });
  pages.set(page, nodes);
}

class Reader {
  /** @type {Place[]} */
  #earlier = [];
  #session;
  #place;

  /**
   * @param {Session} session
   * @param {Place} place
   */
  constructor(session, place) {
    this.#session = session;
    this.#place = place;
  }

  /** The text takes the focus, so that the arrow keys scroll it. */
  show = async () => {
    const place = this.#place;
    place.failure = undefined;
    await focus(".manual");
    find(".manual")?.scrollTo(0, place.scrolled);
    try {
      await load(this.#session, place.page);
    } catch (error) {
      if (this.#session.signal.aborted) return;
      expected(error);
      if (error.status === 401) return this.#session.lockOut(error);
      place.failure = error.message;
    }
    redraw();
  };

  /** @type {import("./manual-text.js").Follow} */
  #follow = (page, anchor) => {
    this.#earlier.push({ ...this.#place, scrolled: find(".manual")?.scrollTop ?? 0 });
    this.#place = { page, anchor, scrolled: 0 };
    this.show();
  };

  #back = () => {
    this.#place = this.#earlier.pop() ?? this.#place;
    this.show();
  };

  view() {
    const { page, anchor } = this.#place;
    const path = `docs/${page}.md`;
    const whole = () => this.#follow(page, "");
    return html`<div class="manual-bar">
        ${this.#earlier.length ? button(say("Back", "Назад"), this.#back) : null}
        <small class="mono">${path}</small>
        ${anchor ? button(say("Whole page", "Вся страница"), whole, { kind: "quiet" }) : null}
      </div>
      <article class="manual" tabindex="0" aria-label=${path}>
        ${keyed(this.#place, this.#text())}
      </article>`;
  }

  #text() {
    const { page, anchor, failure } = this.#place;
    const nodes = pages.get(page);
    if (nodes) return html`<div lang="en">${prose(sectionOf(nodes, anchor), this.#follow)}</div>`;
    if (!failure) return html`<p role="status">${say("Loading…", "Загружаем…")}</p>`;
    return html`<p class="callout bad" role="alert">${failure}</p>
      ${button(say("Try again", "Повторить"), this.show)}`;
  }
}
