// An image that can be zoomed, turned and dragged. At zoom 1 it fits its area.

import { html, redraw } from "../shell/view.js";

export const ZOOM_STEP = 1.4;

const MAX_ZOOM = 12;

export class Picture {
  #zoom = 1;
  #turns = 0;
  #image;

  /** @param {HTMLImageElement} image It has loaded. It is shown itself, since its link will end. */
  constructor(image) {
    this.#image = image;
    image.draggable = false;
  }

  /**
   * Multiply the zoom, keeping what is under `pointer`, or in the middle, in place. 0 fits.
   * @param {number} factor
   * @param {MouseEvent} [pointer]
   */
  async zoom(factor, pointer) {
    const area = this.#image.closest(".picture");
    if (!area) return;
    const frame = area.getBoundingClientRect();
    const x = pointer?.clientX ?? frame.x + frame.width / 2;
    const y = pointer?.clientY ?? frame.y + frame.height / 2;
    const before = this.#image.getBoundingClientRect();
    this.#zoom = Math.min(MAX_ZOOM, Math.max(1, this.#zoom * factor));
    await redraw();
    const after = this.#image.getBoundingClientRect();
    const growth = after.width / before.width;
    area.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  turn() {
    this.#turns = (this.#turns + 1) % 4;
  }

  /** @param {string} label */
  view(label) {
    const [image, zoom, turns] = [this.#image, this.#zoom, this.#turns];
    image.alt = label;
    const ratio = image.naturalWidth / image.naturalHeight;
    // Set as a property, which the policy allows.
    const style = `--zoom: ${zoom}; --turns: ${turns}; --ratio: ${turns % 2 ? 1 / ratio : ratio}`;
    // While all of it is in view, the arrows go on turning pages.
    return html`<div class="picture" tabindex="0" role="group" aria-label=${label}
      ?data-scrolls=${zoom > 1} @pointerdown=${grab} @pointermove=${drag}
      @dblclick=${this.#onDoubleClick} @wheel=${this.#onWheel}>
      <div class="sheet ${turns % 2 ? "sideways" : ""}" .style=${style}>${image}</div>
    </div>`;
  }

  /** @param {MouseEvent} event */
  #onDoubleClick = (event) => this.zoom(this.#zoom > 1 ? 0 : 2.5, event);

  /** @param {WheelEvent} event */
  #onWheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY / 300), event);
  };
}

/** @param {PointerEvent & {currentTarget: Element}} event */
function grab(event) {
  event.currentTarget.setPointerCapture(event.pointerId);
}

/** @param {PointerEvent & {currentTarget: Element}} event */
function drag(event) {
  if (event.buttons === 1) event.currentTarget.scrollBy(-event.movementX, -event.movementY);
}
