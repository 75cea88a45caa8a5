// A layered layout: a flow reads from left to right, and each card sits level with those that lead to it.
/** @import {Flow, Layout} from "./geometry.js" */
import { boxesOf, cardHeight, COLUMN, freeSpot, ROW_GAP, snapped } from "./geometry.js";

/**
 * @param {Flow} flow
 * @returns {Layout}
 */
export function arranged(flow) {
  const sources = forwardSources(flow);
  /** @type {Map<string, number>} */
  const columns = new Map();
  for (const [id, from] of sources) columns.set(id, Math.max(-1, ...from.map((one) => columns.get(one) ?? 0)) + 1);

  /** @type {Map<string, number>} */
  const middles = new Map();
  const corners = [];
  for (let column = 0; middles.size < flow.nodes.length; column++) {
    const cards = flow.nodes
      .filter(({ id }) => columns.get(id) === column)
      .map(({ id, type }) => {
        const wanted = mean((sources.get(id) ?? []).map((source) => middles.get(source) ?? 0));
        return { id, wanted, middle: wanted, height: cardHeight(type) };
      })
      .sort((one, other) => one.wanted - other.wanted || Number(other.id === flow.start) - Number(one.id === flow.start));
    let floor = -Infinity;
    for (const card of cards) {
      card.middle = Math.max(card.wanted, floor + card.height / 2);
      floor = card.middle + card.height / 2 + ROW_GAP;
    }
    const pushedDown = mean(cards.map((card) => card.middle - card.wanted));
    for (const { id, middle, height } of cards) {
      middles.set(id, middle - pushedDown);
      corners.push([id, snapped({ x: column * COLUMN, y: middle - pushedDown - height / 2 })]);
    }
  }
  return Object.fromEntries(corners);
}

/**
 * The layout, with a place for every node that had none.
 * @param {Flow | null} flow
 * @param {Layout} layout
 * @returns {Layout}
 */
export function completed(flow, layout) {
  const missing = flow?.nodes.filter(({ id }) => !Object.hasOwn(layout, id)) ?? [];
  if (!flow || !missing.length) return layout;
  const ideal = arranged(flow);
  const placed = flow.nodes.filter((node) => !missing.includes(node));
  for (const node of missing) {
    layout = { ...layout, [node.id]: freeSpot(ideal[node.id], node.type, [...boxesOf(placed, layout).values()]) };
    placed.push(node);
  }
  return layout;
}

/**
 * What leads to each node, less the connections that go back. A node comes after all its sources.
 * @param {Flow} flow
 */
function forwardSources({ start, nodes, edges }) {
  const unvisited = new Set(nodes.map(({ id }) => id));
  /** @type {string[]} */
  const order = [];
  /** @param {string} id */
  const visit = (id) => {
    if (!unvisited.delete(id)) return;
    for (const edge of edges) if (edge.from === id) visit(edge.to);
    order.unshift(id);
  };
  [start, ...unvisited].forEach(visit);

  /** @type {Map<string, string[]>} */
  const sources = new Map();
  for (const id of order) {
    sources.set(
      id,
      edges.filter((edge) => edge.to === id && sources.has(edge.from)).map((edge) => edge.from),
    );
  }
  return sources;
}

/** @param {number[]} numbers */
function mean(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0) / (numbers.length || 1);
}
