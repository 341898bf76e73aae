// What stands in for a console that cannot open: the sign-in form, or the reason.

import { el } from "./dom.js";
import { words } from "./language.js";
import { token } from "./stored.js";
import { button, notice } from "./widgets.js";

/** Keep the token of a link such as /review#token=…, and take it out of the address bar. */
export function takeLinkedToken() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked === null) return false;
  history.replaceState(null, "", location.pathname);
  token.set(tokenIn(linked));
  return true;
}

/** `wasSignedIn` says whether the refused call had a token. `retry` opens the console again. */
export function gate(error, { permission, wasSignedIn, retry }) {
  if (error.status === 401) {
    const refused = words(
      "The token has expired or is not valid. Enter a new one.",
      "Токен истёк или недействителен. Введите новый.",
    );
    const first = words(
      "Paste your access token. It is kept in this tab only.",
      "Вставьте токен доступа. Он хранится только в этой вкладке.",
    );
    return notice(words("Sign in", "Вход"), wasSignedIn ? refused : first, tokenForm(retry));
  }
  if (error.status === 403) {
    const lacks = words(`You need the permission ${permission}.`, `Нужно право ${permission}.`);
    const why = error.code === "PROFILE_FORBIDDEN" ? lacks : error.message;
    return notice(words("No access", "Нет доступа"), why, tokenForm(retry));
  }
  return notice(
    words("The service is unavailable", "Сервис недоступен"),
    [error.message, " ", words("This page keeps trying.", "Страница повторит попытку сама.")],
    button(words("Try now", "Повторить сейчас"), { kind: "primary", onclick: retry }),
  );
}

/** People paste a token with "Bearer", quotes, line breaks or a variable's name around it. */
function tokenIn(text) {
  const joined = text.replace(/bearer\s/i, ":").replace(/[\s\p{Cf}]/gu, "");
  return joined.split(/[^\w.-]/).findLast((part) => /^[\w-]+(\.[\w-]+){2}$/.test(part)) ?? null;
}

function tokenForm(retry) {
  const input = el("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    oninput: () => input.setCustomValidity(""),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(tokenIn(input.value));
    if (token.get()) return retry();
    input.setCustomValidity(words("This is not a token.", "Это не токен.")());
    input.reportValidity();
  };
  return el(
    "form.sign-in",
    { onsubmit },
    el("label.stacked", {}, words("Access token", "Токен доступа"), input),
    button(words("Sign in", "Войти"), { kind: "primary", type: "submit" }),
  );
}
