// What only an editor loads, after page.js.
import "./editor/header-rows.js";
import "./editor/keyboard.js";
import "./editor/pointer.js";
import "./editor/save-state.js";
import "./editor/test-chat.js";
