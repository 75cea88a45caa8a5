// Keeps the cards that the server drew in step with a flow.
/** @import {Box, Flow, FlowNode} from "./geometry.js" */
import { part, parts, stamp } from "./parts.js";

/** @typedef {{types: Record<string, string>, outcomes: Record<string, string>}} Words */

export class Cards {
  /** @type {WeakMap<HTMLElement, FlowNode>} */
  #shown = new WeakMap();
  /** @type {WeakMap<HTMLElement, string>} */
  #placed = new WeakMap();

  /**
   * @param {HTMLElement} board
   * @param {Words} words
   */
  constructor(board, words) {
    this.board = board;
    this.words = words;
    this.layer = part(board, ".board-cards");
    this.byId = new Map(parts(this.layer, ".node").map((card) => [card.dataset.nodeId ?? "", card]));
  }

  /**
   * @param {Flow} flow
   * @param {Map<string, Box>} boxes
   */
  draw(flow, boxes) {
    for (const [id, card] of this.byId) {
      if (!boxes.has(id) && this.byId.delete(id)) card.remove();
    }
    for (const node of flow.nodes) {
      const card = this.byId.get(node.id) ?? this.layer.appendChild(stamp(this.board, "card"));
      this.byId.set(node.id, card);
      if (this.#shown.get(card) !== node) this.#fill(card, node);
      this.#place(card, /** @type {Box} */ (boxes.get(node.id)));
      card.classList.toggle("is-start", node.id === flow.start);
    }
  }

  /** @param {{nodeId: string | null, message: string}[]} problems */
  mark(problems) {
    for (const [id, card] of this.byId) {
      const messages = problems.filter(({ nodeId }) => nodeId === id).map(({ message }) => message);
      const mark = part(card, ".node-problems");
      if (mark.title === messages.join("\n")) continue;
      mark.hidden = !messages.length;
      mark.title = messages.join("\n");
      part(mark, "[data-count]").textContent = String(messages.length);
      part(mark, ".sr-only").textContent = mark.title;
    }
  }

  /**
   * @param {HTMLElement} card
   * @param {Box} box
   */
  #place(card, { x, y, width, height }) {
    const style = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    if (this.#placed.get(card) !== style) card.style.cssText = style;
    this.#placed.set(card, style);
  }

  /**
   * @param {HTMLElement} card
   * @param {FlowNode} node
   */
  #fill(card, node) {
    this.#shown.set(card, node);
    Object.assign(card.dataset, { nodeId: node.id, type: node.type });
    const kind = this.words.types[node.type];
    part(card, ".node-name").textContent = node.label || node.id;
    part(card, ".node-kind").textContent = node.type === "end" ? `${kind} · ${this.words.outcomes[node.outcome]}` : kind;
    part(card, ".node-text").textContent = node.instructions.slice(0, 160);
  }
}
