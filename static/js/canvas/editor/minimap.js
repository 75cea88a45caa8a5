// A map of a large flow, which shows what is in view. Pressing it goes there.
import { byId } from "../../system/dom.js";
import { around, outlineOf } from "../board/geometry.js";
import { part } from "../board/parts.js";
import { board } from "./stage.js";
import { state, watch } from "./store.js";

const FEWEST_NODES = 15;
const PADDING = 120;
const map = /** @type {SVGSVGElement} */ (/** @type {Element} */ (byId("minimap")));
const [cards, marked, view] = ["cards", "marked", "view"].map((name) => part(map, `.minimap-${name}`));

const drawView = () => map.hasAttribute("hidden") || view.setAttribute("d", outlineOf(board.viewport.view));

/** @type {Partial<typeof state>} */
let shown = {};
watch(() => {
  if (shown.doc === state.doc && shown.problems === state.problems) return;
  shown = { ...state };
  const boxes = [...board.boxes.values()];
  if (map.toggleAttribute("hidden", boxes.length < FEWEST_NODES)) return;
  const { x, y, width, height } = around(boxes);
  map.setAttribute("viewBox", [x - PADDING, y - PADDING, width + 2 * PADDING, height + 2 * PADDING].join(" "));
  cards.setAttribute("d", boxes.map(outlineOf).join(""));
  const troubled = state.problems.flatMap(({ nodeId }) => board.boxes.get(nodeId ?? "") ?? []);
  marked.setAttribute("d", troubled.map(outlineOf).join(""));
});
board.viewport.addEventListener("move", drawView);
new ResizeObserver(drawView).observe(board.element);
new ResizeObserver(drawView).observe(map);

/** @param {PointerEvent} event */
function goTo({ clientX, clientY }) {
  board.viewport.centreOn(new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM()?.inverse()));
}

map.addEventListener("pointerdown", (event) => {
  map.setPointerCapture(event.pointerId);
  goTo(event);
});
map.addEventListener("pointermove", (event) => map.hasPointerCapture(event.pointerId) && goTo(event));
