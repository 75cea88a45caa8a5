// What each kind of drag does: moving cards, pulling a connection, and selecting an area.
/** @import {Box, Point} from "../board/geometry.js" */
import { bend, pathOf } from "../board/curves.js";
import { around, entryOf, exitOf, outlineOf, overlap } from "../board/geometry.js";
import { part } from "../board/parts.js";
import { editNew } from "./commands.js";
import { addNode, connect, editSelected, moveSelected } from "./edits.js";
import { board, focusBoard } from "./stage.js";
import { select, state } from "./store.js";

/** @typedef {{move: (point: Point) => void, drop?: (point: Point) => void, clear: () => void}} Drag */

const MAGNET_PX = 8;

/** @param {string} selector */
const pen = (selector) => (path = "") => part(board.element, selector).setAttribute("d", path);
const [drawGuides, drawPulled, drawArea] = [".board-guides", ".edge-pulled", ".board-area"].map(pen);

/**
 * The card is drawn to the column or the row of another in view, and a guide shows it.
 * @param {string} id
 * @param {Point} start
 * @returns {Drag}
 */
export function carry(id, start) {
  if (!state.selection.nodes.includes(id)) select({ nodes: [id] });
  const [{ layout }, { view, scale }] = [state.doc, board.viewport];
  const origin = entryOf(/** @type {Box} */ (board.boxes.get(id)));
  const others = [...board.boxes].flatMap(([one, box]) => (state.selection.nodes.includes(one) || !overlap(box, view) ? [] : entryOf(box)));
  return {
    move(point) {
      const free = { x: origin.x + point.x - start.x, y: origin.y + point.y - start.y };
      const [column, row] = /** @type {const} */ (["x", "y"]).map((axis) =>
        others.find((other) => Math.abs(other[axis] - free[axis]) < MAGNET_PX / scale),
      );
      const { x, y } = { x: column?.x ?? free.x, y: row?.y ?? free.y };
      moveSelected(layout, { x: x - origin.x, y: y - origin.y }, "drag");
      drawGuides(`${column ? `M${x} ${y}V${column.y}` : ""}${row ? `M${x} ${y}H${row.x}` : ""}`);
    },
    clear: drawGuides,
  };
}

/**
 * Dropped on a card it connects the two, and on nothing it makes a step there.
 * @param {string} from
 */
export function pull(from) {
  return aimFrom(from, (to, at) => {
    if (to) connect(from, to);
    else addNode("step", { from, at });
    editNew();
  });
}

/**
 * Leads the selected connection to another card.
 * @param {string} from
 */
export function redirect(from) {
  return aimFrom(from, (to) => {
    if (to) editSelected({ to });
    focusBoard();
  });
}

/**
 * @param {string} from
 * @param {(to: string | undefined, at: Point) => void} land
 * @returns {Drag}
 */
function aimFrom(from, land) {
  const cardAt = (/** @type {Point} */ point) => [...board.boxes].findLast(([, box]) => overlap(around([point]), box, 12));
  const aim = (target = "") => board.cards.byId.forEach((card, id) => card.classList.toggle("is-target", id === target));
  return {
    move(point) {
      const [source, [id, target] = []] = [board.boxes.get(from), cardAt(point) ?? []];
      if (source) drawPulled(pathOf([bend(exitOf(source), target && id !== from ? entryOf(target) : point)]));
      aim(id === from ? "" : id);
    },
    drop(point) {
      const [to] = cardAt(point) ?? [];
      if (to !== from) land(to, point);
    },
    clear() {
      drawPulled();
      aim();
    },
  };
}

/**
 * @param {Point} start
 * @returns {Drag}
 */
export function enclose(start) {
  return {
    move(point) {
      const area = around([start, point]);
      drawArea(outlineOf(area));
      const nodes = [...board.boxes].filter(([, box]) => overlap(area, box)).map(([id]) => id);
      if (nodes.join() !== state.selection.nodes.join()) select({ nodes });
    },
    clear: drawArea,
  };
}
