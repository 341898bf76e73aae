// The profile's language and time zone.

import { SELF } from "../shell/api.js";
import { say, setLanguage } from "../shell/language.js";
import { formScreen } from "./form.js";
import { hasHostLanguage } from "./frame.js";
import { select, sorted } from "./inputs.js";
import { card } from "./parts.js";
import { account } from "./store.js";

/** @typedef {import("./draft.js").Draft} Draft */

/** @type {Map<string, {value: string, label: string}>} Naming some 400 zones takes a while. */
const named = new Map();

export function regionFormScreen() {
  const before = account.me.locale;
  const onSaved = () => {
    const { locale } = account.me;
    if (locale !== before && !hasHostLanguage) setLanguage(locale ?? "");
  };
  return formScreen({ form, inputs, onSaved });
}

/**
 * @param {Draft} draft
 * @returns {import("./draft.js").Form}
 */
function form(draft) {
  const { me } = account;
  return {
    title: say("Language and time zone", "Язык и часовой пояс"),
    saved: me,
    write: () => ({
      method: "PATCH",
      path: `${SELF}/me/settings`,
      body: draft.values(me),
      version: me.version,
    }),
  };
}

/** @param {Draft} draft */
function inputs(draft) {
  const { locale, timezone } = account.me;
  const languages = withSaved(["ru", "en"], locale).map((value) => ({
    value,
    label: new Intl.DisplayNames(value, { type: "language" }).of(value) ?? value,
  }));
  const zones = withSaved(Intl.supportedValuesOf("timeZone"), timezone).map(zoneOption);
  const placeholder = say("As on this device", "Как на устройстве");
  return card(
    null,
    select(draft, { name: "locale", label: say("Language", "Язык"), placeholder }, languages),
    select(
      draft,
      { name: "timezone", label: say("Time zone", "Часовой пояс"), placeholder },
      sorted(zones),
    ),
  );
}

/**
 * @param {string[]} usual
 * @param {string | null} saved
 */
function withSaved(usual, saved) {
  return [...new Set([...usual, saved ?? usual[0]])];
}

/** @param {string} timeZone */
function zoneOption(timeZone) {
  const city = timeZone.replace(/.*\//, "").replaceAll("_", " ");
  const option = named.get(timeZone) ?? { value: timeZone, label: `${offsetOf(timeZone)} ${city}` };
  named.set(timeZone, option);
  return option;
}

/** @param {string} timeZone */
function offsetOf(timeZone) {
  try {
    const parts = new Intl.DateTimeFormat("en", {
      timeZone,
      timeZoneName: "longOffset",
    }).formatToParts();
    return parts.at(-1)?.value;
  } catch {
    return ""; // a zone that the service knows, and an old browser does not
  }
}
