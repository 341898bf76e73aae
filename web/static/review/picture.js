// An image that can be zoomed, turned and dragged. At zoom 1 it fits its area.

import { el } from "../shell/dom.js";

const MARGIN = 32;
const MAX_ZOOM = 12;

export class Picture {
  #zoom = 1;
  #turns = 0;
  #image;
  #sheet;

  /** `image` has loaded. */
  constructor(image, label) {
    this.#image = image;
    this.#sheet = el("div.sheet", {}, image);
    const area = { tabindex: 0, role: "group", "aria-label": label };
    this.view = el("div.picture", area, this.#sheet);
    this.view.addEventListener("pointerdown", (event) =>
      this.view.setPointerCapture(event.pointerId),
    );
    this.view.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) this.view.scrollBy(-event.movementX, -event.movementY);
    });
    this.view.addEventListener("dblclick", (event) => this.zoom(this.#zoom > 1 ? 0 : 2.5, event));
    const onWheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 300), event);
    };
    this.view.addEventListener("wheel", onWheel, { passive: false });
    new ResizeObserver(() => this.#lay()).observe(this.view, { box: "border-box" });
  }

  /** Multiply the zoom, keeping what is under `pointer`, or in the middle, in place. 0 fits. */
  zoom(factor, pointer) {
    const area = this.view.getBoundingClientRect();
    const x = pointer?.clientX ?? area.x + area.width / 2;
    const y = pointer?.clientY ?? area.y + area.height / 2;
    const before = this.#sheet.getBoundingClientRect();
    this.#zoom = Math.min(MAX_ZOOM, Math.max(1, this.#zoom * factor));
    // While all of it is in view, the arrows go on turning pages.
    this.view.toggleAttribute("data-scrolls", this.#zoom > 1);
    this.#lay();
    const after = this.#sheet.getBoundingClientRect();
    const growth = after.width / before.width;
    this.view.scrollBy(
      after.x + (x - before.x) * growth - x,
      after.y + (y - before.y) * growth - y,
    );
  }

  turn() {
    this.#turns = (this.#turns + 1) % 4;
    this.#lay();
  }

  // A rotation takes no room in the layout, so the sheet is given the turned image's size.
  #lay() {
    const { naturalWidth: width, naturalHeight: height } = this.#image;
    const [across, down] = this.#turns % 2 ? [height, width] : [width, height];
    const { offsetWidth, offsetHeight } = this.view;
    const fit = Math.min((offsetWidth - MARGIN) / across, (offsetHeight - MARGIN) / down);
    const pixels = (length) => `${Math.floor(length * fit * this.#zoom)}px`;
    Object.assign(this.#sheet.style, { width: pixels(across), height: pixels(down) });
    Object.assign(this.#image.style, { width: pixels(width), rotate: `${this.#turns * 90}deg` });
  }
}
