// The reviewer's round: take a request, decide it, and on to the next.

import { ApiError } from "../shell/api.js";
import { el, fill } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { button, interruption, notice, toast } from "../shell/widgets.js";
import { Dossier } from "./dossier.js";
import { shortId } from "./labels.js";
import { Queue, REQUESTS } from "./queue.js";

// One failure may be a damaged request. A second looks like an outage: claiming more is no use.
const MAX_FAILURES = 2;
const FAILED = Symbol("failed");

const DONE = {
  approve: words("Approved", "Одобрена"),
  reject: words("Rejected", "Отклонена"),
  release: words("Back in the queue", "Возвращена в очередь"),
};
const TAKEN = words("Another reviewer has taken it.", "Её взял другой проверяющий.");
const CLOSED = words(
  "The applicant withdrew it, or it was closed elsewhere.",
  "Заявитель отозвал её, или она закрыта в другом месте.",
);
const DECIDED = words("It has been decided already.", "По ней уже принято решение.");
const WHY_GONE = {
  Submitted: words("It is back in the queue.", "Она вернулась в очередь."),
  InReview: TAKEN,
  Approved: DECIDED,
  Rejected: DECIDED,
  Revoked: words("The applicant withdrew it.", "Заявитель отозвал её."),
  Outdated: words("The applicant's data has changed.", "Данные заявителя изменились."),
};
const OWN = words("Nobody reviews their own request.", "Свою заявку проверять нельзя.");
const LOST = words("This request is no longer yours", "Заявка больше не у вас");
const STORED = words("Stored. Waiting for the service to do it…", "Принято. Ждём выполнения…");
const RESTS = {
  empty: [
    words("The queue is empty", "Очередь пуста"),
    words("New requests appear here by themselves.", "Новые заявки появятся здесь сами."),
  ],
  ready: [
    words("Ready when you are", "Можно начинать"),
    words(
      "Your own claims come first, then the oldest.",
      "Сначала ваши заявки, затем самые давние.",
    ),
  ],
  stuck: [
    words("Some of your claims did not open", "Не все ваши заявки открылись"),
    words(
      "Try again, or release them in the list to go on to others.",
      "Повторите попытку или верните их в очередь кнопкой в списке, чтобы перейти к другим.",
    ),
  ],
};

/** Why a refusal means that the request is out of reach, or undefined if it does not. */
function whyGone(error) {
  return {
    PROFILE_VERIFICATION_INVALID_STATE: WHY_GONE[error.problem?.requestStatus] ?? CLOSED,
    PROFILE_REVIEW_NOT_ASSIGNED: words("It is no longer your claim.", "Она больше не за вами."),
    PROFILE_ERASED: words("The applicant's data was erased.", "Данные заявителя удалены."),
    PROFILE_RECORD_NOT_FOUND: CLOSED,
  }[error.code];
}

export class Desk {
  dossier = null;
  isBusy = false;
  #session;
  #area = el("div.area");
  #whyLost = el("p");
  #loss = interruption(LOST, this.#whyLost);
  #shownRest;

  constructor(session) {
    this.#session = session;
    this.queue = new Queue(session, {
      onChoose: (request) => this.#choose(request),
      onRelease: (request) => this.#work(() => this.#releaseUnopened(request)),
    });
    this.view = el("div.desk", {}, this.queue.view, this.#area, this.#loss);
    // Enter on a focused button could open a dialog that the next request then takes away.
    const holdBack = (event) => this.isBusy && event.stopPropagation();
    this.#area.addEventListener("click", holdBack, { capture: true });
  }

  async start() {
    await this.queue.load();
    this.#rest();
  }

  /** Reload the lists, and notice if the open request has left my claims. */
  async watch() {
    if (this.isBusy) return;
    const open = this.dossier;
    if (!(await this.queue.load()) || this.isBusy || open !== this.dossier) return;
    if (open && !this.queue.holds(open.request)) {
      const isTaken = this.queue.others.some((each) => each.id === open.request.id);
      this.#lose(isTaken ? TAKEN : CLOSED);
    } else if (!open && this.#shownRest !== this.#dueRest) {
      this.#rest();
    }
  }

  next() {
    if (!this.dossier) return this.#work(() => this.#openNext());
    toast(
      words("Decide or release this request first.", "Сначала примите решение или верните заявку."),
    );
  }

  get #candidates() {
    return [...this.queue.mine, ...this.queue.free];
  }

