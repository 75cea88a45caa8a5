// Where connections run. Each takes the first way that crosses no card and whose label covers nothing.
/** @import {Box, Edge, Point} from "./geometry.js" */
import { around, entryOf, exitOf, overlap } from "./geometry.js";

/**
 * @typedef {[Point, Point, Point, Point]} Curve A cubic Bézier.
 * @typedef {{curves: Curve[], middle: Point, lane?: Box}} Way `lane` is its level stretch, if it has one.
 * @typedef {{path: string, end: Point, label: Box}} Route
 */

const LABEL_WIDTH = 168;
const LETTER_WIDTH = 6.4;
const LANE_GAP = 24;
const LANES = [1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 8, -8, 10, -10];
const TURN = 56;

/**
 * @param {Edge[]} edges
 * @param {Map<string, Box>} boxes
 * @returns {(Route | null)[]} Null for a connection that names a missing node.
 */
export function routes(edges, boxes) {
  const cards = [...boxes.values()];
  /** @type {Box[]} */
  const taken = [];
  return edges.map((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    if (!from || !to) return null;
    const reach = around([from, to]);
    const isNear = (/** @type {Box} */ box) => overlap(box, reach, 12 * LANE_GAP);
    const [nearCards, nearTaken] = [cards.filter(isNear), taken.filter(isNear)];
    const inTheWay = nearCards.filter((card) => card !== from && card !== to);

    const ways = to.x - exitOf(from).x > TURN ? forward(exitOf(from), entryOf(to)) : backward(from, to);
    let [best, lowest] = [ways[0], Infinity];
    for (const way of ways) {
      const claimed = claims(way, edge);
      const covers = (/** @type {Box} */ box) => claimed.some((claim) => overlap(claim, box, 4));
      const hidden = 3 * nearCards.filter(covers).length + 2 * nearTaken.filter(covers).length;
      const cost = hidden < lowest ? hidden + 3 * crossings(way, inTheWay) : hidden;
      if (cost < lowest) [best, lowest] = [way, cost];
      if (!cost) break;
    }
    const claimed = claims(best, edge);
    taken.push(...claimed);
    return { path: pathOf(best.curves), end: entryOf(to), label: claimed[0] };
  });
}

/**
 * @param {Point} start
 * @param {Point} end
 */
export function directPath(start, end) {
  return pathOf([bend(start, end)]);
}

/**
 * @param {Point} start
 * @param {Point} end
 * @returns {Way[]}
 */
function forward(start, end) {
  const direct = bend(start, end);
  const run = Math.min((end.x - start.x) / 2, 180);
  const detours = LANES.map((lane) => {
    const y = (start.y + end.y) / 2 + lane * LANE_GAP;
    const [on, off] = [start.x + run, end.x - run].map((x) => ({ x, y }));
    return through(bend(start, on), bend(off, end));
  });
  return [...[0.5, 0.62, 0.38].map((part) => ({ curves: [direct], middle: along(direct, part) })), ...detours];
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
 * @param {Point} start
 * @param {Point} end
 * @returns {Curve}
 */
function bend(start, end) {
  const pull = Math.abs(end.x - start.x) / 2;
  return [start, { x: start.x + pull, y: start.y }, { x: end.x - pull, y: end.y }, end];
}

/**
 * The room that a way needs, its label's first. The label's size is estimated, so that routing never waits for layout.
 * @param {Way} way
 * @param {Edge} edge
 * @returns {Box[]}
 */
function claims({ middle, lane }, { condition }) {
  const length = (condition.length || 16) * LETTER_WIDTH + 18;
  const [width, height] = length > LABEL_WIDTH ? [LABEL_WIDTH, 40] : [length, 24];
  const label = { x: middle.x - width / 2, y: middle.y - height / 2, width, height };
  return lane ? [label, lane] : [label];
}

/**
 * @param {Way} way
 * @param {Box[]} cards
 */
function crossings({ curves }, cards) {
  const pieces = curves.flatMap((curve) =>
    Array.from({ length: 10 }, (_, step) => around([along(curve, step / 10), along(curve, (step + 1) / 10)])),
  );
  return cards.filter((card) => pieces.some((piece) => overlap(piece, card, 6))).length;
}

/**
 * @param {Curve} curve
 * @param {number} t From 0 to 1.
 */
function along([a, b, c, d], t) {
  const u = 1 - t;
  const [wa, wb, wc, wd] = [u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t];
  return { x: wa * a.x + wb * b.x + wc * c.x + wd * d.x, y: wa * a.y + wb * b.y + wc * c.y + wd * d.y };
}

/** @param {Curve[]} curves */
function pathOf(curves) {
  const text = (/** @type {Point} */ { x, y }) => `${x} ${y}`;
  return `M${text(curves[0][0])}${curves.map((curve) => `C${curve.slice(1).map(text).join(" ")}`).join("")}`;
}
