// Editing by mouse or finger: moving cards, pulling a connection, and selecting an area.
/** @import {Point} from "../board/geometry.js" */
import { around, CARD_WIDTH, entryOf, exitOf, overlap } from "../board/geometry.js";
import { hit, part } from "../board/parts.js";
import { directPath } from "../board/routes.js";
import { editNew } from "./commands.js";
import { addNode, connect, moveSelected } from "./edits.js";
import { focusInspector } from "./inspector.js";
import { board } from "./stage.js";
import { endGesture, select, state } from "./store.js";

/** @typedef {{move: (point: Point) => void, drop?: (point: Point) => void, clear?: () => void}} Drag */

const CLICK_SLACK = 4;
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
  const end = () => {
    listening.abort();
    drag?.clear?.();
    endGesture();
  };
  /** @param {PointerEvent} event */
  const move = (event) => {
    if (event.pointerId !== down.pointerId) return;
    if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_SLACK) drag ??= startDrag();
    hasDragged = Boolean(drag);
    drag?.move(viewport.pointAt(event));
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
 * @param {string} id
 * @param {Point} start
 * @returns {Drag}
 */
function carry(id, start) {
  if (!state.selection.nodes.includes(id)) select({ nodes: [id] });
  const { layout } = state.doc;
  return { move: ({ x, y }) => moveSelected(layout, { x: x - start.x, y: y - start.y }, "drag") };
}

/**
 * Dropped on a card it connects the two, and on nothing it makes a step there.
 * @param {string} from
 * @returns {Drag}
 */
function pull(from) {
  const line = part(element, ".edge-pulled");
  const cardAt = (/** @type {Point} */ point) => [...board.boxes].findLast(([, box]) => overlap(around([point]), box, 12));
  const aim = (target = "") => board.cards.byId.forEach((card, id) => card.classList.toggle("is-target", id === target));
  return {
    move(point) {
      const [source, [id, target] = []] = [board.boxes.get(from), cardAt(point) ?? []];
      if (source) line.setAttribute("d", directPath(exitOf(source), target && id !== from ? entryOf(target) : point));
      aim(id === from ? "" : id);
    },
    drop(point) {
      const [to] = cardAt(point) ?? [];
      if (to === from) return;
      if (to) connect(from, to);
      else addNode("step", { from, at: point });
      editNew();
    },
    clear() {
      line.removeAttribute("d");
      aim();
    },
  };
}

/**
 * @param {Point} start
 * @returns {Drag}
 */
function enclose(start) {
  const outline = part(element, ".board-area");
  return {
    move(point) {
      const area = around([start, point]);
      outline.setAttribute("d", `M${area.x} ${area.y}h${area.width}v${area.height}h${-area.width}z`);
      select({ nodes: [...board.boxes].filter(([, box]) => overlap(area, box)).map(([id]) => id) });
    },
    clear: () => outline.removeAttribute("d"),
  };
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
  if (hit(event, ".toolbar, .node-port") || !state.doc.flow) return;
  if (hit(event, "[data-node-id], [data-edge]")) return focusInspector();
  const { x, y } = viewport.pointAt(event);
  addNode("step", { at: { x: x - CARD_WIDTH / 2, y } });
  editNew();
});
