// Pressing a judge's reason highlights the messages that it rests on.
import { on } from "./system/dom.js";

/** @param {HTMLElement | null} pressed */
function highlight(pressed) {
  const cited = pressed?.dataset.evidence?.split(" ") ?? [];
  for (const reason of document.querySelectorAll("[data-evidence]")) {
    reason.setAttribute("aria-pressed", String(reason === pressed));
  }
  for (const message of document.querySelectorAll(".message")) {
    message.classList.toggle("is-highlighted", cited.includes(message.id));
  }
}

highlight(document.querySelector("[data-evidence][aria-pressed=true]"));
on("click", "[data-evidence]", (reason) => {
  highlight(reason);
  document.querySelector(".is-highlighted")?.scrollIntoView({ block: "center" });
});
