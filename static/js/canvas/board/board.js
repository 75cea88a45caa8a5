// Draws a flow in a <c-flow-board>, and lets it be explored. It knows nothing of editing.
/** @import {Box, Flow, Layout} from "./geometry.js" */
import { completed } from "./arrange.js";
import { Cards } from "./cards.js";
import { Edges } from "./edges.js";
import { around, boxesOf } from "./geometry.js";
import { navigate } from "./pan-and-zoom.js";
import { part } from "./parts.js";
import { Viewport } from "./viewport.js";

/** A flow opens no smaller than this. A phone cannot show it whole anyway. */
export const READABLE_SCALE = innerWidth > 760 ? 0.55 : 0.75;

export class Board {
  /** @type {Map<string, Box>} */
  boxes = new Map();

  /** @param {HTMLElement} element */
  constructor(element) {
    const { flow, layout, words } = JSON.parse(part(element, "script").textContent ?? "");
    this.element = element;
    this.viewport = new Viewport(element);
    this.cards = new Cards(element, words);
    this.edges = new Edges(element);
    this.draw(flow, completed(flow, layout));
    this.fit(READABLE_SCALE);
    const start = this.boxes.get(flow?.start);
    if (start) this.viewport.reveal(start);
    navigate(this);
    element.classList.add("is-drawn");
  }

  /**
   * @param {Flow | null} flow
   * @param {Layout} layout With a place for every node.
   * @param {boolean} isHasty Whether to route only the connections whose ends moved.
   */
  draw(flow, layout, isHasty = false) {
    flow ??= { start: "", nodes: [], edges: [] };
    this.boxes = boxesOf(flow.nodes, layout);
    this.cards.draw(flow, this.boxes);
    this.edges.draw(flow.edges, this.boxes, isHasty);
  }

  /** @param {number} [smallest] */
  fit(smallest) {
    const boxes = [...this.boxes.values(), ...this.edges.drawn.flatMap(({ route }) => route?.label ?? [])];
    this.viewport.fit(around(boxes.length ? boxes : [{ x: 0, y: 0 }]), smallest);
  }

  /** @param {HTMLElement | undefined} item A card or a label. */
  reveal(item) {
    const { nodeId, edge } = item?.dataset ?? {};
    const box = nodeId === undefined ? this.edges.drawn[Number(edge)]?.route?.label : this.boxes.get(nodeId);
    if (box) this.viewport.glide(() => this.viewport.reveal(box));
  }
}
