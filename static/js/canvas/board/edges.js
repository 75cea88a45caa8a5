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
   * @param {boolean} isHasty Whether to route only the connections whose ends moved.
   */
  draw(edges, boxes, isHasty) {
    for (const { line, label } of this.drawn.splice(edges.length)) {
      line.remove();
      label.remove();
    }
    routes(edges, boxes, isHasty ? this.drawn.map(({ route }) => route) : []).forEach((route, index) => {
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
        part(line, ".edge-arrow").setAttribute("d", `M${route.end.x} ${route.end.y}l-8 -4.5v9z`);
      }
      if (route && route !== drawn.route) {
        const { x, y, width, height } = route.label;
        label.style.maxWidth = height > 24 ? `${width}px` : "";
        Object.assign(label.style, { left: `${x + width / 2}px`, top: `${y + height / 2}px` });
      }
      Object.assign(drawn, { edge, route });
    });
  }
}
