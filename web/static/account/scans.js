// A document's scans: adding them, their previews, and one of them at full size.

import { expected, now } from "../shell/api.js";
import { say } from "../shell/language.js";
import { html, nothing, redraw, repeat } from "../shell/view.js";
import { button } from "../shell/widgets.js";
import { act } from "./action.js";
import { isUnderReview } from "./costs.js";
import { icon } from "./icons.js";
import { actions, aside, card, confirm, counted, gone, screen } from "./parts.js";
import { go, place } from "./places.js";
import { account, isActive, pathOf } from "./store.js";
import { Upload, uploads } from "./uploads.js";

/**
 * @typedef {import("./store.js").Person} Person
 * @typedef {import("./store.js").Paper} Paper
 */

const FILES = "image/*,application/pdf,.heic,.heif,.tif,.tiff,.pdf";
const RENEW_MS = 60_000;
const RETRY_MS = 20_000;

/** @type {Map<string, {link?: Api<"LinkView">, failure?: string, goodUntil: number}>} By path. */
export const links = new Map();

/**
 * @param {Person} person
 * @param {Paper} paper
 * @param {boolean} mayChange
 */
export function scansCard(person, paper, mayChange) {
  const coming = [...uploads].filter((each) => each.place.id === paper.id);
  if (!mayChange && !paper.scans.length && !coming.length) return null;
  const advice = say(
    "Photograph each page in good light, with all four corners in view. A picture or a PDF, up to 20 MB.",
    "Снимите каждую страницу при хорошем свете, чтобы были видны все углы. Фото или PDF, до 20 МБ.",
  );
  /** @param {{target: HTMLInputElement}} event */
  const take = ({ target }) => {
    for (const file of target.files ?? []) new Upload(person, paper, file).start();
    target.value = "";
  };
  const pickers = actions(
    html`<label class="button primary camera">${icon("camera")}${say("Take a photo", "Сфотографировать")}
      <input type="file" accept="image/*" capture="environment" @change=${take}></label>`,
    html`<label class="button">${icon("upload")}${say("Choose files", "Выбрать файлы")}
      <input type="file" accept=${FILES} multiple @change=${take}></label>`,
  );
  const previews = repeat(
    paper.scans,
    (scan) => scan.fileId,
    (scan) => preview(person, paper, scan),
  );
  return card(
    say("Scans", "Сканы"),
    paper.scans.length ? html`<ul class="previews">${previews}</ul>` : null,
    coming.map(progress),
    mayChange ? [aside(advice), pickers] : null,
  );
}

export function scanScreen() {
  const [person, paper] = [account.person(place.personId), account.paper(place.id)];
  const scan = paper?.scans.find((each) => each.fileId === place.fileId);
  if (!person || !paper || !scan) return gone();
  const path = `${pathOf(person, paper)}/scans/${scan.fileId}`;
  const { link, failure } = linkTo(path);
  const pages = link?.pages.map(
    (
      { url, width, height },
      at,
    ) => html`<img class="page" src=${url} width=${width} height=${height}
      loading="lazy" alt="${say("Page", "Страница")} ${at + 1}">`,
  );
  const unseen = say(
    "This file cannot be shown. You can download it.",
    "Предпросмотр недоступен, но файл можно скачать.",
  );
  const mayChange = isActive(person) && isActive(paper) && !isUnderReview(paper);
  return screen(scan.fileName, [
    failure ? html`<p class="callout bad">${failure}</p>` : null,
    pages?.length === 0 ? aside(unseen) : pages,
    actions(
      link && html`<a class="button" href=${link.url} download>${say("Download", "Скачать")}</a>`,
      mayChange
        ? button(say("Remove the scan", "Удалить скан"), () => remove(path, scan.fileName), {
            kind: "risky",
          })
        : null,
    ),
  ]);
}

/**
 * @param {Person} person
 * @param {Paper} paper
 * @param {Api<"ScanView">} scan
 */
function preview(person, paper, { fileId, fileName }) {
  const pages = linkTo(`${pathOf(person, paper)}/scans/${fileId}`).link?.pages ?? [];
  const open = () => go({ screen: "scan", personId: person.id, id: paper.id, fileId });
  return html`<li><button type="button" @click=${open}>
    <span class="picture">${pages.length ? html`<img src=${pages[0].thumbnailUrl} alt="">` : icon("template")}</span>
    <span class="name" translate="no">${fileName}</span>
    ${pages.length > 1 ? html`<small>${counted(pages.length, ["page", "pages"], ["страница", "страницы", "страниц"])}</small>` : null}
  </button></li>`;
}

/** @param {Upload} upload */
function progress(upload) {
  const { file, failure, canRepeat } = upload;
  const isSent = upload.progress >= 1;
  const state = isSent
    ? say("Checking the file…", "Проверяем файл…")
    : say("Sending…", "Загружаем…");
  const drop = failure ? say("Dismiss", "Убрать") : say("Stop", "Остановить");
  return html`<div class="upload">
    <span translate="no">${file.name}</span>
    ${
      failure
        ? html`<p class="error" role="alert">${failure}</p>`
        : html`<progress aria-label=${state} value=${isSent ? nothing : upload.progress}></progress>
          <small role="status">${state}</small>`
    }
    <div class="actions">
      ${failure && canRepeat ? button(say("Try again", "Повторить"), () => upload.start()) : null}
      ${failure || !isSent ? button(drop, () => upload.drop(), { kind: "quiet" }) : null}
    </div>
  </div>`;
}

/**
 * @param {string} path
 * @param {string} name
 */
function remove(path, name) {
  const title = say("Remove this scan?", "Удалить этот скан?");
  const costs = [name, say("It cannot be brought back.", "Вернуть его будет нельзя.")];
  return act({
    ask: () => confirm(title, costs, say("Remove", "Удалить"), "bad"),
    write: () => account.api.write("DELETE", path),
    done: say("The scan is removed", "Скан удалён"),
    leaves: true,
  });
}

/**
 * A link lasts minutes, so it is asked for again whenever it is drawn near its end.
 * @param {string} path
 */
function linkTo(path) {
  const known = links.get(path) ?? { goodUntil: 0 };
  if (known.goodUntil < now()) {
    links.set(path, { ...known, goodUntil: now() + RETRY_MS });
    renew(path);
  }
  return known;
}

/** @param {string} path */
async function renew(path) {
  const { api, session } = account;
  try {
    const link = await api.get(path);
    links.set(path, { link, goodUntil: Date.parse(link.expiresAt) - RENEW_MS });
  } catch (error) {
    if (session.signal.aborted) return;
    expected(error);
    links.set(path, { failure: error.message, goodUntil: now() + RETRY_MS });
  }
  redraw();
}
