// What only an editor loads, after page.js.
import "./editor/clipboard.js";
import "./editor/context-menu.js";
import "./editor/keyboard.js";
import "./editor/pointer.js";
import "./editor/resource-dialog.js";
import "./editor/save-state.js";
import "./editor/test-chat.js";
