// Asks hx-confirm's question in our own dialog. data-confirm-label names the button that goes ahead.
import { openDialog } from "./dialog.js";
import { byId, onEvent } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));

/**
 * @param {string} question
 * @param {string} [label]
 * @param {string} [tone] "primary" where nothing would be lost.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, label, tone = "danger") {
  const yes = byId("confirm-yes");
  yes.className = `button button-${tone}`;
  yes.textContent = label ?? yes.dataset.default ?? "";
  byId("confirm-question").textContent = question;
  dialog.returnValue = "";
  openDialog(dialog);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

onEvent("htmx:confirm", async ({ question, elt, issueRequest }, event) => {
  if (!question) return;
  event.preventDefault();
  if (await confirmed(question, elt.dataset.confirmLabel, elt.dataset.confirmTone)) issueRequest(true);
});
