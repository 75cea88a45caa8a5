// What is being edited, what is selected, and the way back. Values are replaced, never changed in place.
/** @import {Doc} from "./merge.js" */
/** @import {Snapshot} from "./replica.js" */
import { byId } from "../../system/dom.js";
import { Replica } from "./replica.js";
import { Steps } from "./undo.js";

/**
 * @typedef {{nodes: string[], edge: number | null}} Selection
 * @typedef {{nodes: string[], edgeId?: string}} Place A selection that outlasts changes to the list of connections.
 * @typedef {{nodeId: string | null, message: string}} Problem
 * @typedef {Snapshot & {problems: Problem[], conflicts: string[], versions: number[], settings: object}} Stored
 */

/** @type {{stored: Stored, syncUrl: string, saveUrl: string, canEdit: boolean}} */
export const loaded = JSON.parse(byId("canvas-data").textContent ?? "");

/** @type {Selection} */
export const NOTHING = { nodes: [], edge: null };

export const replica = new Replica(loaded.stored);
/** @type {Steps<Place>} */
export const steps = new Steps();

export const state = {
  get doc() {
    return replica.doc;
  },
  selection: NOTHING,
  problems: loaded.stored.problems,
};

/** @type {(() => void)[]} */
const watchers = [];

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
 * An action of this editor's, which can be undone.
 * @param {Partial<Doc>} fields
 * @param {string} [gesture] Changes in a row with the same one, such as a drag, are undone together.
 */
export function change(fields, gesture) {
  const [before, place] = [state.doc, currentPlace()];
  replica.edit({ ...before, ...fields });
  steps.add({ before, after: state.doc, place }, gesture);
  goTo(place);
}

export const isInGesture = () => Boolean(steps.gesture);

export function endGesture() {
  steps.gesture = "";
}

/**
 * @param {"undo" | "redo"} way
 * @returns {boolean} Whether some of the action stays, because others have changed it since.
 */
export function travel(way) {
  const arrival = steps.travel(way, state.doc, currentPlace());
  if (!arrival) return false;
  replica.edit(arrival.doc);
  goTo(arrival.place);
  return arrival.isPartial;
}

/** @param {Stored} stored What the server holds now. */
export function adopt(stored) {
  const place = currentPlace();
  replica.receive(stored);
  state.problems = stored.problems;
  goTo(place);
}

/** @returns {Place} */
function currentPlace() {
  const { nodes, edge } = state.selection;
  return { nodes, edgeId: state.doc.flow?.edges[edge ?? -1]?.id };
}

/** @param {Place} place */
function goTo({ nodes, edgeId }) {
  const index = state.doc.flow?.edges.findIndex(({ id }) => id === edgeId) ?? -1;
  const edge = index < 0 ? null : index;
  if (nodes !== state.selection.nodes || edge !== state.selection.edge) state.selection = { nodes, edge };
  announce();
}
