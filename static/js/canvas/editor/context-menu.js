// The right-click menu. What it offers follows what was clicked.
import { byId, on } from "../../system/dom.js";
import { hit, parts } from "../board/parts.js";
import { commands } from "./commands.js";
import { flow } from "./edits.js";
import { selectedNode } from "./inspector.js";
import { board, focusBoard, selectItem } from "./stage.js";
import { state } from "./store.js";

const menu = byId("board-menu");
let point = { x: 0, y: 0 };

/** @returns {Record<string, boolean>} */
function situations() {
  const [{ nodes, edge }, node] = [state.selection, selectedNode()];
  return {
    nothing: !nodes.length && edge === null,
    something: nodes.length > 0 || edge !== null,
    one: Boolean(node) || edge !== null,
    nodes: nodes.length > 0,
    step: node?.type === "step",
    laterStep: node?.type === "step" && node.id !== flow().start,
  };
}

board.element.addEventListener("contextmenu", (event) => {
  if (hit(event, ".toolbar") || /** @type {PointerEvent} */ (event).pointerType === "touch") return;
  event.preventDefault();
  if (!hit(event, "[aria-pressed=true]")) selectItem(hit(event, "[data-node-id], [data-edge]"));
  focusBoard();
  point = board.viewport.pointAt(event);
  const now = situations();
  for (const item of parts(menu, "[data-for]")) item.hidden = !now[item.dataset.for ?? ""];
  // Opened while the button is still down, the menu would take its release for a click outside.
  if (event.buttons) addEventListener("pointerup", () => setTimeout(open, 0, event), { once: true });
  else open(event);
});

/** @param {MouseEvent} event */
function open({ clientX, clientY }) {
  menu.showPopover();
  menu.style.left = `${Math.min(clientX, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${Math.min(clientY, innerHeight - menu.offsetHeight)}px`;
  parts(menu, "button:not([hidden])")[0].focus();
}

on("click", "#board-menu [data-choice]", (item) => commands[item.dataset.choice ?? ""](point));
