// The side panel is open while it has content. Emptying it also ends whatever polled inside it.
import { on } from "./dom.js";

const panel = document.getElementById("side-panel");
const toggle = document.getElementById("panel-toggle");

export function closePanel() {
  panel?.replaceChildren();
  toggle?.focus();
}

if (panel) {
  new MutationObserver(() => {
    toggle?.setAttribute("aria-expanded", String(panel.hasChildNodes()));
    if (document.activeElement === toggle) panel.querySelector("section")?.focus();
  }).observe(panel, { childList: true });
}

on("htmx:beforeRequest", "#panel-toggle[aria-expanded=true]", (_, event) => {
  event.preventDefault();
  closePanel();
});
on("click", "[data-close-panel]", closePanel);
on("click", "[data-widen-panel]", (button) => {
  button.setAttribute("aria-pressed", String(button.getAttribute("aria-pressed") !== "true"));
});
on("keydown", "#side-panel", (_, event) => {
  if (event.key === "Escape" && !document.querySelector(".menu:popover-open, dialog:modal")) closePanel();
});
