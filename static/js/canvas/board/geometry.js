/**
 * @typedef {"step" | "end" | "handoff"} NodeType
 * @typedef {{id: string, type: NodeType, label: string, instructions: string, outcome: string}} FlowNode
 * @typedef {{id?: string, from: string, to: string, condition: string}} Edge Its id lasts only while it is being edited.
 * @typedef {{start: string, nodes: FlowNode[], edges: Edge[]}} Flow
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Box
 * @typedef {Record<string, Point>} Layout Each card's top left corner.
 */

export const GRID = 10;
export const CARD_WIDTH = 220;
export const COLUMN = CARD_WIDTH + 200;
export const ROW_GAP = 60;

/** @param {NodeType} type */
export const cardHeight = (type) => (type === "step" ? 100 : 60);

/** @param {Point} point */
export const snapped = ({ x, y }) => ({ x: Math.round(x / GRID) * GRID, y: Math.round(y / GRID) * GRID });

/** @param {Box} box */
export const exitOf = (box) => ({ x: box.x + box.width, y: box.y + box.height / 2 });

/** @param {Box} box */
export const entryOf = (box) => ({ x: box.x, y: box.y + box.height / 2 });

/** @param {Box} box */
export const centreOf = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

/** @param {Box} box As an SVG path. */
export const outlineOf = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;

/**
 * @param {FlowNode[]} nodes
 * @param {Layout} layout
 * @returns {Map<string, Box>}
 */
export function boxesOf(nodes, layout) {
  return new Map(nodes.map(({ id, type }) => [id, { ...layout[id], width: CARD_WIDTH, height: cardHeight(type) }]));
}

/**
 * @param {Box} one
 * @param {Box} other
 */
export function overlap(one, other, margin = 0) {
  return (
    one.x < other.x + other.width + margin &&
    other.x < one.x + one.width + margin &&
    one.y < other.y + other.height + margin &&
    other.y < one.y + one.height + margin
  );
}

/**
 * The smallest box that holds them all.
 * @param {(Point & Partial<Box>)[]} things
 * @returns {Box}
 */
export function around(things) {
  let [x, y, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const thing of things) {
    x = Math.min(x, thing.x);
    y = Math.min(y, thing.y);
    right = Math.max(right, thing.x + (thing.width ?? 0));
    bottom = Math.max(bottom, thing.y + (thing.height ?? 0));
  }
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * The first place, from `wanted` downwards, where a card touches no other.
 * @param {Point} wanted
 * @param {NodeType} type
 * @param {Box[]} others
 */
export function freeSpot(wanted, type, others) {
  const box = { ...snapped(wanted), width: CARD_WIDTH, height: cardHeight(type) };
  while (others.some((other) => overlap(box, other, ROW_GAP / 2))) box.y += 2 * GRID;
  return { x: box.x, y: box.y };
}
