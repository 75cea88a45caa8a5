// Keeps the board in step with the store, and turns a click on it into a selection.
import { byId } from "../../system/dom.js";
import { Board } from "../board/board.js";
import { hit, part } from "../board/parts.js";
import { select, state, watch } from "./store.js";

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

function draw() {
  const { doc, problems, selection } = state;
  const isNewFlow = doc.flow !== shown.doc?.flow;
  if (isNewFlow || doc.layout !== shown.doc?.layout) board.draw(doc.flow, doc.layout);
  if (isNewFlow || problems !== shown.problems) {
    board.cards.mark(problems);
    const button = byId("next-problem");
    button.hidden = !problems.length;
    part(button, "[data-count]").textContent = String(problems.length);
  }
  if (isNewFlow || selection !== shown.selection) drawSelection();
  byId("editor").classList.toggle("has-flow", Boolean(doc.flow));
  if (shown.doc && doc.flow && !shown.doc.flow) board.fit();
  shown = { ...state };
}

function drawSelection() {
  const { nodes, edge } = state.selection;
  for (const [id, card] of board.cards.byId) card.setAttribute("aria-pressed", String(nodes.includes(id)));
  board.edges.drawn.forEach(({ line, label, edge: { from = "", to = "" } = {} }, index) => {
    label.setAttribute("aria-pressed", String(index === edge));
    line.classList.toggle("is-selected", index === edge || nodes.includes(from) || nodes.includes(to));
  });
  const query = nodes.length === 1 ? `?${new URLSearchParams({ node: nodes[0] })}` : "";
  if (query !== linked) history.replaceState(null, "", location.pathname + (linked = query));
}

const wanted = new URLSearchParams(location.search).get("node");
watch(draw);
if (wanted) {
  select({ nodes: [wanted] });
  board.reveal(selectedItem());
}

board.element.addEventListener("click", (event) => {
  if (event.defaultPrevented || hit(event, ".toolbar")) return;
  const item = hit(event, "[data-node-id], [data-edge]");
  const id = item?.dataset.nodeId;
  const { nodes } = state.selection;
  if (event.shiftKey && id) select({ nodes: nodes.includes(id) ? nodes.filter((one) => one !== id) : [...nodes, id] });
  else selectItem(item);
});
