// What every page does. A screen loads its own modules beside this one.
import "./system/copy.js";
import "./system/dialog.js";
import "./system/confirm.js";
import "./system/menu.js";
import "./system/notifications.js";
import "./system/panel.js";
import "./system/patch.js";
import "./system/requests.js";
import "./system/toast.js";
