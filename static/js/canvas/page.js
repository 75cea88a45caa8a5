// The canvas page: the board, the inspector, and who else is there. An editor also loads editing.js.
import { byId, onEvent } from "../system/dom.js";
import { part } from "./board/parts.js";
import { saving, startSyncing, sync } from "./editor/autosave.js";
import "./editor/inspector.js";
import "./editor/reach.js";
import "./editor/fields.js";
import "./editor/finder.js";
import "./editor/minimap.js";
import { state, watch } from "./editor/store.js";

watch(() => {
  const [people, title] = [part(byId("people"), "[data-names]"), byId("agent-name")];
  const names = saving.people.join(", ");
  byId("people").hidden = !names;
  if (people.textContent !== names) people.textContent = people.title = names;
  if (state.doc.name && title.textContent !== state.doc.name) {
    title.textContent = title.title = part(document, "h1").textContent = state.doc.name;
    document.title = `${state.doc.name} · Raíz`;
  }
});

startSyncing();
onEvent("draft-changed", sync);
onEvent("visibilitychange", () => document.hidden || sync());
byId("inspector").inert = false; // Its fields were empty until now, and what was typed in them would be lost.
