// Finds a node by its name or its instructions, and goes to it.
import { openDialog } from "../../system/dialog.js";
import { byId, on } from "../../system/dom.js";
import { centreOf } from "../board/geometry.js";
import { hit, part, parts, stamp } from "../board/parts.js";
import { flow } from "./edits.js";
import { board, focusBoard } from "./stage.js";
import { select } from "./store.js";

const finder = /** @type {HTMLDialogElement} */ (byId("finder"));
const query = /** @type {HTMLInputElement} */ (part(finder, "input"));
const list = part(finder, "ul");

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function search() {
  const has = (/** @type {string} */ text) => plain(text).includes(plain(query.value.trim()));
  const { nodes } = flow();
  const found = new Set([...nodes.filter(({ id, label }) => has(label || id)), ...nodes.filter((node) => has(node.instructions))]);
  const rows = [...found].map(({ id, type, label, instructions }) => {
    const row = stamp(finder, "found");
    Object.assign(part(row, "button").dataset, { found: id, type });
    part(row, "[data-name]").textContent = label || id;
    part(row, "[data-text]").textContent = (type === "step" && instructions.slice(0, 120)) || board.cards.words.types[type];
    return row;
  });
  list.replaceChildren(...rows);
}

function open() {
  query.value = "";
  search();
  openDialog(finder);
}

query.addEventListener("input", search);
on("click", "#find-node", open);
on("keydown", "#board", (_, event) => {
  if (event.key !== "/") return;
  event.preventDefault();
  open();
});
on("keydown", "#finder", (_, event) => {
  const stops = [query, ...parts(list, "button")];
  const at = stops.findIndex((stop) => stop === document.activeElement);
  if (event.key === "ArrowDown") stops[at + 1]?.focus();
  else if (event.key === "ArrowUp") stops[at - 1]?.focus();
  else if (event.key === "Enter" && hit(event, "input")) stops[1]?.click();
  else return;
  event.preventDefault();
});
on("click", "[data-found]", ({ dataset: { found = "" } }) => {
  const [box, { viewport }] = [board.boxes.get(found), board];
  finder.close();
  select({ nodes: [found] });
  if (box) viewport.glide(() => viewport.centreOn(centreOf(box), Math.max(viewport.scale, 0.9)));
  focusBoard();
});
