// Copies the marks of the page's list of places onto the board, where a click follows that place's link.
import { Board } from "./canvas/board/board.js";
import { hit, part, parts } from "./canvas/board/parts.js";
import { byId, onEvent } from "./system/dom.js";

const PLACES = ".node, .edge, .edge-label";
const element = document.getElementById("failure-map");
if (element) layOver(new Board(element));
onEvent("htmx:afterSettle", ({ target }) => target?.id === "places" && byId("chosen").scrollIntoView({ block: "nearest" }));

/** @param {Board} board */
function layOver(board) {
  const { element } = board;
  const items = parts(element, PLACES);
  for (const item of items) {
    const link = linkOf(item);
    item.dataset.state = link.dataset.state;
    const mark = part(link, "[data-mark]").cloneNode(true);
    if (item.matches(".node")) part(item, ".node-tags").append(mark);
    if (item.matches(".edge-label")) item.append(mark);
  }
  showChosen(board, items);

  /** @param {Event} event */
  const choose = (event) => {
    const item = hit(event, PLACES);
    if (!item) return;
    event.preventDefault();
    linkOf(item).click();
  };
  element.addEventListener("click", choose);
  element.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && choose(event));
  onEvent("htmx:afterSettle", ({ target }) => target?.id === "places" && showChosen(board, items));
}

/**
 * @param {Board} board
 * @param {HTMLElement[]} items
 */
function showChosen(board, items) {
  for (const item of items) {
    const isChosen = linkOf(item).hasAttribute("aria-current");
    if (item.matches(".edge")) item.classList.toggle("is-selected", isChosen);
    else item.ariaPressed = String(isChosen);
    if (isChosen) board.reveal(item);
  }
}

/** @param {HTMLElement} item A card, a line or a line's label. */
function linkOf({ dataset: { nodeId, edge } }) {
  const key = nodeId === undefined ? `edge:${edge}` : `node:${nodeId}`;
  return part(byId("places"), `[data-place="${CSS.escape(key)}"]`);
}
