// What there is to look at in a document's scans.

import { words } from "../shell/language.js";
import { titleOf } from "./labels.js";

export const NOT_LOADED = [
  words("The page did not load", "Страница не загрузилась"),
  words("The storage is down, or the file is damaged.", "Хранилище недоступно или файл повреждён."),
];
const NOT_DRAWN = [
  words("The pages are being prepared", "Страницы готовятся"),
  words("Try again in a minute.", "Повторите через минуту."),
];
const CANNOT_BE_SHOWN = words("This file cannot be shown", "Этот файл нельзя показать");
const ASK_AGAIN = words(
  "Unless the other pages are enough, reject the request and ask for another scan.",
  "Если других страниц недостаточно, отклоните заявку и попросите другой скан.",
);
const PROBLEMS = {
  PasswordProtected: words("It needs a password.", "Он защищён паролем."),
  TooManyPages: words("It has too many pages.", "В нём слишком много страниц."),
  TooLarge: words("It is too large.", "Он слишком велик."),
};
const DAMAGED = words("It is damaged.", "Он повреждён.");
const BROWSERS_SHOW = ["image/jpeg", "image/png", "image/webp"];

/** One sheet for each page. A sheet with no `url` says `whyNot`. */
export function sheetsOf(paper) {
  const sheets = paper.scans.flatMap((file) => {
    const pages = file.pages.map((page, index) => ({ ...page, key: `${file.fileId}/${index}` }));
    return (pages.length ? pages : [undrawn(file)]).map((page) => ({ ...page, paper, file }));
  });
  return sheets.map((sheet, index) => {
    const label = () => titleOf(paper)() + (sheets.length > 1 ? ` · ${index + 1}` : "");
    return { ...sheet, number: index + 1, label };
  });
}

/** Only a file from before scans were drawn has no pages. */
function undrawn({ fileId: key, url, contentType, problem }) {
  if (problem) {
    const why = () => `${(PROBLEMS[problem] ?? DAMAGED)()} ${ASK_AGAIN()}`;
    return { key, url: null, whyNot: [CANNOT_BE_SHOWN, why] };
  }
  // A browser shows half a picture without complaint, so this one never counts as seen.
  const shown = BROWSERS_SHOW.includes(contentType) ? url : null;
  return { key, url: shown, isUnchecked: true, whyNot: NOT_DRAWN };
}
