// The editor's keys. Single letters work only while the focus is on the board.
import { GRID } from "../board/geometry.js";
import { ARROWS } from "../board/pan-and-zoom.js";
import { hit } from "../board/parts.js";
import { commands } from "./commands.js";
import { moveSelected } from "./edits.js";
import { board, selectedItem, selectItem } from "./stage.js";
import { state } from "./store.js";

/** @type {Record<string, string | undefined>} */
const ON_BOARD = {
  n: "addStep",
  f: "addEnd",
  h: "addHandoff",
  c: "chooseTarget",
  i: "makeStart",
  o: "arrange",
  "?": "showShortcuts",
  "shift+?": "showShortcuts",
  delete: "delete",
  backspace: "delete",
  "mod+d": "duplicate",
  "mod+a": "selectAll",
};
/** @type {Record<string, string | undefined>} */
const ANYWHERE = { "mod+z": "undo", "mod+shift+z": "redo", "mod+y": "redo" };

/** @param {KeyboardEvent} event */
function chord({ key = "", ctrlKey, metaKey, shiftKey, altKey }) {
  return `${ctrlKey || metaKey ? "mod+" : ""}${altKey ? "alt+" : ""}${shiftKey ? "shift+" : ""}${key.toLowerCase()}`;
}

/** @param {KeyboardEvent} event */
function onBoard(event) {
  const [command, arrow] = [ON_BOARD[chord(event)], ARROWS[event.key]];
  if (hit(event, ".toolbar") || !state.doc.flow || !(command || arrow)) return;
  const focused = hit(event, "[aria-pressed=false]");
  if (focused) selectItem(focused);
  if (command) commands[command]();
  else if (arrow && state.selection.nodes.length) {
    const step = event.shiftKey ? 5 * GRID : GRID;
    moveSelected(state.doc.layout, { x: arrow[0] * step, y: arrow[1] * step }, "nudge");
    board.reveal(selectedItem());
  } else return;
  event.preventDefault();
}

board.element.addEventListener("keydown", onBoard, { capture: true });

document.addEventListener("keydown", (event) => {
  const command = ANYWHERE[chord(event)];
  // A text field keeps the browser's own undo.
  if (!command || hit(event, "textarea, input[type=text], dialog, #side-panel")) return;
  event.preventDefault();
  commands[command]();
});
