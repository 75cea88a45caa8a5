// Keeps the board in step with the store, and turns a click on it into a selection.
import { byId } from "../../system/dom.js";
import { Board } from "../board/board.js";
import { hit, part } from "../board/parts.js";
import { isInGesture, select, state, watch } from "./store.js";

const TIDY_MS = 250;

export const board = new Board(byId("board"));

/** The card or label of what is selected. */
export function selectedItem() {
  const { nodes, edge } = state.selection;
  return edge === null ? board.cards.byId.get(nodes[0]) : board.edges.drawn[edge]?.label;
}

/** @param {HTMLElement | null} item A card, a line or a label. */
export function selectItem(item) {
  const { nodeId, edge } = item?.dataset ?? {};
  select(nodeId !== undefined ? { nodes: [nodeId] } : edge !== undefined ? { edge: Number(edge) } : {});
}

export function focusBoard() {
  const item = selectedItem();
  (item && !item.hidden ? item : board.element).focus();
}

/** @type {Partial<typeof state>} */
let shown = {};
let linked = "";
let tidying = 0;

function draw() {
  const { doc, problems, selection } = state;
  const isNewFlow = doc.flow !== shown.doc?.flow;
  if (isNewFlow || doc.layout !== shown.doc?.layout) drawFlow();
  if (isNewFlow || problems !== shown.problems) {
    board.cards.mark(problems);
    const button = byId("next-problem");
    button.hidden = !problems.length;
    part(button, "[data-count]").textContent = String(problems.length);
  }
  if (isNewFlow || selection !== shown.selection) drawSelection();
  byId("editor").classList.toggle("has-flow", Boolean(doc.flow));
  drawGrip();
  if (shown.doc && doc.flow && !shown.doc.flow) board.fit();
  shown = { ...state };
}

/** While a drag or typing goes on, only what it touches is routed. The rest makes way at the next pause. */
function drawFlow() {
  const isHasty = isInGesture();
  board.draw(state.doc.flow, state.doc.layout, isHasty);
  clearTimeout(tidying);
  if (isHasty) tidying = setTimeout(() => board.draw(state.doc.flow, state.doc.layout), TIDY_MS);
}

function drawSelection() {
  const { nodes, edge } = state.selection;
  for (const [id, card] of board.cards.byId) card.setAttribute("aria-pressed", String(nodes.includes(id)));
  board.edges.drawn.forEach(({ line, label, edge: { from = "", to = "" } = {} }, index) => {
    label.setAttribute("aria-pressed", String(index === edge));
    line.classList.toggle("is-selected", index === edge || nodes.includes(from) || nodes.includes(to));
  });
  const query = nodes.length === 1 ? `?${new URLSearchParams({ node: nodes[0] })}` : "";
  if (query !== linked) history.replaceState(history.state, "", location.pathname + (linked = query));
}

/** The selected connection's point, which an editor can drag to another card. */
function drawGrip() {
  const [grip, end] = [part(board.element, ".edge-grip"), board.edges.drawn[state.selection.edge ?? -1]?.route?.end];
  grip.hidden = !end;
  if (end) grip.style.translate = `${end.x}px ${end.y}px`;
}

const wanted = new URLSearchParams(location.search).get("node");
watch(draw);
if (wanted) {
  select({ nodes: [wanted] });
  board.reveal(selectedItem());
}

board.element.addEventListener("click", (event) => {
  if (event.defaultPrevented || hit(event, ".toolbar, .edge-grip")) return;
  const item = hit(event, "[data-node-id], [data-edge]");
  const id = item?.dataset.nodeId;
  const { nodes } = state.selection;
  if (event.shiftKey && id) select({ nodes: nodes.includes(id) ? nodes.filter((one) => one !== id) : [...nodes, id] });
  else selectItem(item);
});
