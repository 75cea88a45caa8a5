// The form of a tool, or of a test deployment: its rows, its list of placeholders, and the choice of what simulations do.
import { byId, on } from "../../system/dom.js";
import { part, parts, stamp } from "../board/parts.js";

on("click", "[data-add-row]", ({ dataset: { addRow = "" } }) => {
  part(byId(`${addRow}-rows`).appendChild(stamp(document, addRow)), "input").focus();
});
on("click", "[data-remove-row]", (button) => {
  const group = /** @type {HTMLElement} */ (button.closest("fieldset"));
  button.closest("li")?.remove();
  part(group, "[data-add-row]").focus();
  group.dispatchEvent(new Event("change", { bubbles: true }));
});

// "Really call it" may have been chosen for a method that only read.
on("change", ".tool-form [name=method]", () => {
  for (const choice of parts(document, "[name=inSimulation]")) /** @type {HTMLInputElement} */ (choice).checked = false;
});

// One menu serves every field. The button that was pressed becomes its owner, just before the browser opens it.
on("click", "[data-pick-placeholder]", (button) => {
  for (const other of parts(document, "[data-pick-placeholder]")) other.removeAttribute("popovertarget");
  button.setAttribute("popovertarget", "placeholders");
  // Only the address takes parameters. Anywhere else they would be sent as typed.
  for (const item of parts(document, "#parameter-placeholders > *")) item.hidden = !button.closest(".tool-address");
});
on("click", "#placeholders .menu-item", ({ dataset: { cite, argument } }) => {
  const row = /** @type {HTMLElement} */ (part(document, "[popovertarget=placeholders]").parentElement);
  const field = /** @type {HTMLInputElement} */ (part(row, "[data-takes-placeholders]"));
  // A field that was never focused has its caret at 0, where no placeholder belongs.
  const [start, end] = field.selectionEnd ? [field.selectionStart ?? 0, field.selectionEnd] : [Infinity, Infinity];
  const { length } = field.value;
  field.setRangeText(cite ? `{{${cite}}}` : `{${argument}}`, Math.min(start, length), Math.min(end, length), "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
});
