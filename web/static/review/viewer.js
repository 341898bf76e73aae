// A request's pages, one at a time. Each is loaded when first shown, and then kept as it was left.

import { now } from "../shell/api.js";
import { el, fill } from "../shell/dom.js";
import { words } from "../shell/language.js";
import { button, notice } from "../shell/widgets.js";
import { titleOf } from "./labels.js";
import { Picture } from "./picture.js";
import { NOT_LOADED, sheetsOf } from "./sheets.js";

export const ZOOM_STEP = 1.4;

const LINK_MARGIN_MS = 20_000;

export class Viewer {
  #sheets = [];
  #current;
  #reload;
  #onError;
  #strip = el("div.strip");
  #pane = el("div.pane");
  #caption = el("small.caption", { "aria-live": "polite" });
  #count = el("small.count");
  #tools;
  #isOnScreen = false;

  /** `reload` resolves with the snapshot again, for its new links. */
  constructor(snapshot, { reload, onError }) {
    this.#reload = reload;
    this.#onError = onError;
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
      this.#strip,
      this.#pane,
      el("div.bar", {}, this.#caption, this.#count, this.#tools),
    );
    this.#take(snapshot);
    // In a narrow window the pages are below the fields.
    const onScroll = (entries) => {
      this.#isOnScreen = entries.at(-1).intersectionRatio >= 0.5;
      this.#settle();
    };
    new IntersectionObserver(onScroll, { threshold: 0.5 }).observe(this.#pane);
  }

  get picture() {
    return this.#current?.picture;
  }

  get unseenCount() {
    return this.#sheets.filter((sheet) => !sheet.isSeen).length;
  }

  step(by) {
    const sheet = this.#sheets.at((this.#sheets.indexOf(this.#current) + by) % this.#sheets.length);
    if (sheet) this.#turnTo(sheet);
  }

  showFirstOf(paper) {
    const sheet = this.#sheets.find((each) => each.paper.id === paper.id);
    if (sheet && this.#current.paper.id !== paper.id) this.#show(sheet);
  }

  focus() {
    this.#current?.view.querySelector(".picture, button")?.focus();
  }

  /** A later snapshot has new links, and may have the pages of a file that had none. */
  #take({ documents }) {
    const known = new Map(this.#sheets.map((sheet) => [sheet.key, sheet]));
    const sheets = documents
      .flatMap(sheetsOf)
      .map((fresh) => Object.assign(known.get(fresh.key) ?? this.#furnished(fresh), fresh));
    for (const { thumbnail, thumbnailUrl } of sheets) {
      if (thumbnailUrl && !thumbnail.naturalWidth) thumbnail.src = thumbnailUrl;
    }
    const isSame = sheets.every((sheet) => known.has(sheet.key));
    this.#sheets = sheets;
    if (isSame) return;
    fill(this.#strip, documents.map((paper) => this.#group(paper)));
    fill(this.#pane, sheets.map((sheet) => sheet.view));
    const same = (sheet) => sheet.file.fileId === this.#current?.file.fileId;
    this.#show(sheets.includes(this.#current) ? this.#current : (sheets.find(same) ?? sheets[0]));
  }

  #furnished(fresh) {
    const thumbnail = el("img", { alt: "", fetchpriority: "low" });
    const sheet = { view: el("div.leaf"), thumbnail };
    const onclick = () => this.#turnTo(sheet);
    const mark = el("span", {}, String(fresh.number));
    sheet.tab = el("button.tab", { onclick, "aria-label": fresh.label }, thumbnail, mark);
    return sheet;
  }

  #group(paper) {
    const tabs = this.#sheets.filter((each) => each.paper === paper).map((each) => each.tab);
    const title = el("small", { title: titleOf(paper) }, titleOf(paper));
    return tabs.length > 0 && el("div.group", {}, title, el("div", {}, tabs));
  }

  #turnTo(sheet) {
    this.#show(sheet);
    this.view.scrollIntoView({ block: "nearest" });
  }

  #show(sheet) {
    this.#current = sheet;
    for (const each of this.#sheets) {
      each.view.hidden = each !== sheet;
      each.tab.setAttribute("aria-current", each === sheet);
    }
    sheet.tab.scrollIntoView({ block: "nearest", inline: "nearest" });
    fill(this.#caption, sheet.label, " · ", el("bdi", {}, sheet.file.fileName));
    if (!sheet.view.hasChildNodes()) this.#load(sheet);
    this.#settle();
  }

  /** A page counts as seen once it has loaded and is the one in view. */
  #settle() {
    const sheet = this.#current;
    sheet.isSeen ||= Boolean(sheet.picture) && this.#isOnScreen && !sheet.isUnchecked;
    sheet.tab.classList.toggle("seen", sheet.isSeen);
    for (const tool of this.#tools) tool.hidden = !sheet.picture;
    const [seen, all] = [this.#sheets.length - this.unseenCount, this.#sheets.length];
    fill(this.#count, words(`Seen ${seen} of ${all}`, `Просмотрено ${seen} из ${all}`));
  }

  async #load(sheet, { isRetry = false } = {}) {
    fill(sheet.view, el("p.notice", {}, words("Loading…", "Загрузка…")));
    try {
      const isStale = Date.parse(sheet.file.expiresAt) - now() < LINK_MARGIN_MS;
      if (isRetry || isStale) await this.#renewLinks();
      fill(sheet.view, sheet.url ? await this.#drawn(sheet) : this.#notice(sheet, sheet.whyNot));
    } catch (error) {
      fill(sheet.view, this.#notice(sheet, NOT_LOADED));
      this.#onError(error);
    }
    this.#settle();
  }

  async #drawn(sheet) {
    const image = el("img", { alt: sheet.label, draggable: "false", fetchpriority: "high" });
    const loads = () =>
      new Promise((resolve) => {
        image.onload = image.onerror = (event) => resolve(event.type === "load");
        image.src = sheet.url;
      });
    if (!(await loads())) {
      // The server's clock may end a link sooner than ours.
      await this.#renewLinks();
      if (!(await loads())) return this.#notice(sheet, NOT_LOADED);
    }
    sheet.picture = new Picture(image, sheet.label);
    return sheet.picture.view;
  }

  #notice(sheet, [title, text]) {
    const onclick = () => this.#load(sheet, { isRetry: true });
    const retry = button(words("Try again", "Повторить"), { kind: "primary", onclick });
    return notice(title, text, !sheet.file.problem && retry);
  }

  // Never on a timer: each reading is audited, and would keep an abandoned claim alive.
  async #renewLinks() {
    this.#take(await this.#reload());
  }
}
