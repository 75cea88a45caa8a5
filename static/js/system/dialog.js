// A dialog swapped into #dialog-host opens by itself, and is removed once closed.
import { byId, on, onEvent } from "./dom.js";
import { raiseToasts } from "./toast.js";

const host = byId("dialog-host");

/** @param {HTMLElement} dialog */
export function openDialog(dialog) {
  if (dialog instanceof HTMLDialogElement && !dialog.open) dialog.showModal();
  raiseToasts();
}

/** @param {HTMLDialogElement | null} dialog */
function closeDialog(dialog) {
  dialog?.close();
  raiseToasts();
}

/**
 * Close it as the reader asked, unless a listener for `cancel` has a question first.
 * @param {HTMLDialogElement | null} dialog
 */
function dismiss(dialog) {
  if (dialog?.dispatchEvent(new Event("cancel", { cancelable: true }))) closeDialog(dialog);
}

new MutationObserver((changes) => {
  const dialog = host.querySelector("dialog");
  // A dialog that the server drew again still holds what was typed in it.
  const replaced = changes.flatMap(({ removedNodes }) => [...removedNodes]);
  if (replaced.some((old) => old instanceof HTMLDialogElement && old.open && old.matches(".is-edited"))) {
    dialog?.classList.add("is-edited");
  }
  if (dialog) openDialog(dialog);
  else raiseToasts();
}).observe(host, { childList: true });

on(
  "close",
  "dialog",
  (dialog) => {
    raiseToasts();
    if (dialog.parentElement === host) dialog.remove();
  },
  { capture: true },
);
on("click", "[data-open-dialog]", (button) => openDialog(byId(button.dataset.openDialog ?? "")));
on("click", "[data-close-dialog]", (button) => dismiss(button.closest("dialog")));
// A browser ignores a refusal of `cancel` on a second Esc, so the key is handled here.
document.addEventListener("keydown", (event) => {
  const open = [...document.querySelectorAll("dialog[open]")];
  const isMenuOpen = document.querySelector(".menu:popover-open");
  if (event.key !== "Escape" || isMenuOpen || open.length !== 1 || !open[0].matches(".is-edited")) return;
  event.preventDefault();
  dismiss(/** @type {HTMLDialogElement} */ (open[0]));
});
onEvent("raiz:close-dialog", (_, { target }) => closeDialog(target instanceof Element ? target.closest("dialog") : null));
