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
  // A menu has closed by the time the dialog gives the focus back, so its button takes it.
  const opener = document.querySelector(`[popovertarget="${elt.closest("[popover]")?.id}"]`);
  const isConfirmed = await confirmed(question, elt.dataset.confirmLabel, elt.dataset.confirmTone);
  if (opener instanceof HTMLElement) opener.focus();
  if (isConfirmed) issueRequest(true);
});
