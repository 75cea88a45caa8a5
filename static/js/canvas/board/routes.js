// Where connections run. Each takes the first way that crosses no card and whose label covers nothing.
/** @import {Box, Edge, Point} from "./geometry.js" */
/** @import {Curve} from "./curves.js" */
import { along, bend, pathOf, piecesOf } from "./curves.js";
import { around, entryOf, exitOf, overlap } from "./geometry.js";

/**
 * @typedef {{curves: Curve[], middle: Point, lane?: Box}} Way `lane` is its level stretch, if it has one.
 * @typedef {{path: string, end: Point, label: Box, claimed: Box[], key: string}} Route
 */

const LABEL_WIDTH = 168;
const LETTER_WIDTH = 6.4;
const LANE_GAP = 24;
const LANES = [1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 8, -8, 10, -10];
const TURN = 56;
const LABEL_PLACES = [0.5, 0.62, 0.38, 0.72, 0.28, 0.85];
const COST = { card: 30, label: 20, detour: 10, line: 3 };

/**
 * @param {Edge[]} edges
 * @param {Map<string, Box>} boxes
 * @param {(Route | null | undefined)[]} kept Routes that stay unless their own ends moved, which keeps a drag quick.
 * @returns {(Route | null)[]} Null for a connection that names a missing node.
 */
export function routes(edges, boxes, kept = []) {
  const cards = [...boxes.values()];
  const spans = edges.map(({ from: source, to: target, condition }, index) => {
    const [from, to] = [boxes.get(source), boxes.get(target)];
    if (!from || !to) return null;
    const [start, end] = [exitOf(from), entryOf(to)];
    const key = [start.x, start.y, end.x, end.y].join();
    const route = kept[index]?.key === key ? kept[index] : null;
    return { from, to, start, end, key, route, condition, reach: around([from, to]), isForward: end.x - start.x > TURN };
  });
  const taken = spans.flatMap((span) => span?.route?.claimed ?? []);

  return spans.map((span) => {
    if (!span || span.route) return span?.route ?? null;
    const { from, to, start, end, key, reach } = span;
    const isNear = (/** @type {Box} */ box) => overlap(box, reach, 12 * LANE_GAP);
    const size = labelSize(span.condition);
    const way = cheapest(span.isForward ? forward(start, end, size.width) : backward(from, to), size, {
      ends: [from, to],
      cards: cards.filter(isNear),
      taken: taken.filter(isNear),
      lines: spans.flatMap((other) => (other !== span && other?.isForward && overlap(other.reach, reach) ? other : [])),
    });
    const claimed = claims(way, size);
    taken.push(...claimed);
    return { path: pathOf(way.curves), end, label: claimed[0], claimed, key };
  });
}

/**
 * @param {Way[]} ways The direct ones first.
 * @param {{width: number, height: number}} size The label's.
 * @param {{ends: Box[], cards: Box[], taken: Box[], lines: {start: Point, end: Point, reach: Box}[]}} nearby
 */
function cheapest(ways, size, { ends, cards, taken, lines }) {
  const inTheWay = cards.filter((card) => !ends.includes(card));
  let [best, lowest] = [ways[0], Infinity];
  for (const way of ways) {
    let cost = way.lane ? COST.detour : 0;
    if (cost >= lowest) break;
    const claimed = claims(way, size);
    const covers = (/** @type {Box} */ box) => claimed.some((claim) => overlap(claim, box, 4));
    const isUnderLabel = (/** @type {Box} */ box) => overlap(claimed[0], box);
    cost += COST.card * cards.filter(covers).length + COST.label * taken.filter(covers).length;
    if (cost >= lowest) continue;
    const pieces = way.curves.flatMap(piecesOf);
    cost += COST.card * inTheWay.filter((card) => pieces.some((piece) => overlap(piece, card, 6))).length;
    if (cost >= lowest) continue;
    const hidden = lines.filter(({ start, end, reach }) => isUnderLabel(reach) && piecesOf(bend(start, end)).some(isUnderLabel));
    cost += COST.line * Math.min(3, hidden.length);
    if (cost < lowest) [best, lowest] = [way, cost];
  }
  return best;
}

/**
 * @param {Point} start
 * @param {Point} end
 * @param {number} labelWidth
 * @returns {Way[]}
 */
function forward(start, end, labelWidth) {
  const direct = bend(start, end);
  const [centre, slack] = [(start.x + end.x) / 2, Math.max(0, (end.x - start.x - labelWidth) / 2 - 16)];
  const directs = LABEL_PLACES.map((place) => along(direct, place)).map(({ x, y }) => ({
    curves: [direct],
    middle: { x: Math.max(centre - slack, Math.min(centre + slack, x)), y },
  }));
  const run = Math.min((end.x - start.x) / 2, 180);
  const detours = LANES.map((lane) => {
    const y = (start.y + end.y) / 2 + lane * LANE_GAP;
    const [on, off] = [start.x + run, end.x - run].map((x) => ({ x, y }));
    return through(bend(start, on), bend(off, end));
  });
  return [...directs, ...detours];
}

/**
 * Out to the right, back along a lane between the cards, below or above them, and in from the left.
 * @param {Box} from
 * @param {Box} to
 * @returns {Way[]}
 */
function backward(from, to) {
  const [start, end] = [exitOf(from), entryOf(to)];
  const { y: top, height } = around([from, to]);
  const outside = LANES.map((lane) => (lane > 0 ? top + height : top) + lane * LANE_GAP + Math.sign(lane) * 8);
  const between = height > from.height + to.height + LANE_GAP ? [(start.y + end.y) / 2] : [];
  return [...between, ...outside].map((y) =>
    through(
      [start, { x: start.x + TURN, y: start.y }, { x: start.x + TURN, y }, { x: start.x, y }],
      [{ x: end.x, y }, { x: end.x - TURN, y }, { x: end.x - TURN, y: end.y }, end],
    ),
  );
}

/**
 * @param {Curve} first
 * @param {Curve} last
 * @returns {Way}
 */
function through(first, last) {
  const [on, off] = [first[3], last[0]];
  const middle = { x: (on.x + off.x) / 2, y: on.y };
  return { curves: [first, [on, on, off, off], last], middle, lane: around([on, off]) };
}

/**
 * An estimate, so that routing never waits for layout.
 * @param {string} condition
 */
function labelSize(condition) {
  const length = (condition.length || 16) * LETTER_WIDTH + 18;
  return length > LABEL_WIDTH ? { width: Math.min(LABEL_WIDTH, length / 2 + 40), height: 40 } : { width: length, height: 24 };
}

/**
 * The room that a way needs, its label's first.
 * @param {Way} way
 * @param {{width: number, height: number}} size
 * @returns {Box[]}
 */
function claims({ middle, lane }, { width, height }) {
  const label = { x: middle.x - width / 2, y: middle.y - height / 2, width, height };
  return lane ? [label, lane] : [label];
}
