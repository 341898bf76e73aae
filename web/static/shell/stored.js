// Browser storage holds the token, for this tab only, and preferences. Never personal data.

function slot(area, name) {
  const key = `pin-profile.${name}`;
  let value = null;
  // A browser that forbids storage throws; the value then lasts as long as the page.
  try {
    value = window[area].getItem(key);
  } catch {}
  return {
    get: () => value,
    set(next) {
      value = next;
      try {
        if (next === null) window[area].removeItem(key);
        else window[area].setItem(key, next);
      } catch {}
    },
  };
}

export const preference = (name) => slot("localStorage", name);

// One for each console, since each needs its own permission.
export const token = slot("sessionStorage", `token.${location.pathname.split("/")[1]}`);
