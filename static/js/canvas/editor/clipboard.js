// Copy, cut and paste nodes, within a flow or from one agent to another.
import { commands } from "./commands.js";
import { insert, selectedPiece } from "./edits.js";
import { board, focusBoard, selectedItem } from "./stage.js";
import { state } from "./store.js";

const FORMAT = "application/x-raiz-nodes";
const isOnBoard = () => board.element.contains(document.activeElement);

for (const type of /** @type {const} */ (["copy", "cut"])) {
  document.addEventListener(type, (event) => {
    if (!isOnBoard() || !state.selection.nodes.length) return;
    event.preventDefault();
    event.clipboardData?.setData(FORMAT, JSON.stringify(selectedPiece()));
    if (type === "cut") commands.delete();
  });
}

document.addEventListener("paste", (event) => {
  const copied = event.clipboardData?.getData(FORMAT);
  if (!copied || !isOnBoard()) return;
  event.preventDefault();
  insert(JSON.parse(copied), board.viewport.centre);
  board.reveal(selectedItem());
  focusBoard();
});
