// Draws each connection as an SVG line and a label. Both carry data-edge (its index), data-from and data-to.
/** @import {Box, Edge} from "./geometry.js" */
/** @import {Route} from "./routes.js" */
import { part, stamp } from "./parts.js";
import { routes } from "./routes.js";

export class Edges {
  /** @type {{line: HTMLElement, label: HTMLElement, edge?: Edge, route?: Route | null}[]} */
  drawn = [];

  /** @param {HTMLElement} board */
  constructor(board) {
    this.board = board;
    this.lines = part(board, ".board-lines");
    this.labels = part(board, ".board-labels");
  }

  /**
   * @param {Edge[]} edges
   * @param {Map<string, Box>} boxes
   */
  draw(edges, boxes) {
    for (const { line, label } of this.drawn.splice(edges.length)) {
      line.remove();
      label.remove();
    }
    routes(edges, boxes).forEach((route, index) => {
      const drawn = (this.drawn[index] ??= {
        line: this.lines.appendChild(part(stamp(this.board, "line"), "g")),
        label: this.labels.appendChild(stamp(this.board, "label")),
      });
      const { line, label } = drawn;
      const edge = edges[index];
      if (drawn.edge !== edge) {
        for (const { dataset } of [line, label]) Object.assign(dataset, { edge: index, from: edge.from, to: edge.to });
        label.title = part(label, ".edge-condition").textContent = edge.condition.trim();
      }
      for (const element of [line, label]) element.toggleAttribute("hidden", !route);
      if (route && route.path !== drawn.route?.path) {
        for (const path of line.querySelectorAll(".edge-line, .edge-reach")) path.setAttribute("d", route.path);
        part(line, ".edge-arrow").setAttribute("transform", `translate(${route.end.x} ${route.end.y})`);
      }
      if (route) {
        const { x, y, width, height } = route.label;
        label.style.translate = `calc(${x + width / 2}px - 50%) calc(${y + height / 2}px - 50%)`;
      }
      Object.assign(drawn, { edge, route });
    });
  }
}
