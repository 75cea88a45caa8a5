/** @import {Point} from "./geometry.js" */
import { around } from "./geometry.js";

/** @typedef {[Point, Point, Point, Point]} Curve A cubic Bézier. */

const PIECES = 12;

/**
 * Level at both ends.
 * @param {Point} start
 * @param {Point} end
 * @returns {Curve}
 */
export function bend(start, end) {
  const pull = Math.abs(end.x - start.x) / 2;
  return [start, { x: start.x + pull, y: start.y }, { x: end.x - pull, y: end.y }, end];
}

/**
 * @param {Curve} curve
 * @param {number} t From 0 to 1.
 */
export function along([a, b, c, d], t) {
  const u = 1 - t;
  const [wa, wb, wc, wd] = [u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t];
  return { x: wa * a.x + wb * b.x + wc * c.x + wd * d.x, y: wa * a.y + wb * b.y + wc * c.y + wd * d.y };
}

/**
 * Small boxes that cover the curve.
 * @param {Curve} curve
 */
export function piecesOf(curve) {
  const points = Array.from({ length: PIECES + 1 }, (_, step) => along(curve, step / PIECES));
  return points.slice(1).map((point, step) => around([points[step], point]));
}

/** @param {Curve[]} curves */
export function pathOf(curves) {
  const text = (/** @type {Point} */ { x, y }) => `${x} ${y}`;
  return `M${text(curves[0][0])}${curves.map((curve) => `C${curve.slice(1).map(text).join(" ")}`).join("")}`;
}
