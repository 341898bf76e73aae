// The page's buttons, and what pressing them does.

import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { ask, button, toast } from "../shell/widgets.js";
import { openManual, openRunbook } from "./manual.js";
import { number } from "./text.js";
import { OPS, PAGE, totals } from "./watch.js";

/** @import { Action, Question } from "./actions.js" */
/** @import { Known, List, Overview } from "./watch.js" */

export class Controls {
  #session;
  #known;
  #running = new Set();

  /**
   * @param {import("../shell/session.js").Session} session
   * @param {Known} known
   */
  constructor(session, known) {
    this.#session = session;
    this.#known = known;
  }

  /**
   * A double click acts once, and so does a second press before the answer.
   * @param {Action} action
   * @param {string} [kind]
   */
  offer(action, kind = action.question && "loses") {
    return button(action.label, (click) => click.detail > 1 || this.#run(action), { kind });
  }

  /** @param {string} alert */
  runbook(alert) {
    return button(say("Runbook", "Инструкция"), () => openRunbook(this.#session, alert));
  }

  /**
   * @param {string} label
   * @param {string} page
   */
  manual(label, page) {
    return button(label, () => openManual(this.#session, page));
  }

  /**
   * @param {Overview} overview
   * @param {List} list
   */
  pager(overview, list) {
    const [skip, total] = [overview.skipped[list], totals(overview)[list]];
    if (total <= PAGE) return null;
    // Not `disabled`, which would take the focus from the button that reached the end.
    /** @type {(label: string, to: number) => Shown} */
    const step = (label, to) => {
      const isThere = to >= 0 && to < total;
      const turn = () => isThere && this.#session.refresh(() => this.#known.turn(list, to));
      return html`<button type="button" aria-disabled=${!isThere} @click=${turn}>${label}</button>`;
    };
    const range = `${number(skip + 1)}–${number(Math.min(skip + PAGE, total))}`;
    return html`<div class="pager">
      <span aria-live="polite">${range} ${say("of", "из")} ${number(total)}</span>
      ${step(say("Previous", "Назад"), skip - PAGE)}${step(say("Next", "Дальше"), skip + PAGE)}
    </div>`;
  }

  /** @param {Action} action */
  async #run({ path, body, told, question }) {
    const name = JSON.stringify([path, body]);
    if (this.#running.has(name)) return;
    this.#running.add(name);
    const send = async () => {
      const { count } = await this.#session.api.write("POST", `${OPS}/${path}`, { body });
      toast(told(count), count ? "good" : "info");
    };
    try {
      await (question ? ask(() => ({ ...worded(question), send })) : send());
    } catch (error) {
      this.#session.report(error);
    }
    this.#running.delete(name);
    this.#session.refresh(this.#known.reload);
  }
}

/** @param {Question} question */
function worded({ title, loss, subject, yes }) {
  const body = html`${subject && html`<p class="mono">${subject}</p>`}
    ${loss.map((text) => html`<p class="callout warn">${text}</p>`)}
    <small>${say("This is audited under your id.", "Действие попадёт в аудит под вашим id.")}</small>`;
  const no = say("Keep", "Оставить");
  return { title, body, no, submit: button(yes, "submit", { kind: "bad" }) };
}
