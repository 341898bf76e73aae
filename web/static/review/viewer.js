// A request's scans, one at a time. Each is loaded when first shown, and then kept as it was left.

import { now } from "../shell/api.js";
import { el, fill } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { button, notice } from "../shell/widgets.js";
import { titleOf } from "./labels.js";
import { Picture } from "./picture.js";

export const ZOOM_STEP = 1.4;

const LINK_MARGIN_MS = 20_000;
const DOWNLOAD = words("Download", "Скачать");
const UNSURE = words(
  "This page cannot tell whether the PDF loaded.",
  "Страница не может проверить, загрузился ли PDF.",
);

// A frame gets no `:focus`; the only sign that it has the keyboard is that the window lost it.
function markFocusedFrame() {
  for (const frame of document.querySelectorAll(".pane iframe")) {
    frame.parentNode.classList.toggle("has-keyboard", frame === document.activeElement);
  }
}
for (const event of ["blur", "focus"]) addEventListener(event, () => setTimeout(markFocusedFrame));

export class Viewer {
  #scans;
  #current;
  #reload;
  #onError;
  #caption = el("small.caption", { "aria-live": "polite" });
  #tools;

  /** `reload` resolves with the snapshot again, for its new links. */
  constructor({ documents }, { reload, onError }) {
    this.#reload = reload;
    this.#onError = onError;
    this.#scans = documents.flatMap((paper) =>
      paper.scans.map((file, index) => this.#entry(paper, file, index)),
    );
    const tool = (label, name, key, onclick) =>
      button(label, { kind: "quiet", "aria-label": name, title: name, key, onclick });
    this.#tools = [
      tool("−", words("Zoom out", "Уменьшить"), null, () => this.picture?.zoom(1 / ZOOM_STEP)),
      tool("+", words("Zoom in", "Увеличить"), null, () => this.picture?.zoom(ZOOM_STEP)),
      tool(words("Fit", "Вписать"), null, "0", () => this.picture?.zoom(0)),
      tool(words("Turn", "Повернуть"), null, "T", () => this.picture?.turn()),
    ];
    this.view = el(
      "section.viewer",
      { "aria-label": words("Scans", "Сканы") },
      el(
        "div.tabs",
        {},
        this.#scans.map((scan) => scan.tab),
      ),
      this.#scans.map((scan) => scan.pane),
      el("div.bar", {}, this.#caption, this.#tools),
    );
    if (this.#scans.length) this.#show(this.#scans[0]);
  }

  get picture() {
    return this.#current?.picture;
  }

  get unseenCount() {
    return this.#scans.filter((scan) => !scan.isSeen).length;
  }

  step(by) {
    const scan = this.#scans.at((this.#scans.indexOf(this.#current) + by) % this.#scans.length);
    if (scan) this.#show(scan);
  }

  showFirstOf(paper) {
    const scan = this.#scans.find((each) => each.paper === paper);
    if (scan && this.#current.paper !== paper) this.#show(scan);
  }

  focus() {
    this.#current?.pane.querySelector(".picture, iframe, button")?.focus();
  }

  #entry(paper, file, index) {
    const label = () => titleOf(paper)() + (paper.scans.length > 1 ? ` · ${index + 1}` : "");
    const scan = { paper, file, label, pane: el("div.pane", { hidden: true }) };
    scan.tab = el("button.tab", { onclick: () => this.#show(scan) }, el("span", {}, label));
    return scan;
  }

  #show(scan) {
    this.#current = scan;
    for (const each of this.#scans) {
      each.pane.hidden = each !== scan;
      each.tab.setAttribute("aria-current", each === scan);
    }
    scan.tab.scrollIntoView({ block: "nearest", inline: "nearest" });
    fill(this.#caption, scan.file.fileName);
    this.#offerTools();
    if (!scan.pane.hasChildNodes()) this.#load(scan);
  }

  #offerTools() {
    for (const tool of this.#tools) tool.hidden = !this.picture;
  }

  async #load(scan, { isRetry = false } = {}) {
    fill(scan.pane, el("p.notice", {}, words("Loading…", "Загрузка…")));
    const isPdf = scan.file.contentType === "application/pdf";
    try {
      // The storage may have refused a link that our clock holds good.
      if (isRetry) await this.#renewLinks();
      fill(scan.pane, await (isPdf ? this.#pdf(scan) : this.#image(scan)));
    } catch (error) {
      fill(scan.pane, this.#failure(scan));
      this.#onError(error);
    }
    this.#offerTools();
  }

  async #pdf(scan) {
    if (navigator.pdfViewerEnabled === false) return this.#unshowable(scan, "PDF");
    const src = `${await this.#link(scan)}#navpanes=0&view=FitH`;
    const trapped = words(
      "The PDF has the keyboard. Click outside it, or Shift+Tab out, to use the shortcuts.",
      "Клавиатура у PDF. Чтобы вернуть клавиши, щёлкните вне его или выйдите по Shift+Tab.",
    );
    const frame = el("iframe", { src, title: scan.label, onload: () => this.#judge(scan, frame) });
    return [frame, el("p.callout.info.trapped", {}, trapped)];
  }

  // A frame fires `load` for an error page too. One from another origin cannot be looked into,
  // and the policy forbids fetching from there, so only the reviewer can tell.
  #judge(scan, frame) {
    const type = frame.contentDocument?.contentType;
    if (type === "application/pdf") this.#markSeen(scan);
    else if (type) fill(scan.pane, this.#failure(scan));
    else if (!scan.pane.querySelector(".unsure")) {
      const actions = [!scan.isSeen && this.#seenButton(scan), this.#retryButton(scan)];
      frame.before(el("div.unsure", {}, el("p", {}, UNSURE), actions));
    }
  }

  async #image(scan) {
    const image = el("img", { alt: scan.label, draggable: "false" });
    const loads = (url) =>
      new Promise((resolve) => {
        image.onload = image.onerror = (event) => resolve(event.type === "load");
        image.src = url;
      });
    if (!(await loads(await this.#link(scan)))) {
      if (scan.file.contentType === "image/heic") return this.#unshowable(scan, "HEIC");
      // The storage's clock may end a link sooner than ours.
      await this.#renewLinks();
      if (!(await loads(scan.file.url))) return this.#failure(scan);
    }
    this.#markSeen(scan);
    scan.picture = new Picture(image, scan.label);
    return scan.picture.view;
  }

  #unshowable(scan, format) {
    return notice(
      words(`This browser cannot show ${format}`, `Браузер не показывает ${format}`),
      words("Delete the file once you have seen it.", "Удалите файл после просмотра."),
      this.#downloadButton(scan, "primary"),
    );
  }

  #failure(scan) {
    return notice(
      words("The scan did not load", "Скан не загрузился"),
      words(
        "The storage is down, or the file is damaged.",
        "Хранилище недоступно или файл повреждён.",
      ),
      this.#retryButton(scan, "primary"),
      this.#downloadButton(scan),
    );
  }

  #retryButton(scan, kind) {
    const onclick = () => this.#load(scan, { isRetry: true });
    return button(words("Try again", "Повторить"), { kind, onclick });
  }

  #downloadButton(scan, kind) {
    const node = button(DOWNLOAD, { kind, onclick: () => this.#download(scan, node) });
    return node;
  }

  #seenButton(scan) {
    const onclick = () => {
      this.#markSeen(scan);
      node.remove();
    };
    const node = button(words("I have seen it", "Скан просмотрен"), { "data-seen": "", onclick });
    return node;
  }

  async #download(scan, pressed) {
    try {
      const href = await this.#link(scan);
      el("a", { href, download: "", target: "_blank", rel: "noreferrer" }).click();
      // The page never learns whether a download worked.
      const isAsked = scan.isSeen || scan.pane.querySelector("[data-seen]");
      if (!isAsked) pressed.after(this.#seenButton(scan));
    } catch (error) {
      this.#onError(error);
    }
  }

  #markSeen(scan) {
    scan.isSeen = true;
    scan.tab.classList.add("seen");
  }

  // Never on a timer: each reading is audited, and would keep an abandoned claim alive.
  async #link(scan) {
    if (Date.parse(scan.file.expiresAt) - now() < LINK_MARGIN_MS) await this.#renewLinks();
    return scan.file.url;
  }

  async #renewLinks() {
    const files = (await this.#reload()).documents.flatMap((paper) => paper.scans);
    for (const scan of this.#scans) {
      scan.file = files.find((file) => file.fileId === scan.file.fileId);
    }
  }
}
