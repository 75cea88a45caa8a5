// Editing by mouse or finger: tells a click from a drag, and which drag it is.
/** @import {Drag} from "./drags.js" */
import { CARD_WIDTH } from "../board/geometry.js";
import { hit } from "../board/parts.js";
import { editNew } from "./commands.js";
import { carry, enclose, pull, redirect } from "./drags.js";
import { addNode, flow } from "./edits.js";
import { focusInspector } from "./inspector.js";
import { board } from "./stage.js";
import { endGesture, state } from "./store.js";

const CLICK_SLACK = 4;
const RIM = 24;
const RIM_SPEED = 12;
const { element, viewport } = board;
let hasDragged = false;

/** @param {PointerEvent} down */
function begin(down) {
  hasDragged = false;
  if (down.button || !down.isPrimary || hit(down, ".toolbar") || !state.doc.flow) return;
  const card = hit(down, "[data-node-id]");
  const id = card?.dataset.nodeId ?? "";
  const start = viewport.pointAt(down);
  // A finger moves only a selected card, so that exploring a flow on a phone changes nothing.
  const canMove = down.pointerType !== "touch" || state.selection.nodes.includes(id);
  if (hit(down, ".node-port")) follow(down, () => pull(id));
  else if (hit(down, ".edge-grip")) follow(down, () => redirect(flow().edges[state.selection.edge ?? 0].from));
  else if (card && canMove) follow(down, () => carry(id, start));
  else if (down.shiftKey) follow(down, () => enclose(start));
  else return;
  down.preventDefault();
  (card ?? element).focus({ preventScroll: true });
}

/**
 * @param {PointerEvent} down
 * @param {() => Drag} startDrag Called once the pointer has really moved.
 */
function follow(down, startDrag) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  /** @type {Drag | undefined} */
  let drag;
  let frame = 0;
  const end = () => {
    listening.abort();
    cancelAnimationFrame(frame);
    drag?.clear();
    endGesture();
  };
  /** @param {PointerEvent} event */
  const move = (event) => {
    if (event.pointerId !== down.pointerId) return;
    if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_SLACK) drag ??= startDrag();
    hasDragged = Boolean(drag);
    drag?.move(viewport.pointAt(event));
    cancelAnimationFrame(frame);
    if (drag) frame = requestAnimationFrame(() => panAtRim(event) && move(event));
  };
  /** @param {PointerEvent} event */
  const release = (event) => {
    end();
    if (element.contains(document.elementFromPoint(event.clientX, event.clientY))) drag?.drop?.(viewport.pointAt(event));
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", release, options);
  addEventListener("pointercancel", end, options);
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), options);
}

/**
 * Held at the board's rim, a drag pulls the view along.
 * @param {PointerEvent} pointer
 */
function panAtRim({ clientX, clientY }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const across = Number(clientX < left + RIM) - Number(clientX > right - RIM);
  const down = Number(clientY < top + RIM) - Number(clientY > bottom - RIM);
  if (across || down) viewport.pan(across * RIM_SPEED, down * RIM_SPEED);
  return Boolean(across || down);
}

/** @param {MouseEvent} event */
function click(event) {
  const from = hit(event, ".node-port") && hit(event, "[data-node-id]")?.dataset.nodeId;
  if (event.detail && hasDragged) event.stopPropagation();
  else if (from) {
    event.stopPropagation();
    addNode("step", { from });
    editNew();
  }
}

element.addEventListener("pointerdown", begin, { capture: true });
element.addEventListener("click", click, { capture: true });
element.addEventListener("dblclick", (event) => {
  if (hit(event, ".toolbar, .node-port, .edge-grip") || !state.doc.flow) return;
  if (hit(event, "[data-node-id], [data-edge]")) return focusInspector();
  const { x, y } = viewport.pointAt(event);
  addNode("step", { at: { x: x - CARD_WIDTH / 2, y } });
  editNew();
});
