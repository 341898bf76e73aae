// What there is to look at in a document's scans: a sheet for each page.

import { titleOf } from "../shell/labels.js";
import { say } from "../shell/language.js";
import { html } from "../shell/view.js";
import { button, notice } from "../shell/widgets.js";

/**
 * What a snapshot says of a sheet. Only a file from before scans were drawn has no `page`.
 * @typedef {object} Source
 * @property {string} key
 * @property {import("./labels.js").Paper} paper
 * @property {Api<"LinkedScan">} file
 * @property {Api<"PageView"> | undefined} page
 * @property {number} number
 * @property {boolean} isAlone In its document.
 */

const BROWSERS_SHOW = ["image/jpeg", "image/png", "image/webp"];

/**
 * @param {import("./labels.js").Paper} paper
 * @returns {Source[]}
 */
export function sourcesOf(paper) {
  const pages = paper.scans.flatMap((file) =>
    (file.pages.length ? file.pages : [undefined]).map((page, index) => {
      return { key: page ? `${file.fileId}/${index}` : file.fileId, file, page };
    }),
  );
  const isAlone = pages.length === 1;
  return pages.map((each, index) => ({ ...each, paper, number: index + 1, isAlone }));
}

export class Sheet {
  /** @type {"new" | "loading" | "done" | "failed"} */
  state = "new";
  /** @type {import("./picture.js").Picture | null} */
  picture = null;
  isSeen = false;
  /** @type {string | undefined} The thumbnail's link once it has loaded: a newer would reload it. */
  keptThumbnail;

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
  }

  get label() {
    const { paper, number, isAlone } = this.source;
    return isAlone ? titleOf(paper) : `${titleOf(paper)} · ${number}`;
  }

  get url() {
    const { page, file } = this.source;
    if (page) return page.url;
    return !file.problem && BROWSERS_SHOW.includes(file.contentType) ? file.url : null;
  }

  /** A browser shows half a picture without complaint, so a file that is not drawn never counts. */
  get countsAsSeen() {
    return Boolean(this.picture && this.source.page);
  }

  /** @param {() => void} retry */
  view(retry) {
    const { problem } = this.source.file;
    if (this.picture) return this.picture.view(this.label);
    if (this.state === "new") return null;
    if (this.state === "loading")
      return html`<p class="notice">${say("Loading…", "Загрузка…")}</p>`;
    if (problem) return unshowable(problem);
    const again = button(say("Try again", "Повторить"), retry, { kind: "primary" });
    if (this.state === "failed") {
      return notice(
        say("The page did not load", "Страница не загрузилась"),
        say(
          "The storage is down, or the file is damaged.",
          "Хранилище недоступно или файл повреждён.",
        ),
        again,
      );
    }
    return notice(
      say("The pages are being prepared", "Страницы готовятся"),
      say("Try again in a minute.", "Повторите через минуту."),
      again,
    );
  }
}

/** @param {string} problem */
function unshowable(problem) {
  const known = {
    PasswordProtected: say("It needs a password.", "Он защищён паролем."),
    TooManyPages: say("It has too many pages.", "В нём слишком много страниц."),
    TooLarge: say("It is too large.", "Он слишком велик."),
  }[problem];
  const why = known ?? say("It is damaged.", "Он повреждён.");
  const advice = say(
    "Unless the other pages are enough, reject the request and ask for another scan.",
    "Если других страниц недостаточно, отклоните заявку и попросите другой скан.",
  );
  return notice(say("This file cannot be shown", "Этот файл нельзя показать"), `${why} ${advice}`);
}
