// One open request: its fields beside its scans, and the ways to end it.

import { fullName, say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { ask, button, toast } from "../shell/widgets.js";
import { approval, Rejection } from "./decisions.js";
import { Fields } from "./fields.js";
import { shortId } from "./labels.js";
import { waitingTime } from "./queue.js";
import { Viewer } from "./viewer.js";

export class Dossier {
  #snapshot;
  #move;
  #fields;
  #rejection = new Rejection();

  /**
   * @param {Api<"ReviewSnapshot">} snapshot
   * @param {{move: (name: import("./desk.js").Move, body?: object) => void}
   *   & import("./viewer.js").Supply} desk
   */
  constructor(snapshot, { move, ...supply }) {
    this.#snapshot = snapshot;
    this.#move = move;
    this.request = snapshot.request;
    this.viewer = new Viewer(snapshot, supply);
    this.#fields = new Fields(snapshot, (paper) => this.viewer.showFirstOf(paper));
  }

  async approve() {
    const stillTicked = say(
      "Some fields are ticked as faulty. Untick them, or reject.",
      "Есть поля, отмеченные как ошибочные. Снимите отметки или отклоните заявку.",
    );
    if (this.#fields.ticked.length) return toast(stillTicked);
    if (await ask(() => approval(this.#snapshot, this.viewer.unseenCount))) this.#move("approve");
  }

  async reject() {
    const faults = this.#fields.ticked;
    const isSure = await ask(() => this.#rejection.question(faults, this.#snapshot.documents));
    if (isSure) this.#move("reject", this.#rejection.body(faults));
  }

  release() {
    this.#move("release");
  }

  view() {
    const { request, person } = this.#snapshot;
    return html`<div class="dossier">
      <div class="facts">
        <header>
          <h2 tabindex="-1" translate="no">${fullName(person)}</h2>
          <small>
            <span class="mono" title=${request.id}>${shortId(request)}</span>
            · ${say("waiting", "ожидает")} ${waitingTime(request)}
          </small>
        </header>
        ${this.#fields.view()}
        <footer class="actions">
          ${button(say("Approve", "Одобрить"), () => this.approve(), { kind: "good", key: "A" })}
          ${button(say("Reject", "Отклонить"), () => this.reject(), { key: "R" })}
          ${button(say("Release", "Вернуть"), () => this.release(), { kind: "quiet", key: "U" })}
        </footer>
      </div>
      ${this.viewer.view()}
    </div>`;
  }
}
