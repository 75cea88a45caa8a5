import { byId, on, onEvent } from "./dom.js";

const SHOWN_FOR_MS = 6000;
const host = byId("toasts");

/**
 * @param {string} message
 * @param {"success" | "info" | "warning" | "danger"} [tone]
 */
export function toast(message, tone = "success") {
  const template = /** @type {HTMLTemplateElement} */ (byId(`toast-${tone}`));
  const element = /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
  element.querySelector("[data-toast-text]")?.replaceChildren(message);
  for (const shown of host.querySelectorAll(".toast:not([data-lasting])")) {
    if (shown.textContent === element.textContent) shown.remove();
  }
  host.append(element);
}

export function toastFailure() {
  toast(host.dataset.failure ?? "", "danger");
}

/** Keep toasts above dialogs. A modal dialog makes all that is outside it inert, so they move inside it. */
export function raiseToasts() {
  const parent = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
  if (host.parentElement !== parent) parent.append(host);
  if (!host.matches(":popover-open")) host.showPopover();
}

/** @param {Node} node */
function expire(node) {
  if (!(node instanceof HTMLElement) || "lasting" in node.dataset) return;
  const time = node.dataset.tone === "danger" || node.querySelector("a") ? 3 * SHOWN_FOR_MS : SHOWN_FOR_MS;
  setTimeout(() => (node.matches(":hover, :focus-within") ? expire(node) : node.remove()), time);
}

raiseToasts();
host.childNodes.forEach(expire);
new MutationObserver((changes) => changes.forEach((change) => change.addedNodes.forEach(expire))).observe(host, {
  childList: true,
});

new ResizeObserver(() => {
  const height = host.querySelector(".toast:not([hidden])") ? host.offsetHeight : 0;
  document.documentElement.style.setProperty("--toasts-height", `${height}px`);
}).observe(host);

onEvent("raiz:toast", ({ message, tone }) => toast(message, tone));
on("click", "[data-close-toast]", (button) => {
  const element = /** @type {HTMLElement} */ (button.closest(".toast"));
  if ("lasting" in element.dataset) element.hidden = true;
  else element.remove();
});
