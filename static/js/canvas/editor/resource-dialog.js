// The dialog of a skill, a tool or a document: a tool's rows of headers, and a question before Esc throws typing away.
import { confirmed } from "../../system/confirm.js";
import { byId, on } from "../../system/dom.js";
import { part, stamp } from "../board/parts.js";

on("click", "#add-header", () => part(byId("header-rows").appendChild(stamp(document, "header")), "input").focus());
on("click", "[data-remove-header]", (button) => {
  button.closest("li")?.remove();
  byId("add-header").focus();
});

on("input", "#resource", (form) => form.closest("dialog")?.classList.add("is-edited"));
on("keydown", "dialog.is-edited", async (dialog, event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  const { question = "", answer } = byId("resource").dataset;
  if (await confirmed(question, answer)) /** @type {HTMLDialogElement} */ (dialog).close();
});
