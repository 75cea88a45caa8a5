// What a button's data-command, or a key, does.
/** @import {NodeType, Point} from "../board/geometry.js" */
import { openDialog } from "../../system/dialog.js";
import { byId, on } from "../../system/dom.js";
import { toast } from "../../system/toast.js";
import { arranged } from "../board/arrange.js";
import { parts } from "../board/parts.js";
import { addNode, connect, deleteSelected, editFlow, flow, insert, selectedPiece, startFlow } from "./edits.js";
import { focusInspector, selectedNode } from "./inspector.js";
import { board, focusBoard, selectedItem } from "./stage.js";
import { change, select, state, steps, travel, watch } from "./store.js";

/**
 * A node added while a step is selected follows that step.
 * @param {NodeType} type
 * @param {Point} [at]
 */
function add(type, at) {
  const selected = selectedNode();
  addNode(type, { from: selected?.type === "step" ? selected.id : undefined, at });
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

/** @param {"undo" | "redo"} way */
function goBack(way) {
  if (travel(way)) toast(byId("editor").dataset.changedSince ?? "", "info");
}

/** @type {Record<string, (at?: Point) => void>} */
export const commands = {
  undo: keepingFocus(() => goBack("undo")),
  redo: keepingFocus(() => goBack("redo")),
  addStep: (at) => add("step", at),
  addEnd: (at) => add("end", at),
  addHandoff: (at) => add("handoff", at),
  delete() {
    deleteSelected();
    focusBoard();
  },
  edit: () => focusInspector(),
  duplicate() {
    if (!state.selection.nodes.length) return;
    insert(selectedPiece());
    board.reveal(selectedItem());
    focusBoard();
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
  showShortcuts: () => openDialog(byId("shortcuts")),
  selectAll: () => select({ nodes: flow().nodes.map(({ id }) => id) }),
  arrange() {
    change({ layout: { ...state.doc.layout, ...arranged(flow()) } });
    board.viewport.glide(() => board.fit());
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
  undoButton.setAttribute("aria-disabled", String(!steps.past.length));
  redoButton.setAttribute("aria-disabled", String(!steps.future.length));
  byId("loose-notice").hidden = board.edges.drawn.every(({ route }) => route);
});
