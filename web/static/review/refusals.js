// Why a request is out of the reviewer's reach, in words.

import { say } from "../shell/language.js";

/** @import { ApiError } from "../shell/api.js" */

export const taken = () => say("Another reviewer has taken it.", "Её взял другой проверяющий.");

export const closed = () =>
  say(
    "The applicant withdrew it, or it was closed elsewhere.",
    "Заявитель отозвал её, или она закрыта в другом месте.",
  );

/**
 * Undefined if the error leaves the request within reach.
 * @param {ApiError} error
 */
export function whyGone({ code, problem }) {
  switch (code) {
    case "PROFILE_VERIFICATION_INVALID_STATE":
      return whyIn(problem.requestStatus);
    case "PROFILE_REVIEW_NOT_ASSIGNED":
      return say("It is no longer your claim.", "Она больше не за вами.");
    case "PROFILE_ERASED":
      return say("The applicant's data was erased.", "Данные заявителя удалены.");
    case "PROFILE_RECORD_NOT_FOUND":
      return closed();
  }
}

/** @param {ApiError} error Of an attempt to open a request. */
export const isOwn = (error) => error.code === "PROFILE_FORBIDDEN";

/**
 * Undefined if the opening failed, and was not refused.
 * @param {ApiError} error
 */
export function whyRefused(error) {
  const own = say("Nobody reviews their own request.", "Свою заявку проверять нельзя.");
  return isOwn(error) ? own : whyGone(error);
}

/** @param {Api<"RequestStatus">} status */
function whyIn(status) {
  const decided = say("It has been decided already.", "По ней уже принято решение.");
  const reasons = {
    Draft: closed(),
    Submitted: say("It is back in the queue.", "Она вернулась в очередь."),
    InReview: taken(),
    Approved: decided,
    Rejected: decided,
    Revoked: say("The applicant withdrew it.", "Заявитель отозвал её."),
    Outdated: say("The applicant's data has changed.", "Данные заявителя изменились."),
  };
  return reasons[status] ?? closed();
}
