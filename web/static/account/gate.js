// What stands in for the account while it cannot open, in an investor's words.

import { tokenForm, gate as usualGate } from "../shell/gate.js";
import { say } from "../shell/language.js";
import { isFramed } from "../shell/stored.js";
import { html } from "../shell/view.js";
import { button, notice } from "../shell/widgets.js";
import { hasUnsavedWork } from "./work.js";

/** @type {typeof usualGate} */
export function gate(error, context) {
  const again = button(say("Try again", "Повторить"), context.retry, { kind: "primary" });
  if (error.code === "PROFILE_NOT_FOUND") {
    const soon = say(
      "It will open by itself in a moment.",
      "Через несколько секунд он откроется сам.",
    );
    return notice(say("We are setting up your account", "Мы готовим ваш кабинет"), soon);
  }
  if (error.status === 403 || error.status === 410) {
    const help = say(
      "If this is a mistake, contact support.",
      "Если это ошибка, обратитесь в поддержку.",
    );
    return notice(
      say("The account is closed to you", "Кабинет недоступен"),
      `${error.message} ${help}`,
    );
  }
  if (error.status !== 401) return usualGate(error, context);
  const how = isFramed
    ? say("Sign in to the platform, and try again.", "Войдите на платформу и повторите попытку.")
    : say("Open your account from the platform's site.", "Откройте кабинет с сайта платформы.");
  const kept = say(
    "What you typed is kept while this page stays open.",
    "Введённые данные сохранятся, пока открыта эта страница.",
  );
  return notice(
    context.wasSignedIn ? say("Your session has ended", "Сеанс завершён") : say("Sign in", "Вход"),
    hasUnsavedWork() ? `${how} ${kept}` : how,
    isFramed
      ? again
      : html`<details><summary>${say("I have an access token", "У меня есть токен доступа")}</summary>
        ${tokenForm(context.retry)}</details>`,
  );
}
