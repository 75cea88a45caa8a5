// Spares the wait of an upload that the server would refuse.
import { on } from "./system/dom.js";
import { toast } from "./system/toast.js";

on("change", "input[data-max-bytes]", (element) => {
  const input = /** @type {HTMLInputElement} */ (element);
  if ((input.files?.[0]?.size ?? 0) > Number(input.dataset.maxBytes)) {
    toast(input.dataset.tooLarge ?? "", "danger");
    input.value = "";
  }
});
