// Which part of the board is in view, and how large.
/** @import {Box, Point} from "./geometry.js" */
import { centreOf } from "./geometry.js";
import { part } from "./parts.js";

const [SMALLEST, LARGEST] = [0.05, 2];
const DOT_GAP = 20;
const MARGIN = { x: 32, y: 72 };
const FAR = 0.45;
const GLIDE_MS = 200;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

/** Sends `move` whenever it is painted. */
export class Viewport extends EventTarget {
  x = 0;
  y = 0;
  scale = 1;
  #painted = { x: 0, y: 0, scale: 0 };
  #frame = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.element = element;
    this.dots = part(element, ".board-dots");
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

  /** @returns {Box} What is in view, in the flow's own units. */
  get view() {
    const [{ width, height }, { x, y, scale }] = [this.#clearArea(), this];
    return { x: -x / scale, y: -y / scale, width: width / scale, height: height / scale };
  }

  get centre() {
    return centreOf(this.view);
  }

  /**
   * @param {Point} point
   * @param {number} scale
   */
  centreOn({ x, y }, scale = this.scale) {
    const { width, height } = this.#clearArea();
    this.#show(width / 2 - x * scale, height / 2 - y * scale, scale);
  }

  /**
   * Ease into where `move` leaves the view, so that the eye can follow.
   * @param {() => void} move
   */
  glide(move) {
    const [from, began] = [this.#painted, performance.now()];
    move();
    if (prefersStill.matches) return;
    const step = () => {
      const left = (1 - Math.min(1, (performance.now() - began) / GLIDE_MS)) ** 3;
      const mix = (/** @type {"x" | "y" | "scale"} */ key) => this[key] + (from[key] - this[key]) * left;
      this.#paint(mix("x"), mix("y"), mix("scale"));
      if (left) this.#frame = requestAnimationFrame(step);
    };
    step();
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
    this.centreOn(centreOf(box), Math.max(smallest, fitting));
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
    cancelAnimationFrame(this.#frame);
    Object.assign(this, { x, y, scale });
    this.#paint(x, y, scale);
  }

  /**
   * Only transforms change, and they need no layout.
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #paint(x, y, scale) {
    const gap = DOT_GAP * scale * 2 ** Math.max(0, Math.ceil(Math.log2(0.7 / scale)));
    this.world.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.dots.style.transform = `translate(${(x % gap) - gap}px, ${(y % gap) - gap}px) scale(${gap / DOT_GAP})`;
    if (scale !== this.#painted.scale) {
      this.element.classList.toggle("is-far", scale < FAR);
      this.percent.textContent = `${Math.round(scale * 100)}%`;
    }
    this.#painted = { x, y, scale };
    this.dispatchEvent(new Event("move"));
  }
}
