// The reviewer's round: take a request, decide it, and on to the next.

import { expected } from "../shell/api.js";
import { labels, loadLabels } from "../shell/labels.js";
import { say } from "../shell/language.js";
import { find, html, keyed, redraw } from "../shell/view.js";
import { ask, button, notice, toast } from "../shell/widgets.js";
import { Dossier } from "./dossier.js";
import { shortId } from "./labels.js";
import { Queue, REQUESTS } from "./queue.js";
import { closed, isOwn, taken, whyGone, whyRefused } from "./refusals.js";

/** @import { Request } from "./queue.js" */
/** @typedef {"approve" | "reject" | "release"} Move */

// One failure may be a damaged request. A second looks like an outage: claiming more is no use.
const MAX_FAILURES = 2;

const DONE = {
  approve: () => labels.requestStatus.Approved,
  reject: () => labels.requestStatus.Rejected,
  release: () => say("Back in the queue", "Возвращена в очередь"),
};

export class Desk {
  /** @type {Dossier | null} */
  dossier = null;
  isBusy = false;
  #session;
  #queue;
  // Enter on a focused button could open a dialog about a request that is about to leave.
  #holdBack = {
    capture: true,
    handleEvent: (/** @type {Event} */ event) => this.isBusy && event.stopPropagation(),
  };

  /** @param {import("../shell/session.js").Session} session */
  constructor(session) {
    this.#session = session;
    this.#queue = new Queue(session, {
      choose: (request) => this.#choose(request),
      release: (request) => this.#work(() => this.#make(request, "release")),
    });
  }

  view() {
    const { dossier } = this;
    // Keyed, so that no scroll position, fold or focus passes to the next applicant.
    return html`<div class="desk" aria-busy=${this.isBusy}>
      ${this.#queue.view(dossier?.request)}
      <div class="area" @click=${this.#holdBack}>
        ${keyed(dossier, dossier?.view() ?? this.#restView())}
      </div>
    </div>`;
  }

  load() {
    return Promise.all([loadLabels(this.#session.api), this.#queue.load()]);
  }

  /** Reload the lists, and notice if the open request has left my claims. */
  async watch() {
    if (this.isBusy) return loadLabels(this.#session.api);
    const [open, wasEmpty] = [this.dossier, this.#queue.isEmpty];
    const [, isLatest] = await this.load();
    if (!isLatest || this.isBusy || open !== this.dossier) return;
    if (open && !this.#queue.holds(open.request)) {
      const isTaken = this.#queue.others.some((each) => each.id === open.request.id);
      this.#lose(isTaken ? taken() : closed());
    } else if (!open && wasEmpty !== this.#queue.isEmpty) {
      this.#show(null);
    }
  }

  next() {
    if (!this.dossier) return this.#work(() => this.#openNext());
    toast(
      say("Decide or release this request first.", "Сначала примите решение или верните заявку."),
    );
  }

  /** @param {Request} request */
  #choose(request) {
    if (request.id === this.dossier?.request.id) return;
    this.#work(async () => {
      const error = await this.#open(request);
      const why = error && whyRefused(error);
      if (why) toast(`${shortId(request)}: ${why}`);
    });
  }

  async #openNext() {
    await this.#queue.load();
    let failures = 0;
    // Colleagues go for the oldest too, so a refusal only means "try the one after it".
    for (const request of this.#queue.candidates) {
      if (failures >= MAX_FAILURES && !this.#queue.holds(request)) break;
      const error = await this.#open(request);
      if (!error) return;
      if (!whyRefused(error)) failures++;
      if (isOwn(error)) toast(`${shortId(request)}: ${whyRefused(error)}`);
    }
    await this.#queue.load();
    this.#show(null);
  }

  /**
   * Resolves with the error if it does not open. Any but a refusal has been reported.
   * @param {Request} request
   */
  async #open(request) {
    const reload = () => this.#session.api.get(`${REQUESTS}/${request.id}/snapshot`);
    try {
      if (!this.#queue.holds(request)) await this.#send(request, "take");
      /** @type {Dossier} */
      const dossier = new Dossier(await reload(), {
        move: (name, body) => this.#work(() => this.#end(request, name, body)),
        onError: (error) => dossier === this.dossier && this.#fail(error),
        reload,
      });
      this.#queue.unopened.delete(request.id);
      this.#show(dossier);
    } catch (error) {
      expected(error);
      if (error.status === 401) throw error;
      if (!whyRefused(error)) {
        this.#queue.unopened.add(request.id);
        this.#session.report(error, shortId(request));
      }
      return error;
    }
  }

  /**
   * @param {Request} request The open one.
   * @param {Move} move
   * @param {object} [body]
   */
  async #end(request, move, body) {
    try {
      await this.#make(request, move, body);
    } catch (error) {
      return this.#fail(error);
    }
    const ended = this.dossier;
    try {
      if (move !== "release") await this.#openNext();
    } finally {
      if (this.dossier === ended) this.#show(null);
    }
  }

  /**
   * @param {Request} request
   * @param {Move} move
   * @param {object} [body]
   */
  async #make(request, move, body) {
    await this.#send(request, move, body);
    toast(`${DONE[move]()}: ${shortId(request)}`, "good");
  }

  /**
   * @param {Request} request
   * @param {Move | "take"} command
   * @param {object} [body]
   */
  #send(request, command, body) {
    const onAccepted = () =>
      toast(say("Stored. Waiting for the service to do it…", "Принято. Ждём выполнения…"));
    const path = `${REQUESTS}/${request.id}/${command}`;
    return this.#session.api.write("POST", path, { body, onAccepted });
  }

  /**
   * One thing at a time: a second click or key does nothing until the first is done.
   * @param {() => Promise<unknown>} task
   */
  async #work(task) {
    if (this.isBusy) return;
    this.isBusy = true;
    redraw();
    try {
      await task();
    } catch (error) {
      this.#session.report(error);
    } finally {
      this.isBusy = false;
      redraw();
    }
    await this.#session.refresh(() => this.watch());
  }

  /** @param {unknown} error */
  #fail(error) {
    if (this.#session.signal.aborted) return;
    expected(error);
    const why = whyGone(error);
    if (why) this.#lose(why);
    else this.#session.report(error);
  }

  /**
   * The modal catches the rest of a comment, whose letters would otherwise be shortcuts.
   * @param {string} why
   */
  #lose(why) {
    this.#show(null);
    const title = say("This request is no longer yours", "Заявка больше не у вас");
    ask(() => ({ title, body: html`<p class="loss">${why}</p>`, interrupts: true }));
  }

  /** @param {Dossier | null} dossier */
  async #show(dossier) {
    const isAskedFor = this.isBusy;
    this.dossier = dossier;
    await redraw();
    dossier?.viewer.start();
    // What the poll changes must not take the focus from where the reviewer has put it.
    if (isAskedFor || document.activeElement === document.body) find(".area h2")?.focus();
  }

  #restView() {
    const { isEmpty, mine, unopened } = this.#queue;
    if (isEmpty) {
      return notice(
        say("The queue is empty", "Очередь пуста"),
        say("New requests appear here by themselves.", "Новые заявки появятся здесь сами."),
      );
    }
    const label = say("Next request", "Следующая заявка");
    const next = button(label, () => this.next(), { kind: "primary", key: "N" });
    if (mine.some((each) => unopened.has(each.id))) {
      return notice(
        say("Some of your claims did not open", "Не все ваши заявки открылись"),
        say(
          "Try again, or release them in the list to go on to others.",
          "Повторите попытку или верните их в очередь кнопкой в списке, чтобы перейти к другим.",
        ),
        next,
      );
    }
    return notice(
      say("Ready when you are", "Можно начинать"),
      say(
        "Your own claims come first, then the oldest.",
        "Сначала ваши заявки, затем самые давние.",
      ),
      next,
    );
  }
}