  get #dueRest() {
    if (this.queue.mine.some((each) => this.queue.unopened.has(each.id))) return RESTS.stuck;
    return this.#candidates.length ? RESTS.ready : RESTS.empty;
  }

  #choose(request) {
    if (request.id === this.dossier?.request.id) return;
    this.#work(async () => {
      const why = await this.#open(request);
      if (why && why !== FAILED) toast([shortId(request), ": ", why]);
    });
  }

  async #openNext() {
    await this.queue.load();
    let failures = 0;
    // Colleagues go for the oldest too, so a refusal only means "try the one after it".
    for (const request of this.#candidates) {
      if (failures >= MAX_FAILURES && !this.queue.holds(request)) break;
      const why = await this.#open(request);
      if (!why) return;
      if (why === FAILED) failures++;
      if (why === OWN) toast([shortId(request), ": ", why]);
    }
    await this.queue.load();
    this.#rest();
  }

  /** Resolves with the reason if the request cannot be had, or with FAILED after an error. */
  async #open(request) {
    const reload = () => this.#session.api.get(`${REQUESTS}/${request.id}/snapshot`);
    try {
      if (!this.queue.holds(request)) await this.#send(request, "take");
      const dossier = new Dossier(await reload(), {
        move: (name, body) => this.#work(() => this.#move(dossier, name, body)),
        onError: (error) => dossier === this.dossier && this.#fail(error),
        reload,
      });
      this.queue.unopened.delete(request.id);
      this.#show(dossier.view, dossier);
    } catch (error) {
      const why = error.code === "PROFILE_FORBIDDEN" ? OWN : whyGone(error);
      if (why) return why;
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      this.queue.unopened.add(request.id);
      this.#session.report(error, shortId(request));
      return FAILED;
    }
  }

  async #releaseUnopened(request) {
    await this.#send(request, "release");
    toast([DONE.release, ": ", shortId(request)], "good");
  }

  async #move({ request }, name, body) {
    try {
      await this.#send(request, name, body);
    } catch (error) {
      return this.#fail(error);
    }
    toast([DONE[name], ": ", shortId(request)], "good");
    try {
      if (name !== "release") await this.#openNext();
    } finally {
      if (this.dossier?.request === request) this.#rest();
    }
  }

  #send(request, name, body) {
    return this.#session.api.post(`${REQUESTS}/${request.id}/${name}`, body, () => toast(STORED));
  }

  /** One thing at a time: a second click or key does nothing until the first is done. */
  async #work(task) {
    if (this.isBusy) return;
    this.#setBusy(true);
    try {
      await task();
    } catch (error) {
      this.#session.report(error);
    } finally {
      this.#setBusy(false);
    }
    await this.#session.refresh(() => this.watch());
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    this.view.setAttribute("aria-busy", isBusy);
  }

  #fail(error) {
    const why = whyGone(error);
    if (why) this.#lose(why);
    else this.#session.report(error);
  }

  /** The modal catches the rest of a comment, whose letters would otherwise be shortcuts. */
  #lose(why) {
    this.#rest();
    fill(this.#whyLost, why);
    this.#loss.showModal();
  }

  #rest() {
    const rest = (this.#shownRest = this.#dueRest);
    this.#show(notice(...rest, rest !== RESTS.empty && this.#nextButton()));
  }

  #nextButton() {
    const label = words("Next request", "Следующая заявка");
    return button(label, { kind: "primary", key: "N", onclick: () => this.next() });
  }

  #show(view, dossier = null) {
    this.dossier = dossier;
    this.queue.markOpen(dossier?.request);
    fill(this.#area, view);
    // What the poll changes must not take the focus from where the reviewer has put it.
    if (this.isBusy || document.activeElement === document.body) view.querySelector("h2").focus();
  }
}
