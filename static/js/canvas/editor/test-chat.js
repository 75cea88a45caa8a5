// The test chat's window. The server draws the conversation; this opens it, sends on Enter and lights its path.
import { byId, on, onEvent } from "../../system/dom.js";
import { part, parts } from "../board/parts.js";
import { flow } from "./edits.js";
import { board } from "./stage.js";

const chat = byId("test-chat");
const toggle = byId("test-toggle");
const scroller = part(chat, ".test-chat-scroll");
const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const text = /** @type {HTMLTextAreaElement} */ (part(composer, "textarea"));

function follow() {
  const current = chat.hidden ? undefined : byId("chat-log").dataset.currentNode;
  const moves = chat.hidden ? [] : parts(chat, "[data-moved-to]").map(({ dataset }) => dataset.movedTo);
  const trail = [flow().start, ...moves];
  for (const [id, card] of board.cards.byId) card.classList.toggle("is-current", id === current);
  for (const { line, edge } of board.edges.drawn) {
    line.classList.toggle("is-travelled", moves.some((to, turn) => edge?.from === trail[turn] && edge?.to === to));
  }
  board.reveal(board.cards.byId.get(current ?? ""));
  scroller.scrollTop = scroller.scrollHeight;
}

/** @param {boolean} isOpen */
function open(isOpen) {
  chat.hidden = !isOpen;
  toggle.setAttribute("aria-expanded", String(isOpen));
  follow();
  (isOpen ? text : toggle).focus();
}

toggle.addEventListener("click", () => open(true));
on("click", "[data-close-chat]", () => open(false));
on("keydown", "#test-chat", (_, event) => event.key === "Escape" && open(false));
on("htmx:afterSettle", "#chat-log", (log, { target }) => {
  if (target !== log) return;
  follow();
  if (document.activeElement === document.body) text.focus();
});

let sent = "";
text.addEventListener("keydown", (event) => {
  if (event.key === "ArrowUp" && !text.value) text.value = sent;
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

composer.addEventListener("htmx:beforeRequest", (event) => {
  if (!text.value.trim() || chat.querySelector(".typing")) event.preventDefault();
  else sent = text.value;
});
// Only what was stored leaves the box.
onEvent("test-message-sent", () => (text.value = text.value.replace(sent, "")));
