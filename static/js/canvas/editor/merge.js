// Joins two editors' changes to one flow, when they did not touch the same thing.
/** @import {Edge, Flow, Layout} from "../board/geometry.js" */

/** Stands for a value that each changed in their own way. */
const CLASH = Symbol("clash");

/**
 * @param {Flow | null} base What both began from.
 * @param {Flow | null} mine
 * @param {Flow | null} theirs
 * @returns {Flow | undefined} Nothing when someone has to choose.
 */
export function mergedFlow(base, mine, theirs) {
  if (!base || !mine || !theirs) return undefined;
  const joined = merged(keyed(base), keyed(mine), keyed(theirs));
  if (joined === CLASH) return undefined;
  /** @type {Flow} */
  const flow = { start: joined.start, nodes: Object.values(joined.nodes), edges: Object.values(joined.edges) };
  // One may have connected a node that the other deleted.
  const cited = [flow.start, ...flow.edges.flatMap(({ from, to }) => [from, to])];
  return cited.every((id) => !id || `#${id}` in joined.nodes) ? flow : undefined;
}

/**
 * Their places, but for the cards that were moved here.
 * @param {Layout} base
 * @param {Layout} mine
 * @param {Layout} theirs
 * @returns {Layout}
 */
export function mergedLayout(base, mine, theirs) {
  return { ...mine, ...theirs, ...Object.fromEntries(Object.entries(mine).filter(([id, place]) => !same(place, base[id]))) };
}

/**
 * @param {any} one
 * @param {any} other
 * @returns {boolean}
 */
export function same(one, other) {
  if (!(one instanceof Object && other instanceof Object)) return one === other;
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => same(one[key], other[key]));
}

/**
 * @param {any} base
 * @param {any} mine
 * @param {any} theirs
 * @returns {any}
 */
function merged(base, mine, theirs) {
  if (same(mine, theirs) || same(base, theirs)) return mine;
  if (same(base, mine)) return theirs;
  if (![base, mine, theirs].every((value) => value instanceof Object)) return CLASH;
  const entries = Object.keys({ ...theirs, ...mine }).map((key) => [key, merged(base[key], mine[key], theirs[key])]);
  if (entries.some(([, value]) => value === CLASH)) return CLASH;
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * The # keeps an id that is a number in its place: an object would sort it.
 * @param {Flow} flow
 */
function keyed({ start, nodes, edges }) {
  /** @type {Record<string, Edge>} */
  const byEnds = {};
  for (const edge of edges) {
    let key = JSON.stringify([edge.from, edge.to]);
    while (key in byEnds) key += "+";
    byEnds[key] = edge;
  }
  return { start, nodes: Object.fromEntries(nodes.map((node) => [`#${node.id}`, node])), edges: byEnds };
}
