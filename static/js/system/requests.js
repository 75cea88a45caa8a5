// What every htmx request shares: the CSRF header, and word of a failure.
import { noteAnswer } from "./connection.js";
import { csrfHeader } from "./csrf.js";
import { byId, on, onEvent } from "./dom.js";
import { toastFailure } from "./toast.js";

onEvent("htmx:configRequest", ({ headers, formData }) => {
  Object.assign(headers, csrfHeader());
  formData.delete("csrfmiddlewaretoken"); // It may be stale, and Django would prefer it to the header.
});

onEvent("htmx:sendError", () => noteAnswer(0));

onEvent("htmx:beforeOnLoad", ({ xhr }) => {
  const isExplained = noteAnswer(xhr.status) || xhr.getResponseHeader("HX-Trigger");
  if (xhr.status >= 400 && !isExplained) toastFailure();
});

onEvent("htmx:afterSettle", (_, { target }) => {
  if (!(target instanceof HTMLFormElement)) return;
  /** @type {HTMLElement | null} */ (target.querySelector("[aria-invalid=true]"))?.focus();
  target.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
});

// In a part of a form that has a button of its own, Enter presses that button, and does not send the form.
on("keydown", "[data-enter-presses] input", (input, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId(/** @type {HTMLElement} */ (input.closest("[data-enter-presses]")).dataset.enterPresses ?? "").click();
});
