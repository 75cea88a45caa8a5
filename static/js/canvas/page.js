// The canvas page: the board and the inspector. An editor also loads editing.js.
import { onEvent } from "../system/dom.js";
import { reload } from "./editor/autosave.js";
import "./editor/inspector.js";
import "./editor/fields.js";
import "./editor/finder.js";
import "./editor/minimap.js";

onEvent("draft-changed", reload);
