// Asks hx-confirm's question in our own dialog. data-confirm-label names the button that goes ahead.
import { openDialog } from "./dialog.js";
import { byId, on, onEvent } from "./dom.js";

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

// No dialog throws typed text away unasked, whether it is closed with Esc, its cross or Cancel.
const TYPED = "textarea, input:not([type=checkbox], [type=radio], [type=hidden], [type=search], [readonly])";

on("input", `dialog form[method=post] :is(${TYPED})`, (field) => field.closest("dialog")?.classList.add("is-edited"));
on(
  "cancel",
  "dialog.is-edited",
  async (edited, event) => {
    const fields = /** @type {HTMLInputElement[]} */ ([...edited.querySelectorAll(TYPED)]);
    // A file input sends `cancel` too, when its picker is dismissed.
    if (event.target !== edited || !fields.some(({ value }) => value.trim())) return;
    event.preventDefault();
    if (await confirmed(dialog.dataset.unsaved ?? "", dialog.dataset.discard)) {
      /** @type {HTMLDialogElement} */ (edited).close();
    }
  },
  { capture: true },
);

onEvent("htmx:confirm", async ({ question, elt, issueRequest }, event) => {
  if (!question) return;
  event.preventDefault();
  // A menu has closed by the time the dialog gives the focus back, so its button takes it.
  const opener = document.querySelector(`[popovertarget="${elt.closest("[popover]")?.id}"]`);
  const isConfirmed = await confirmed(question, elt.dataset.confirmLabel, elt.dataset.confirmTone);
  if (opener instanceof HTMLElement) opener.focus();
  if (isConfirmed) issueRequest(true);
});
