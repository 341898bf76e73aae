// Line drawings on a grid of 24. They only decorate: words always stand beside them.

import { html } from "../shell/view.js";

const SHIELD = "M12 3 5 5.7v5.6c0 4.4 2.9 7.9 7 9.7 4.1-1.8 7-5.3 7-9.7V5.7z";
const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const PATHS = {
  home: "M4 11 12 4l8 7v9h-5.5v-6h-5v6H4z",
  family:
    "M9 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM3 19c0-6.5 12-6.5 12 0M16 7a2.5 2.5 0 0 1 0 5M18 14.5c2 .7 3 2.2 3 4.5",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM5 20c0-6.5 14-6.5 14 0",
  template: "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6",
  more: "M4 7h16M4 12h16M4 17h16",
  passport: "M6 3h12v18H6zM12 7a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM9.5 17h5",
  card: "M3 6h18v12H3zM7 10.5h3v3H7zM13.5 10.5H17M13.5 13.5H17",
  shield: SHIELD,
  verified: `${SHIELD}M9 12l2.2 2.2L15 10`,
  clock: `${CIRCLE}M12 7v5l3 2`,
  alert: `${CIRCLE}M12 7.5v5.5M12 16.3v.2`,
  todo: CIRCLE,
  done: `${CIRCLE}M8 12.3l2.8 2.7L16 9.5`,
  add: "M12 5v14M5 12h14",
  edit: "M4 20l1-4.5L16 4.5 19.5 8 8.5 19zM13.5 7l3.5 3.5",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  archive: "M3 5h18v4H3zM5 9v10h14V9M10 13h4",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  globe: `${CIRCLE}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export function icon(name) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]}></path></svg>`;
}
