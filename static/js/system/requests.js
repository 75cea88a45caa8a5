// What every htmx request shares: the CSRF header, and word of a failure.
import { noteAnswer } from "./connection.js";
import { csrfHeader } from "./csrf.js";
import { onEvent } from "./dom.js";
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
});
