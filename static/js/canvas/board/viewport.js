// Which part of the board is in view, and how large.
/** @import {Box, Point} from "./geometry.js" */
import { part } from "./parts.js";

const [SMALLEST, LARGEST] = [0.05, 2];
const DOT_GAP = 20;
const MARGIN = { x: 32, y: 72 };

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.world = part(element, ".board-world");
    this.percent = part(element, "[data-zoom-level]");
  }

  /**
   * @param {{clientX: number, clientY: number}} pointer
   * @returns {Point}
   */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: (clientX - left - this.x) / this.scale, y: (clientY - top - this.y) / this.scale };
  }

  get centre() {
    const { clientWidth: width, clientHeight: height } = this.element;
    return { x: (width / 2 - this.x) / this.scale, y: (height / 2 - this.y) / this.scale };
  }

  /**
   * @param {number} right In pixels of the screen.
   * @param {number} down
   */
  pan(right, down) {
    this.#show(this.x + right, this.y + down, this.scale);
  }

  /**
   * @param {number} factor
   * @param {Point} still The point that stays where it is.
   */
  zoom(factor, still = this.centre) {
    const scale = Math.min(LARGEST, Math.max(SMALLEST, this.scale * factor));
    this.#show(this.x + still.x * (this.scale - scale), this.y + still.y * (this.scale - scale), scale);
  }

  /**
   * @param {Box} box
   * @param {number} smallest At this scale, part of the box is left out of view.
   */
  fit(box, smallest = SMALLEST) {
    const { width, height } = this.#clearArea();
    const fitting = Math.min(1, (width - 2 * MARGIN.x) / box.width, (height - 2 * MARGIN.y) / box.height);
    const scale = Math.max(smallest, fitting);
    this.#show(width / 2 - (box.x + box.width / 2) * scale, height / 2 - (box.y + box.height / 2) * scale, scale);
  }

  /**
   * Pan no further than it takes to see the box.
   * @param {Box} box
   */
  reveal(box) {
    const { width, height } = this.#clearArea();
    const [left, top] = [this.x + box.x * this.scale, this.y + box.y * this.scale];
    const shift = (/** @type {number} */ least, /** @type {number} */ most) => Math.max(least, Math.min(0, most));
    this.pan(
      shift(MARGIN.x - left, width - MARGIN.x - left - box.width * this.scale),
      shift(MARGIN.y - top, height - MARGIN.y - top - box.height * this.scale),
    );
  }

  /** The board, less what a panel covers on its right or a sheet at its foot. */
  #clearArea() {
    let { left, top, width, height } = this.element.getBoundingClientRect();
    for (const cover of document.querySelectorAll("#side-panel, [data-covers-board]")) {
      const box = cover.getBoundingClientRect();
      if (box.left - left > 280) width = Math.min(width, box.left - left);
      else if (box.right > left + 1 && box.top - top > 160) height = Math.min(height, box.top - top);
    }
    return { width, height };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #show(x, y, scale) {
    Object.assign(this, { x, y, scale });
    const gap = DOT_GAP * scale * 2 ** Math.max(0, Math.ceil(Math.log2(0.6 / scale)));
    this.world.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.element.style.backgroundPosition = `${x}px ${y}px`;
    this.element.style.backgroundSize = `${gap}px ${gap}px`;
    this.percent.textContent = `${Math.round(scale * 100)}%`;
  }
}
