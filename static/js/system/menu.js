// A menu is a native popover. This places it by its button, and adds the arrow keys.
import { on } from "./dom.js";

const GAP = 6;

/** @param {HTMLElement} menu */
function place(menu) {
  const button = document.querySelector(`[popovertarget="${CSS.escape(menu.id)}"]`)?.getBoundingClientRect();
  if (!button) return;
  const { offsetWidth: width, offsetHeight: height } = menu;
  const left = button.left < innerWidth / 2 ? button.left : button.right - width;
  const fitsBelow = button.bottom + GAP + height < innerHeight;
  menu.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
  menu.style.top = `${fitsBelow ? button.bottom + GAP : Math.max(GAP, button.top - GAP - height)}px`;
}

// The next frame is the first in which the menu has a size, and it is not yet painted.
on("beforetoggle", ".menu", (menu) => requestAnimationFrame(() => place(menu)), { capture: true });
on("click", ".menu .menu-item", (item) => /** @type {HTMLElement} */ (item.closest(".menu")).hidePopover());

for (const type of ["scroll", "resize"]) {
  addEventListener(type, () => openMenus().forEach(place), { capture: true, passive: true });
}

function openMenus() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".menu:popover-open"))];
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  const [menu] = openMenus();
  if (!menu) return;
  event.preventDefault();
  const items = [.../** @type {NodeListOf<HTMLElement>} */ (menu.querySelectorAll(".menu-item:not(:disabled, [hidden])"))];
  const at = items.findIndex((item) => item === document.activeElement);
  items.at(event.key === "ArrowDown" ? (at + 1) % items.length : Math.max(at, 0) - 1)?.focus();
});
