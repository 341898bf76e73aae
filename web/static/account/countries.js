// The choice of a country. The list comes from a neighbour, so a form must work without it.

import { expected, SELF } from "../shell/api.js";
import { countryName, language, say } from "../shell/language.js";
import { redraw } from "../shell/view.js";
import { select, sorted } from "./inputs.js";
import { account } from "./store.js";

const RETRY_MS = 5000;
const HOME_COUNTRY = "RU";

/** @type {Api<"CountryView">[]} */
let countries = [];
/** @type {string | null} The language in which the list was last asked for. */
let asked = null;
let hasFailed = false;

/**
 * @param {import("./draft.js").Draft} draft
 * @param {import("./inputs.js").Field} field
 * @param {string | null} [savedCode] The stored country's, which the list may no longer have.
 */
export function countrySelect(draft, field, savedCode) {
  if (asked !== language()) load();
  const options = sorted(countries.map(({ id, name }) => ({ value: id, label: name })));
  const first = options.filter((each) => codeOf(each.value) === HOME_COUNTRY);
  const saved = draft.form?.saved[field.name];
  if (savedCode && saved && !codeOf(saved)) {
    first.unshift({ value: saved, label: countryName(savedCode) ?? "" });
  }
  const missing = say(
    "The list of countries is unavailable now.",
    "Список стран сейчас недоступен.",
  );
  const hint = hasFailed && !countries.length ? missing : field.hint;
  const rest = options.filter((each) => !first.includes(each));
  return select(draft, { ...field, hint }, [...first, ...rest]);
}

/** @param {string} id */
export function codeOf(id) {
  return countries.find((each) => each.id === id)?.isoCode2;
}

async function load() {
  const { api, session } = account;
  asked = language();
  try {
    countries = (await api.get(`${SELF}/countries`)).items;
  } catch (error) {
    if (!session.signal.aborted) expected(error);
    hasFailed = true;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    asked = null;
  }
  redraw();
}
