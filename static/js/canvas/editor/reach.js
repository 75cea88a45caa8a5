// While "Left to test" is open, marks the cards and connections that no kept case reaches.
import { byId, onEvent } from "../../system/dom.js";
import { part, stamp } from "../board/parts.js";
import { board } from "./stage.js";
import { state, watch } from "./store.js";

const toggle = /** @type {HTMLDetailsElement} */ (byId("reach"));
const places = byId("reach-places");

/** @type {Set<string> | null} What is reached, so that a card which was just added is marked at once. */
let reached = null;
let flow = state.doc.flow;

function refresh() {
  if (toggle.open) places.dispatchEvent(new Event("refresh"));
}

function draw() {
  const known = toggle.open ? reached : null;
  /** @param {(string | undefined)[]} place */
  const isGap = (...place) => Boolean(known && !known.has(JSON.stringify(place)));
  for (const [id, card] of board.cards.byId) mark(card, part(card, ".node-tags"), isGap("node", id));
  for (const { line, label, edge } of board.edges.drawn) {
    mark(label, label, line.classList.toggle("is-unreached", isGap("edge", edge?.from, edge?.to)));
  }
}

/**
 * @param {HTMLElement} item
 * @param {HTMLElement} holder Where its badge goes.
 * @param {boolean} isGap
 */
function mark(item, holder, isGap) {
  if (item.classList.contains("is-unreached") === isGap) return;
  if (item.classList.toggle("is-unreached")) holder.append(stamp(toggle, "mark"));
  else part(holder, ".unreached-mark").remove();
}

toggle.addEventListener("toggle", () => {
  refresh();
  draw();
});
toggle.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  toggle.open = false;
  part(toggle, "summary").focus();
});
for (const event of ["draft-saved", "draft-reloaded"]) onEvent(event, refresh);
onEvent("htmx:afterSettle", ({ target }) => {
  const data = target === places && document.getElementById("reach-reached");
  if (!data) return;
  reached = new Set(JSON.parse(data.dataset.places ?? "").map((/** @type {string[]} */ place) => JSON.stringify(place)));
  draw();
});
watch(() => {
  if (flow === state.doc.flow) return;
  flow = state.doc.flow;
  if (toggle.open) draw();
});
refresh();
