// What the user has begun. It outlives an expired token, but never passes to another user.

import { drafts, unsavedDrafts } from "./draft.js";
import { HOME, moveOn } from "./places.js";
import { links } from "./scans.js";
import { uploads } from "./uploads.js";

/** @type {string | undefined} */
let ownerId;

addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());

export function hasUnsavedWork() {
  return unsavedDrafts().length > 0 || uploads.size > 0;
}

/** @param {string} userId */
export function keepWorkOf(userId) {
  if (ownerId && ownerId !== userId) forgetWork();
  ownerId = userId;
}

export function forgetWork() {
  drafts.clear();
  links.clear();
  for (const upload of uploads) upload.drop();
  moveOn(HOME);
}
