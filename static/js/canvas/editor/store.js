// What is being edited, what is selected, and the way back. Values are replaced, never changed in place.
/** @import {Flow, Layout} from "../board/geometry.js" */
import { byId } from "../../system/dom.js";
import { completed } from "../board/arrange.js";

/**
 * @typedef {{flow: Flow | null, layout: Layout} & Record<string, any>} Doc The draft's fields, and the layout.
 * @typedef {{nodes: string[], edge: number | null}} Selection
 * @typedef {{fields: Partial<Doc>, selection: Selection}} Step
 */

const MAX_STEPS = 200;

/** @type {{agent: any, draft: any, fields: string[], canEdit: boolean}} */
export const loaded = JSON.parse(byId("canvas-data").textContent ?? "");

/** @type {Selection} */
export const NOTHING = { nodes: [], edge: null };

export const state = {
  doc: docOf(loaded.agent, loaded.draft, {}),
  selection: NOTHING,
  /** @type {{nodeId: string | null, message: string}[]} */
  problems: loaded.draft.problems,
  /** @type {Step[]} */
  past: [],
  /** @type {Step[]} */
  future: [],
};

/** @type {(() => void)[]} */
const watchers = [];
let lastGesture = "";

/**
 * @param {any} agent As the API gives it.
 * @param {any} draft
 * @param {Layout} known Places for nodes that have none stored.
 * @returns {Doc}
 */
export function docOf(agent, draft, known) {
  const content = { ...pick(agent, loaded.fields), ...draft.candidate };
  return { ...content, layout: completed(content.flow, { ...known, ...agent.layout }) };
}

/**
 * @param {Record<string, any>} from
 * @param {string[]} names
 */
export function pick(from, names) {
  return Object.fromEntries(names.map((name) => [name, from[name]]));
}

/** @param {() => void} watcher Called now, and after every change. */
export function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

export function announce() {
  const { nodes, edge } = state.selection;
  const { flow } = state.doc;
  const present = nodes.filter((id) => flow?.nodes.some((node) => node.id === id));
  if (present.length < nodes.length || (edge !== null && !flow?.edges[edge])) state.selection = { nodes: present, edge: null };
  for (const watcher of watchers) watcher();
}

/** @param {Partial<Selection>} selection */
export function select(selection) {
  state.selection = { ...NOTHING, ...selection };
  endGesture();
  announce();
}

/**
 * @param {Partial<Doc>} fields
 * @param {string} [gesture] Changes in a row with the same one, such as a drag, are undone together.
 */
export function change(fields, gesture = "") {
  if (!gesture || gesture !== lastGesture) state.past = [...state.past.slice(-MAX_STEPS), stepBack(fields)];
  lastGesture = gesture;
  state.future = [];
  apply(fields);
}

export const isInGesture = () => Boolean(lastGesture);

export function endGesture() {
  lastGesture = "";
}

export const undo = () => travel(state.past, state.future);
export const redo = () => travel(state.future, state.past);

/**
 * Take what changed elsewhere. Steps that touch those fields are forgotten: undoing them would overwrite that work.
 * @param {Partial<Doc>} fields
 */
export function adopt(fields) {
  const isUntouched = (/** @type {Step} */ step) => !Object.keys(step.fields).some((name) => name in fields);
  state.past = state.past.filter(isUntouched);
  state.future = state.future.filter(isUntouched);
  if ("flow" in fields && state.selection.edge !== null) {
    const { from, to } = state.doc.flow?.edges[state.selection.edge] ?? {};
    const now = fields.flow?.edges[state.selection.edge];
    if (now?.from !== from || now?.to !== to) state.selection = NOTHING;
  }
  endGesture();
  apply(fields);
}

/**
 * @param {Step[]} from
 * @param {Step[]} to
 */
function travel(from, to) {
  const step = from.pop();
  if (!step) return;
  to.push(stepBack(step.fields));
  state.selection = step.selection;
  endGesture();
  apply(step.fields);
}

/** @param {Partial<Doc>} fields */
function stepBack(fields) {
  return { fields: pick(state.doc, Object.keys(fields)), selection: state.selection };
}

/** @param {Partial<Doc>} fields */
function apply(fields) {
  const doc = { ...state.doc, ...fields };
  state.doc = { ...doc, layout: completed(doc.flow, doc.layout) };
  announce();
}
