// One open request: its fields beside its scans, and the ways to end it.

import { el } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { button, toast } from "../shell/widgets.js";
import { APPROVE, REJECT, approval, rejection } from "./decisions.js";
import { Fields } from "./fields.js";
import { RELEASE, nameOf, shortId } from "./labels.js";
import { overdueBadge, waitingTime } from "./queue.js";
import { Viewer } from "./viewer.js";

const STILL_TICKED = words(
  "Some fields are ticked as faulty. Untick them, or reject.",
  "Есть поля, отмеченные как ошибочные. Снимите отметки или отклоните заявку.",
);

export class Dossier {
  #approval;
  #rejection;

  /** `move(name, body)` sends "approve", "reject" or "release". The rest is for the viewer. */
  constructor(snapshot, { move, reload, onError }) {
    this.request = snapshot.request;
    this.viewer = new Viewer(snapshot, { reload, onError });
    this.fields = new Fields(snapshot, (paper) => this.viewer.showFirstOf(paper));
    this.release = () => move("release");
    this.#approval = approval(snapshot, () => move("approve"));
    this.#rejection = rejection(this.fields, (body) => move("reject", body));
    this.view = el(
      "div.dossier",
      {},
      el("div.facts", {}, this.#heading(snapshot.person), this.fields.view, this.#actions()),
      this.viewer.view,
      this.#approval.view,
      this.#rejection.view,
    );
  }

  approve() {
    if (this.fields.ticked.length) toast(STILL_TICKED);
    else this.#approval.open(this.viewer.unseenCount);
  }

  reject() {
    this.#rejection.open();
  }

  #heading(person) {
    const { request } = this;
    return el(
      "header",
      {},
      el("h2", { tabindex: -1, translate: "no" }, nameOf(person)),
      el(
        "small",
        {},
        el("span.mono", { title: request.id }, shortId(request)),
        words(" · waiting ", " · ожидает "),
        waitingTime(request),
        " ",
        overdueBadge(request),
      ),
    );
  }

  #actions() {
    return el(
      "footer.actions",
      {},
      button(APPROVE, { kind: "good", key: "A", onclick: () => this.approve() }),
      button(REJECT, { key: "R", onclick: () => this.reject() }),
      button(RELEASE, { kind: "quiet", key: "U", onclick: this.release }),
    );
  }
}
