// Lists each thing that this editor and another both changed, with its own choice.
/** @import {Clash} from "./merge.js" */
import { byId, on } from "../../system/dom.js";
import { part, stamp } from "../board/parts.js";
import { settleClash } from "./autosave.js";
import { itemsOf, same, taken } from "./merge.js";
import { withoutEdgeIds } from "./replica.js";
import { focusBoard } from "./stage.js";
import { replica, watch } from "./store.js";

/** @type {Record<string, string>} */
const names = JSON.parse(byId("field-names").textContent ?? "");
const list = byId("clashes");
/** @type {unknown} */
let shown = [];

/**
 * What a person calls a node or a connection, which one of the two sides may have deleted.
 * @param {string} key
 * @returns {string}
 */
export function titleOf(key) {
  const item = itemsOf(replica.doc).get(key) ?? itemsOf(replica.stored).get(key);
  if (key.startsWith("edge:")) return `${titleOf(`node:${item?.from}`)} → ${titleOf(`node:${item?.to}`)}`;
  return key.startsWith("node:") ? item?.label.slice(0, 60) || key.slice("node:".length) : (names[key] ?? "");
}

/** @param {Clash} clash */
function described(clash) {
  const { key, field = "" } = clash;
  const [mine, theirs] = [replica.doc, replica.stored].map((doc) => itemsOf(doc).get(key));
  const value = theirs?.[field] ?? "";
  return {
    clash,
    title: [titleOf(key), names[field]].filter(Boolean).join(" · "),
    kind: !mine ? "deleted-here" : !theirs ? "deleted-there" : "changed",
    theirs: ["from", "to", "start"].includes(field) ? titleOf(`node:${value}`) : ["type", "outcome"].includes(field) ? "" : value,
  };
}

watch(() => {
  const rows = replica.clashes.map(described);
  if (same(rows, shown)) return;
  shown = rows;
  byId("clashes-notice").hidden = !rows.length;
  list.replaceChildren(
    ...rows.map(({ clash, title, kind, theirs }) => {
      const row = stamp(document, "clash");
      row.dataset.clash = JSON.stringify(clash);
      part(row, "[data-title]").textContent = title;
      part(row, `[data-when-clash=${kind}]`).hidden = false;
      part(row, "[data-theirs]").textContent = theirs.slice(0, 300);
      part(row, "[data-compare]").hidden = clash.field === "name"; // The name is not part of the content.
      return row;
    }),
  );
  /** @type {any} */ (window).htmx.process(list);
});

/**
 * @param {HTMLElement} button
 * @returns {Clash}
 */
const clashOf = (button) => JSON.parse(/** @type {HTMLElement} */ (button.closest("[data-clash]")).dataset.clash ?? "");

on("click", "[data-choose][data-kind=clashes]", (button) => {
  const clash = clashOf(button);
  if (replica.clashes.some((one) => same(one, clash))) settleClash(clash, button.dataset.choose === "mine" ? "mine" : "theirs");
  if (replica.clashes.length) part(list, "button:not([hidden])").focus();
  else focusBoard();
});

on("htmx:configRequest", "[data-clash] [data-compare]", (button, { detail }) => {
  const clash = clashOf(button);
  const mine = taken(replica.stored, replica.doc, [clash]);
  const name = (clash.key === "agent" && clash.field) || "flow";
  detail.formData.set("mine", JSON.stringify(withoutEdgeIds({ [name]: mine[name] })));
  detail.formData.set("clash", JSON.stringify(clash));
});
