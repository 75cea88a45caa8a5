// Shows the pane for what is selected: a node, a connection, several nodes, or else the agent.
/** @import {FlowNode} from "../board/geometry.js" */
import { byId, on } from "../../system/dom.js";
import { hit, part, parts, stamp } from "../board/parts.js";
import { flow } from "./edits.js";
import { board, focusBoard, selectedItem, selectItem } from "./stage.js";
import { select, state, watch } from "./store.js";

const inspector = byId("inspector");

export function selectedNode() {
  const { nodes } = state.selection;
  return nodes.length === 1 ? flow().nodes.find(({ id }) => id === nodes[0]) : undefined;
}

/** @param {{replacing?: boolean}} options Whether typing should replace the first field's text. */
export function focusInspector({ replacing = false } = {}) {
  const pane = part(inspector, "[data-pane]:not([hidden])");
  const field = pane.querySelector("input[type=text], textarea") ?? part(pane, "button");
  /** @type {HTMLElement} */ (field).focus();
  if (replacing && field instanceof HTMLInputElement) field.select();
}

/** @param {string} id */
const nameOf = (id) => flow().nodes.find((node) => node.id === id)?.label || id;

/** @type {{flow?: unknown, edges?: unknown, selection?: unknown, problems?: unknown, names?: string}} */
let shown = {};

function show() {
  const { selection, problems, doc } = state;
  part(byId("lone-card"), "[data-excerpt]").textContent = doc.instructions.slice(0, 400);
  if (shown.flow === doc.flow && shown.selection === selection && shown.problems === problems) return;
  const node = selectedNode();
  const pane = node ? "node" : selection.edge !== null ? "edge" : selection.nodes.length ? "several" : "agent";
  for (const element of parts(inspector, "[data-pane]")) element.hidden = element.dataset.pane !== pane;
  if (shown.selection !== selection) inspector.classList.toggle("is-raised", pane !== "agent");
  const names = JSON.stringify(flow().nodes.map(({ id, label }) => [id, label]));
  if (shown.names !== names) listNodes();
  if (shown.selection !== selection) resetPrompts();
  if (node) showNode(node, names);
  part(inspector, "[data-selected-count]").textContent = String(selection.nodes.length);
  listProblems(byId("node-problems"), node?.id);
  listProblems(byId("flow-problems"), null);
  shown = { flow: doc.flow, selection, problems, names, edges: flow().edges };
}

function listNodes() {
  for (const list of parts(inspector, "select[data-lists-nodes]")) {
    const prompts = parts(list, "option[data-prompt]");
    list.replaceChildren(...prompts, ...flow().nodes.map(({ id, label }) => new Option(label || id, id)));
  }
  resetPrompts();
}

function resetPrompts() {
  for (const prompt of parts(inspector, "option[data-prompt]")) /** @type {HTMLOptionElement} */ (prompt).selected = true;
}

/**
 * @param {FlowNode} node
 * @param {string} names
 */
function showNode(node, names) {
  const pane = part(inspector, "[data-pane=node]");
  pane.dataset.type = node.type;
  pane.classList.toggle("is-start", node.id === flow().start);
  part(pane, "h2").textContent = nameOf(node.id);
  if (shown.edges === flow().edges && shown.names === names && shown.selection === state.selection) return;
  const rows = flow().edges.flatMap(({ from, to, condition }, index) => {
    if (from !== node.id) return [];
    const row = stamp(inspector, "exit");
    part(row, "button").dataset.selectEdge = String(index);
    part(row, "[data-target]").textContent = nameOf(to);
    part(row, ".edge-condition").textContent = condition.trim();
    return row;
  });
  byId("exits").replaceChildren(...rows);
}

/**
 * @param {HTMLElement} list
 * @param {string | null | undefined} about A node's id, or null for the whole flow.
 */
function listProblems(list, about) {
  const items = state.problems.flatMap(({ nodeId, message }) => {
    if (nodeId !== about) return [];
    const item = stamp(inspector, "problem");
    part(item, ".grow").textContent = message;
    return item;
  });
  list.replaceChildren(...items);
}

function goTo(/** @type {Parameters<typeof select>[0]} */ selection) {
  select(selection);
  board.reveal(selectedItem());
  focusInspector();
}

watch(show);

on("click", "[data-select-edge]", (button) => goTo({ edge: Number(button.dataset.selectEdge) }));
on("click", "#next-problem", () => {
  // A problem with no node, such as a tool's, is shown in the agent's own pane.
  const ids = [...new Set(state.problems.map(({ nodeId }) => nodeId))];
  const next = ids[(ids.indexOf(state.selection.nodes[0] ?? null) + 1) % ids.length];
  goTo({ nodes: next ? [next] : [] });
  inspector.classList.add("is-raised");
});
on("click", "[data-show-agent]", () => {
  select({});
  inspector.classList.add("is-raised");
  part(inspector, "[data-pane=agent] :checked").focus();
});
on("click", "[data-widen-inspector]", () => {
  const isWide = byId("editor").classList.toggle("is-wide");
  for (const button of parts(inspector, "[data-widen-inspector]")) button.setAttribute("aria-pressed", String(isWide));
});
on("click", "[data-lower-inspector]", () => {
  select({});
  focusBoard();
});
on("keydown", "#inspector", (_, event) => event.key === "Escape" && focusBoard());
on("keydown", "#board", (_, event) => {
  const item = hit(event, "[data-node-id], [data-edge]");
  if (event.key === "Escape") select({});
  if (!item || (event.key !== "Enter" && event.key !== " ")) return;
  event.preventDefault();
  if (event.shiftKey) item.dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: true }));
  else selectItem(item);
  if (event.key === "Enter") focusInspector();
});
// On a phone the inspector rises over the board.
on("click", "#board [data-node-id]", (card) => innerWidth > 760 || board.reveal(card));
