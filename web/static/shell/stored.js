// Browser storage holds the token, for this tab only, and preferences. Nothing that was typed or read.

/**
 * With no `area`, or in a browser that forbids storage, the value lasts as long as the page.
 * @param {"localStorage" | "sessionStorage" | null} area
 * @param {string} name
 */
function slot(area, name) {
  const key = `pin-profile.${name}`;
  /** @type {string | null} */
  let value = null;
  try {
    value = area && window[area].getItem(key);
  } catch {}
  return {
    get: () => value,
    /** @param {string | null} next */
    set(next) {
      value = next;
      if (!area) return;
      try {
        if (next === null) window[area].removeItem(key);
        else window[area].setItem(key, next);
      } catch {}
    },
  };
}

export const isFramed = parent !== window;

/** @param {string} name */
export const preference = (name) => slot("localStorage", name);

// One for each page, since each needs its own permission. A frame's outlives nobody's sign-out.
const page = location.pathname.split("/").findLast(Boolean);
export const token = slot(isFramed ? null : "sessionStorage", `token.${page}`);
