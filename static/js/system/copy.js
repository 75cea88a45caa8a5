import { on } from "./dom.js";
import { toast } from "./toast.js";

on("click", "[data-copy]", async (button) => {
  // Over plain HTTP a browser gives no clipboard, and the selected text is ready to copy by hand.
  button.parentElement?.querySelector("input")?.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(button.dataset.copy ?? "");
  toast(button.dataset.copied ?? "");
});
