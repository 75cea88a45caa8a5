// Shows how saving stands, offers the choice between the draft and live, and holds back what needs a saved draft.
import { byId, on, onEvent } from "../../system/dom.js";
import { toast } from "../../system/toast.js";
import { part, parts } from "../board/parts.js";
import { complaints, flush, isSaved, saving, sendable, settleConflicts } from "./autosave.js";
import { titleOf } from "./clashes.js";
import { pick } from "./merge.js";
import { withoutEdgeIds } from "./replica.js";
import { replica, state, watch } from "./store.js";

/** @type {Record<string, string>} */
const fieldNames = JSON.parse(byId("field-names").textContent ?? "");
const indicator = byId("save-state");

function show() {
  const isUnderWay = (sendable().length || replica.isUnsure) && !saving.failure;
  const now = isSaved() ? "saved" : isUnderWay ? "saving" : "unsaved";
  for (const word of parts(indicator, "[data-when]")) word.hidden = word.dataset.when !== now;
  notify("conflicts", saving.conflicts.map((name) => fieldNames[name]).join(", "));
  const refusals = replica.unsaved.flatMap((name) => complaints(name).map((message) => placed(name, message)));
  // A lost connection or sign-in has its own notice.
  const hasFailed = !isSaved() && ![0, 401].includes(saving.failure?.status ?? 0);
  notify("refusal", (hasFailed ? indicator.dataset.failed : refusals[0]) ?? "");
}

/**
 * The server places a complaint about the flow as `nodes[2].label: …`. A person needs the node's name.
 * @param {string} name
 * @param {string} message
 */
function placed(name, message) {
  const [, kind, index, field, text] = message.match(/^(?:(node|edge)s\[(\d+)\]\.)?(\w+): (.*)/s) ?? [];
  const item = replica.undisputed.flow?.[kind === "node" ? "nodes" : "edges"][Number(index)];
  if (name !== "flow" || !text) return `${fieldNames[name]}: ${message}`;
  return `${item ? `${titleOf(`${kind}:${item.id}`)} · ${fieldNames[field]}` : fieldNames.flow}: ${text}`;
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

watch(show);
onEvent("raiz:reconnected", flush);
onEvent("visibilitychange", () => document.hidden && flush());
on("click", "[data-choose][data-kind=conflicts]", (button) => settleConflicts(button.dataset.choose === "mine" ? "draft" : "live"));
on("htmx:configRequest", "#conflicts-notice [data-compare]", (_, { detail }) => {
  const edited = saving.conflicts.filter((name) => name in state.doc);
  detail.formData.set("mine", JSON.stringify(withoutEdgeIds(pick(state.doc, edited))));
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
