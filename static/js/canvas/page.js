// The canvas page: the board and the inspector. An editor also loads editing.js.
import { byId, onEvent } from "../system/dom.js";
import { reload } from "./editor/autosave.js";
import "./editor/inspector.js";
import "./editor/fields.js";
import "./editor/finder.js";
import "./editor/minimap.js";

onEvent("draft-changed", reload);
byId("inspector").inert = false; // Its fields were empty until now, and what was typed in them would be lost.
