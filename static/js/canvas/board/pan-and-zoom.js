// Panning and zooming: by drag, pinch, wheel, keys and buttons. An editor claims an event with preventDefault.
/** @import {Board} from "./board.js" */
import { hit } from "./parts.js";

const ZOOM_STEP = 1.25;
const PAN_STEP = 60;
const CLICK_SLACK = 4;

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Board} board */
export function navigate(board) {
  const { element, viewport } = board;
  /** @type {Record<string, (() => void) | undefined>} */
  const zooms = {
    "+": () => viewport.zoom(ZOOM_STEP),
    "=": () => viewport.zoom(ZOOM_STEP),
    "-": () => viewport.zoom(1 / ZOOM_STEP),
    0: () => viewport.zoom(1 / viewport.scale),
    1: () => board.fit(),
  };
  const zoom = (key = "") => zooms[key] && viewport.glide(zooms[key]);
  element.addEventListener("click", (event) => zoom(hit(event, "[data-zoom]")?.dataset.zoom));
  element.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) event.preventDefault();
    if (arrow) viewport.pan(-arrow[0] * PAN_STEP, -arrow[1] * PAN_STEP);
    else zoom(event.key);
  });
  element.addEventListener("focusin", (event) => {
    const item = hit(event, ".node:focus-visible, .edge-label:focus-visible");
    if (item) board.reveal(item);
  });
  followWheel(board);
  followPointers(board);
}

/** @param {Board} board */
function followWheel({ element, viewport }) {
  let [lastTime, isMouse] = [-Infinity, false];
  /** @param {WheelEvent} event */
  const turn = (event) => {
    const isPinch = event.ctrlKey || event.metaKey;
    if (!isPinch && !("fillsPage" in element.dataset)) return; // The page around it must still scroll.
    event.preventDefault();
    // A mouse's wheel, which zooms, begins with a whole notch. A trackpad, which pans, begins gently.
    const down = event.deltaY * (event.deltaMode ? 33 : 1);
    if (event.timeStamp - lastTime > 200) isMouse = !event.deltaX && Math.abs(down) >= 50;
    lastTime = event.timeStamp;
    if (isPinch || isMouse) viewport.zoom(2 ** (-Math.max(-25, Math.min(25, down)) / 100), viewport.pointAt(event));
    else viewport.pan(-event.deltaX, -down);
  };
  element.addEventListener("wheel", turn, { passive: false });
}

/** @param {Board} board */
function followPointers({ element, viewport }) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travelled = 0;

  element.addEventListener("pointerdown", (event) => {
    travelled = 0;
    if (!event.defaultPrevented && event.button < 2 && !hit(event, ".toolbar")) pointers.set(event.pointerId, event);
  });
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    travelled += Math.hypot(right, down);
    element.classList.toggle("is-panning", travelled > CLICK_SLACK);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (!other) return viewport.pan(right, down);
    const span = (/** @type {PointerEvent} */ one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    viewport.zoom(span(event) / (span(last) || 1), viewport.pointAt(other));
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    addEventListener(type, (event) => {
      if (pointers.delete(event.pointerId)) element.classList.remove("is-panning");
    });
  }
  // The end of a pan is not a click. One made by keyboard has no detail.
  element.addEventListener("click", (event) => event.detail && travelled > CLICK_SLACK && event.stopPropagation(), true);
}
