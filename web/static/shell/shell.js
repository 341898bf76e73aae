// The frame around a console: header, sign-in, outages and keyboard help.

import { Api, ApiError } from "./api.js";
import { el, fill, refreshText } from "./dom.js";
import { gate, takeLinkedToken } from "./gate.js";
import { listen } from "./keys.js";
import { language, switchLanguage, words } from "./language.js";
import { preference, token } from "./stored.js";
import { button, toast, toasts } from "./widgets.js";

const RETRY_MS = 5000;

const theme = preference("theme");
const main = el("main");
const outage = el("div.outage", { role: "alert" });
const sessionTools = el("span.tools");

let definition;
let current;

/**
 * Run a console. `open(session)` loads what it needs first and resolves with {view, shortcuts}.
 * If it throws, the page shows the sign-in form or the reason. It runs again after each sign-in.
 */
export function startConsole({ title, permission, open }) {
  definition = { permission, open };
  takeLinkedToken();
  addEventListener("hashchange", () => takeLinkedToken() && restart());
  document.documentElement.lang = language();
  if (theme.get()) document.documentElement.dataset.theme = theme.get();
  fill(document.querySelector("title"), title, " · pin-profile");
  fill(document.body, header(title), outage, main, toasts);
  restart();
}

/** One sign-in. When it ends, so do its calls, timers and shortcuts, and its data leaves the page. */
class Session {
  #ending = new AbortController();
  signal = this.#ending.signal;
  api = new Api(this.signal);

  end() {
    this.#ending.abort();
  }

  /** Tell the user of a failed action. `subject` names what it failed on. */
  report(error, subject) {
    if (this.signal.aborted) return;
    if (error.status === 401) return this.lockOut(error);
    if (!(error instanceof ApiError)) throw error;
    const trace = error.status >= 500 && error.problem.traceId;
    const text = subject ? `${subject}: ${error.message}` : error.message;
    toast([text, trace && el("small", {}, `traceId ${trace}`)], "bad");
  }

  /** Run `load`. An outage shows as a strip above the work, which stays as it is. */
  async refresh(load) {
    try {
      await load();
      fill(outage);
    } catch (error) {
      if (this.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      if ([401, 403].includes(error.status)) return this.lockOut(error);
      const stale = words("What you see may be out of date.", "Данные могли устареть.");
      fill(outage, error.message, " ", stale);
    }
    refreshText();
  }

  /** Refresh at intervals while the tab is in view, and whenever it comes back into view. */
  poll(load, milliseconds) {
    const tick = () => document.hidden || this.refresh(load);
    const timer = setInterval(tick, milliseconds);
    this.signal.addEventListener("abort", () => clearInterval(timer));
    document.addEventListener("visibilitychange", tick, { signal: this.signal });
  }

  lockOut(error) {
    this.end();
    const wasSignedIn = Boolean(token.get());
    if (error.status === 401) token.set(null);
    show(gate(error, { permission: definition.permission, wasSignedIn, retry: restart }));
    main.querySelector("input")?.focus();
    if (error.isPassing) setTimeout(() => current === this && restart(), RETRY_MS);
  }
}

async function restart() {
  current?.end();
  const session = (current = new Session());
  try {
    const { view, shortcuts } = await definition.open(session);
    const help = listen(shortcuts, session.signal);
    const onclick = () => help.showModal();
    show([view, help], button(words("Keys", "Клавиши"), { kind: "quiet", key: "?", onclick }));
  } catch (error) {
    if (session.signal.aborted) return;
    if (!(error instanceof ApiError)) throw error;
    session.lockOut(error);
  }
}

function show(view, ...tools) {
  const leave = button(words("Sign out", "Выйти"), { kind: "quiet", onclick: signOut });
  fill(sessionTools, tools, token.get() && leave);
  fill(outage);
  fill(main, view);
}

function signOut() {
  token.set(null);
  show(null);
  restart();
}

function switchTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  theme.set((theme.get() ?? usual) === "dark" ? "light" : "dark");
  document.documentElement.dataset.theme = theme.get();
}

function header(title) {
  const other = { kind: "quiet", lang: words("ru", "en"), onclick: switchLanguage };
  return el(
    "header.top",
    {},
    el("img", { src: "/static/shell/icon.svg", alt: "", width: 22, height: 22 }),
    el("h1", {}, title),
    el("span.product", {}, "pin-profile"),
    button(words("Русский", "English"), other),
    button(words("Theme", "Тема"), { kind: "quiet", onclick: switchTheme }),
    sessionTools,
  );
}
