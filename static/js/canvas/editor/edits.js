// The changes that can be made to a flow. Whether the result is valid is for the server to say.
/** @import {Box, Edge, Flow, FlowNode, Layout, NodeType, Point} from "../board/geometry.js" */
import { byId } from "../../system/dom.js";
import { around, boxesOf, CARD_WIDTH, cardHeight, COLUMN, freeSpot, overlap, ROW_GAP, snapped } from "../board/geometry.js";
import { newId, pick } from "./merge.js";
import { board } from "./stage.js";
import { change, select, state } from "./store.js";

const words = byId("editor").dataset;

/** @returns {Flow} */
export const flow = () => state.doc.flow ?? { start: "", nodes: [], edges: [] };

export function startFlow() {
  const first = { ...newNode("step"), label: words.firstStep ?? "", instructions: words.firstInstructions ?? "" };
  const last = newNode("end");
  const edges = [newEdge(first.id, last.id, words.firstCondition)];
  const layout = { ...state.doc.layout, [first.id]: { x: 0, y: 0 }, [last.id]: { x: COLUMN, y: 20 } };
  change({ flow: { start: first.id, nodes: [first, last], edges }, layout });
  select({ nodes: [first.id] });
}

/**
 * @param {NodeType} type
 * @param {{from?: string, at?: Point}} options `from` connects to it; `at` is its left edge's middle.
 */
export function addNode(type, { from, at } = {}) {
  const node = newNode(type);
  const [source, { centre }] = [board.boxes.get(from ?? ""), board.viewport];
  at ??= source ? { x: source.x + COLUMN, y: source.y + source.height / 2 } : { x: centre.x - CARD_WIDTH / 2, y: centre.y };
  const corner = freeSpot({ x: at.x, y: at.y - cardHeight(type) / 2 }, type, [...board.boxes.values()]);
  const { start, nodes, edges } = flow();
  change({
    flow: {
      start: start || (type === "step" ? node.id : ""),
      nodes: [...nodes, node],
      edges: from ? [...edges, newEdge(from, node.id)] : edges,
    },
    layout: { ...state.doc.layout, [node.id]: corner },
  });
  select({ nodes: [node.id] });
}

/** The selected nodes, where they stand, and the connections among them. */
export function selectedPiece() {
  const ids = state.selection.nodes;
  return {
    nodes: flow().nodes.filter(({ id }) => ids.includes(id)),
    edges: flow().edges.filter(({ from, to }) => ids.includes(from) && ids.includes(to)),
    layout: pick(state.doc.layout, ids),
  };
}

/**
 * Add a copy, below whatever is in its way.
 * @param {{nodes: FlowNode[], edges: Edge[], layout: Layout}} piece
 * @param {Point} [centre] Without it, the copy starts from where the piece stood.
 */
export function insert(piece, centre) {
  const boxes = [...boxesOf(piece.nodes, piece.layout).values()];
  const whole = around(boxes);
  const by = snapped(centre ? { x: centre.x - whole.x - whole.width / 2, y: centre.y - whole.y - whole.height / 2 } : { x: 0, y: 0 });
  const others = [...board.boxes.values()];
  const collides = (/** @type {Box} */ box) => others.some((other) => overlap({ ...box, x: box.x + by.x, y: box.y + by.y }, other, ROW_GAP / 2));
  while (boxes.some(collides)) by.y += ROW_GAP;

  const layout = { ...state.doc.layout };
  const newIds = new Map();
  const nodes = piece.nodes.map((node) => {
    const [id, { x, y }] = [newId(node.type), piece.layout[node.id]];
    newIds.set(node.id, id);
    layout[id] = { x: x + by.x, y: y + by.y };
    return { ...node, id };
  });
  const edges = piece.edges.map(({ from, to, condition }) => newEdge(newIds.get(from), newIds.get(to), condition));
  const start = flow().start || (nodes.find(({ type }) => type === "step")?.id ?? "");
  change({ flow: { start, nodes: [...flow().nodes, ...nodes], edges: [...flow().edges, ...edges] }, layout });
  select({ nodes: [...newIds.values()] });
}

/**
 * @param {string} from
 * @param {string} to
 */
export function connect(from, to) {
  editFlow({ edges: [...flow().edges, newEdge(from, to)] });
  select({ edge: flow().edges.length - 1 });
}

/**
 * @param {Partial<FlowNode & Edge>} fields Of the selected node or connection.
 * @param {string} [gesture]
 */
export function editSelected(fields, gesture) {
  const { nodes, edge } = state.selection;
  if (edge !== null) editFlow({ edges: flow().edges.with(edge, { ...flow().edges[edge], ...fields }) }, gesture);
  else editFlow({ nodes: flow().nodes.map((node) => (node.id === nodes[0] ? { ...node, ...fields } : node)) }, gesture);
}

export function deleteSelected() {
  const { nodes: ids, edge: chosen } = state.selection;
  if (!ids.length && chosen === null) return;
  const { start, nodes, edges } = flow();
  editFlow({
    start: ids.includes(start) ? "" : start,
    nodes: nodes.filter(({ id }) => !ids.includes(id)),
    edges: edges.filter(({ from, to }, index) => index !== chosen && !ids.includes(from) && !ids.includes(to)),
  });
  select({});
}

/**
 * @param {Layout} from Where the selected nodes stood.
 * @param {Point} by
 * @param {string} gesture
 */
export function moveSelected(from, by, gesture) {
  const { layout } = state.doc;
  const moved = state.selection.nodes
    .map((id) => /** @type {const} */ ([id, snapped({ x: from[id].x + by.x, y: from[id].y + by.y })]))
    .filter(([id, { x, y }]) => x !== layout[id].x || y !== layout[id].y);
  if (moved.length) change({ layout: { ...layout, ...Object.fromEntries(moved) } }, gesture);
}

/**
 * @param {Partial<Flow>} fields
 * @param {string} [gesture]
 */
export function editFlow(fields, gesture) {
  change({ flow: { ...flow(), ...fields } }, gesture);
}

/**
 * @param {NodeType} type
 * @returns {FlowNode}
 */
function newNode(type) {
  const [kind, labels] = [board.cards.words.types[type], new Set(flow().nodes.map(({ label }) => label))];
  let number = flow().nodes.filter((node) => node.type === type).length + 1;
  while (labels.has(`${kind} ${number}`)) number++;
  return { id: newId(type), type, label: `${kind} ${number}`, instructions: "", outcome: "resolved" };
}

/**
 * @param {string} from
 * @param {string} to
 * @returns {Edge}
 */
function newEdge(from, to, condition = "") {
  return { id: newId("edge"), from, to, condition };
}
