// Shows how saving stands, offers the choices that it waits for, and holds back what needs a saved draft.
import { byId, on, onEvent } from "../../system/dom.js";
import { toast } from "../../system/toast.js";
import { part, parts } from "../board/parts.js";
import { choose, complaints, flush, reload, saving, sendable, startSaving, unsaved } from "./autosave.js";
import { pick, state, watch } from "./store.js";

/** @type {Record<string, string>} */
const fieldNames = JSON.parse(byId("field-names").textContent ?? "");
const indicator = byId("save-state");
const isSaved = () => !unsaved().length;

function show() {
  const now = isSaved() ? "saved" : sendable().length && !saving.failure ? "saving" : "unsaved";
  for (const word of parts(indicator, "[data-when]")) word.hidden = word.dataset.when !== now;
  for (const kind of /** @type {const} */ (["clashes", "conflicts"])) {
    notify(kind, saving[kind].map((name) => fieldNames[name]).join(", "));
  }
  const refusals = unsaved().flatMap((name) => complaints(name).map((message) => `${fieldNames[name]}: ${message}`));
  // A lost connection or sign-in has its own notice.
  const failure = isSaved() || saving.failure?.status === 401 ? "" : saving.failure?.message;
  notify("refusal", failure || (refusals[0] ?? ""));
}

/**
 * @param {string} kind
 * @param {string} text
 */
function notify(kind, text) {
  const notice = byId(`${kind}-notice`);
  const detail = part(notice, "[data-detail]");
  notice.hidden = !text;
  if (detail.textContent !== text) detail.textContent = text;
}

/** @param {HTMLElement} element */
const kindOf = (element) => /** @type {"clashes" | "conflicts"} */ (element.dataset.kind);

startSaving();
watch(show);
onEvent("raiz:reconnected", () => {
  flush();
  const name = /** @type {HTMLInputElement} */ (byId("agent-name-field"));
  if (name.value !== name.defaultValue) name.form?.requestSubmit();
});
onEvent("visibilitychange", () => (document.hidden ? flush() : reload()));
on("click", "[data-choose]", (button) => choose(kindOf(button), button.dataset.choose === "mine"));
on("htmx:configRequest", "[data-compare]", (button, { detail }) => {
  detail.formData.set("mine", JSON.stringify(pick(state.doc, saving[kindOf(button)])));
});

// Publishing, evaluating and the test chat read the draft on the server, so they wait until it is all there.
onEvent("htmx:confirm", async ({ elt, target, question, issueRequest }, event) => {
  const readsDraft = target?.id === "dialog-host" || elt.matches("[data-reads-draft]");
  if (isSaved() || question || !readsDraft || elt.matches("[data-compare]")) return;
  event.preventDefault();
  await flush();
  if (isSaved()) issueRequest(true);
  else toast(indicator.dataset.held ?? "", "warning");
});

on("click", "a[href^='/']:not([target])", async (link, event) => {
  if (isSaved() || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await flush();
  location.assign(link.getAttribute("href") ?? "");
});

addEventListener("beforeunload", (event) => {
  if (isSaved()) return;
  flush();
  event.preventDefault();
});

// A switch applies at once, so one that could not be saved must not look as if it had.
on("htmx:afterRequest", "[data-switch]", (element, { detail }) => {
  const control = /** @type {HTMLInputElement} */ (element);
  if (!detail.successful) control.checked = control.defaultChecked;
});
