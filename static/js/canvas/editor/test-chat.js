// The test chat's window. The server draws the conversation; this opens it, sends on Enter and lights the current node.
import { byId, on, onEvent } from "../../system/dom.js";
import { part } from "../board/parts.js";
import { board } from "./stage.js";

const chat = byId("test-chat");
const toggle = byId("test-toggle");
const scroller = part(chat, ".test-chat-scroll");
const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const text = /** @type {HTMLTextAreaElement} */ (part(composer, "textarea"));

function follow() {
  const current = chat.hidden ? undefined : byId("chat-log").dataset.currentNode;
  for (const [id, card] of board.cards.byId) card.classList.toggle("is-current", id === current);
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
on("htmx:afterSettle", "#chat-log", () => {
  follow();
  if (document.activeElement === document.body) text.focus();
});

text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

let sent = "";
composer.addEventListener("htmx:beforeRequest", (event) => {
  sent = text.value;
  if (!sent.trim() || chat.querySelector(".typing")) event.preventDefault();
});
// Only what was stored leaves the box.
onEvent("test-message-sent", () => (text.value = text.value.replace(sent, "")));
