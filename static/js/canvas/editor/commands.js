// What a button's data-command, or a key, does.
/** @import {NodeType} from "../board/geometry.js" */
import { byId, on } from "../../system/dom.js";
import { arranged } from "../board/arrange.js";
import { parts } from "../board/parts.js";
import { addNode, connect, deleteSelected, editFlow, flow, startFlow } from "./edits.js";
import { focusInspector, selectedNode } from "./inspector.js";
import { board, focusBoard, selectedItem } from "./stage.js";
import { change, redo, select, state, undo, watch } from "./store.js";

/**
 * A node added while a step is selected follows that step.
 * @param {NodeType} type
 */
function add(type) {
  const selected = selectedNode();
  addNode(type, { from: selected?.type === "step" ? selected.id : undefined });
  editNew();
}

export function editNew() {
  board.reveal(selectedItem());
  focusInspector({ replacing: true });
}

/** @param {() => void} action One that may remove the focused element. */
const keepingFocus = (action) => () => {
  action();
  if (!document.activeElement?.checkVisibility() || document.activeElement === document.body) focusBoard();
};

/** @type {Record<string, () => void>} */
export const commands = {
  undo: keepingFocus(undo),
  redo: keepingFocus(redo),
  addStep: () => add("step"),
  addEnd: () => add("end"),
  addHandoff: () => add("handoff"),
  delete() {
    deleteSelected();
    focusBoard();
  },
  duplicate() {
    const node = selectedNode();
    if (!node) return;
    addNode(node.type, { like: node, at: state.doc.layout[node.id] });
    editNew();
  },
  makeStart() {
    const node = selectedNode();
    if (node && node.id !== flow().start) editFlow({ start: node.id });
    focusBoard();
  },
  chooseTarget: () => byId("connect-to").focus(),
  connect() {
    const [node, to] = [selectedNode(), /** @type {HTMLSelectElement} */ (byId("connect-to")).value];
    if (!node || !to) return commands.chooseTarget();
    connect(node.id, to);
    editNew();
  },
  selectAll: () => select({ nodes: flow().nodes.map(({ id }) => id) }),
  arrange() {
    change({ layout: { ...state.doc.layout, ...arranged(flow()) } });
    board.fit();
  },
  startFlow() {
    startFlow();
    editNew();
  },
  removeFlow: keepingFocus(() => change({ flow: null })),
  removeLoose: keepingFocus(() => {
    editFlow({ edges: flow().edges.filter(({ from, to }) => board.boxes.has(from) && board.boxes.has(to)) });
  }),
};

on("click", "[data-command]", (button) => commands[button.dataset.command ?? ""]());
on("keydown", "#connect-to", (_, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  commands.connect();
});

const [undoButton, redoButton] = parts(document, "[data-command=undo], [data-command=redo]");
watch(() => {
  undoButton.setAttribute("aria-disabled", String(!state.past.length));
  redoButton.setAttribute("aria-disabled", String(!state.future.length));
  byId("loose-notice").hidden = board.edges.drawn.every(({ route }) => route);
});
