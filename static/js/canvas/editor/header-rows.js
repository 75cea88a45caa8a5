// Adds and removes the rows of a tool's headers.
import { byId, on } from "../../system/dom.js";
import { part, stamp } from "../board/parts.js";

on("click", "#add-header", () => part(byId("header-rows").appendChild(stamp(document, "header")), "input").focus());
on("click", "[data-remove-header]", (button) => {
  button.closest("li")?.remove();
  byId("add-header").focus();
});
