// Joins the inspector's controls to the store. A control's name says what it holds: `model`, `node.label`, `edge.to`.
import { byId, on } from "../../system/dom.js";
import { parts, stamp } from "../board/parts.js";
import { complaints } from "./autosave.js";
import { editSelected, flow } from "./edits.js";
import { change, endGesture, loaded, replica, state, watch } from "./store.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const inspector = byId("inspector");
const controls = /** @type {Control[]} */ (parts(inspector, "[data-bound]"));
const modelChoice = /** @type {HTMLSelectElement} */ (byId("field-modelChoice"));
const modelName = byId("field-model");

/**
 * @param {string} name
 * @returns {{value: string | null | undefined, messages: string[]}}
 */
function read(name) {
  const [kind, field] = name.split(".");
  if (!field) return { value: state.doc[name], messages: complaints(name) };
  const { nodes, edge } = state.selection;
  const index = kind === "node" ? flow().nodes.findIndex(({ id }) => id === nodes[0]) : (edge ?? -1);
  const item = /** @type {Record<string, string> | undefined} */ ((kind === "node" ? flow().nodes : flow().edges)[index]);
  // The server counts in the flow that was sent, which differs from this one while there is a clash.
  const sent = replica.undisputed.flow?.[kind === "node" ? "nodes" : "edges"] ?? [];
  const place = `${kind}s[${sent.findIndex(({ id }) => id === item?.id)}].${field}: `;
  const here = complaints("flow").filter((message) => message.startsWith(place));
  return { value: item?.[field], messages: here.map((message) => message.slice(place.length)) };
}

/**
 * The server trims the agent's name. Trimming it here too leaves alone a space that has just been typed.
 * @param {Control} control
 */
const typedIn = (control) => (control.name === "name" ? control.value.trim() : control.value);

/** @param {Control} control */
function show(control) {
  const { value, messages } = read(control.name);
  const text = value ?? "";
  if (control instanceof HTMLInputElement && control.type === "radio") {
    control.checked = control.value === text;
    return;
  }
  if (typedIn(control) !== text) {
    const caret = control === document.activeElement && "selectionStart" in control ? control.selectionStart : null;
    const { value: before } = control;
    control.value = text;
    if (caret !== null && "selectionStart" in control) {
      // A colleague's change keeps the caret beside the same words.
      const place = text.startsWith(before.slice(0, caret)) ? caret : Math.max(0, caret + text.length - before.length);
      control.setSelectionRange(place, place);
    }
    // A value set through the API may be one that the list does not offer.
    if (control instanceof HTMLSelectElement && control.value !== text) control.add(new Option(text, text, false, true));
  }
  if ((control.dataset.complaints ?? "") !== messages.join()) complain(control, messages);
}

/**
 * @param {Control} control
 * @param {string[]} messages
 */
function complain(control, messages) {
  const notes = byId(`${control.id}-notes`);
  control.dataset.complaints = messages.join();
  control.setAttribute("aria-invalid", String(messages.length > 0));
  for (const shown of parts(notes, ".field-error")) shown.remove();
  for (const message of messages) {
    const error = stamp(inspector, "error");
    error.append(message);
    notes.prepend(error);
  }
}

/** The list offers Raíz's own models. Any other is typed. */
function showModel() {
  if (document.activeElement === modelName || (document.activeElement === modelChoice && !modelChoice.value)) return;
  modelChoice.value = state.doc.model;
  if (modelChoice.selectedIndex < 0) modelChoice.value = "";
  // Nothing is known of a typed model. An effort that is already set stays in sight, so that it can be changed.
  const taken = modelChoice.selectedOptions[0]?.dataset.efforts?.split(" ");
  for (const option of /** @type {HTMLSelectElement} */ (byId("field-reasoningEffort")).options) {
    option.hidden = option.disabled = Boolean(taken && option.value && !option.selected && !taken.includes(option.value));
  }
}

// On Back, a browser would refill the controls with what they held then, and the next keystroke would save that.
for (const control of [...controls, modelChoice]) control.setAttribute("autocomplete", "off");

watch(() => {
  controls.forEach(show);
  showModel();
});

if (loaded.canEdit) {
  on("input", "#inspector [data-bound]", (element) => {
    const control = /** @type {Control} */ (element);
    const [name, value] = [control.name, typedIn(control)];
    const [, field] = name.split(".");
    if (field) editSelected({ [field]: value }, name);
    else change({ [name]: value || ("nullable" in element.dataset ? null : "") }, name);
  });
  on("focusout", "#inspector [data-bound]", endGesture);
  modelChoice.addEventListener("change", () => modelChoice.value && change({ model: modelChoice.value }));
} else {
  for (const control of [...controls, modelChoice]) {
    control.setAttribute(control.matches("select, [type=radio]") ? "disabled" : "readonly", "");
  }
}
