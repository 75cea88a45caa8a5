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

new MutationObserver(() => {
  const dialog = host.querySelector("dialog");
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
on("click", "[data-close-dialog]", (button) => closeDialog(button.closest("dialog")));
onEvent("raiz:close-dialog", (_, { target }) => closeDialog(target instanceof Element ? target.closest("dialog") : null));
