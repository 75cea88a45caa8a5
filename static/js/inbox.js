// A list beside what is chosen in it: marks the chosen row, and gives both their keys.
import { confirmed } from "./system/confirm.js";
import { byId, onEvent } from "./system/dom.js";

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

function markChosenRow() {
  for (const row of all("[data-row]")) {
    row.ariaCurrent = row.dataset.row === byId("detail").dataset.shows ? "true" : null;
  }
}

function reveal() {
  for (const element of all("[data-row][aria-current]")) element.parentElement?.scrollIntoView({ block: "nearest" });
  for (const element of all("[data-reveal]")) element.scrollIntoView({ block: "center" });
}

/** @param {number} step */
function move(step) {
  const rows = all("[data-row]");
  // Focus is ahead of the mark while a row is still loading.
  const from = rows.find((one) => one === document.activeElement) ?? rows.find((one) => one.ariaCurrent);
  const row = rows[(from ? rows.indexOf(from) : -1) + step];
  row?.focus();
  row?.click();
}

/** @param {HTMLElement} control */
function activate(control) {
  if (control.matches("input, textarea")) control.focus();
  else control.click();
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.altKey || target.closest("dialog, [popover], #side-panel")) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter") /** @type {HTMLElement | null | undefined} */ (target.closest("form")?.querySelector("[data-main]"))?.click();
    return;
  }
  if (target.matches("input, textarea, select")) {
    if (event.key === "Escape" && target.matches("textarea")) target.blur();
    return;
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const control = all("[data-shortcut]").find((one) => one.dataset.shortcut?.toLowerCase() === event.key.toLowerCase());
  if (step && !target.closest("#detail")) move(step);
  else if (control && !event.repeat) activate(control);
  else return;
  event.preventDefault();
});

const isUnsaved = () => [...byId("detail").querySelectorAll("textarea")].some((one) => one.value !== one.defaultValue);

window.addEventListener("beforeunload", (event) => {
  if (isUnsaved()) event.preventDefault();
});

onEvent("htmx:confirm", async ({ elt, issueRequest }, event) => {
  if (!(elt.matches("[data-row]") && isUnsaved())) return;
  event.preventDefault();
  const { unsavedQuestion, unsavedLabel } = byId("inbox").dataset;
  if (await confirmed(unsavedQuestion ?? "", unsavedLabel)) issueRequest(true);
});

// A button that acts on the stored case saves what was typed first, and is pressed again once that is stored.
let pressAfterSaving = "";

onEvent("htmx:confirm", ({ elt }, event) => {
  if (!elt.matches("[data-saves-first]")) return;
  const form = /** @type {HTMLFormElement} */ (byId("review"));
  if (!isUnsaved() && !form.querySelector("[role=alert], [aria-invalid=true]")) return;
  event.preventDefault();
  pressAfterSaving = elt.id;
  form.requestSubmit();
});

onEvent("htmx:afterSettle", (_, { target }) => {
  if (!(target instanceof Element && target.matches("#inbox, #review"))) return;
  const id = pressAfterSaving;
  pressAfterSaving = "";
  if (id && target.matches("#inbox")) document.getElementById(id)?.click();
});

// "Select all" ticks every box of its form.
document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.matches("[data-select-all]"))) return;
  for (const box of all("[data-selects]")) /** @type {HTMLInputElement} */ (box).checked = target.checked;
});

onEvent("htmx:afterSwap", (_, { target }) => {
  markChosenRow();
  if (target instanceof Element && target.matches("#inbox, #detail")) reveal();
});
markChosenRow();
reveal();
