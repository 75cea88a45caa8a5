// hx-swap="patch" changes only what differs, so focus, an open menu or fold, and a selection outlive a refresh.
// Idiomorph does this for htmx 2, but no Python package ships it, and Raíz has no Node build and uses no CDN.
// htmx 4 has such a swap built in, so this file can go when Raíz moves to it.
const SET_BY_THE_READER = ["open", "style"];

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
function isSame(shown, fresh) {
  return shown.nodeName === fresh.nodeName && /** @type {Element} */ (shown).id === /** @type {Element} */ (fresh).id;
}

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (SET_BY_THE_READER.includes(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  patchChildren(shown, fresh);
}

/**
 * A child that stays is never moved, which would close its menu and drop its focus.
 * @param {Element} shown
 * @param {Element} fresh
 */
function patchChildren(shown, fresh) {
  const unmatched = [...shown.childNodes];
  for (const child of [...fresh.childNodes]) {
    const candidates = child instanceof Element && child.id ? unmatched : unmatched.slice(0, 1);
    const at = candidates.findIndex((candidate) => isSame(candidate, child));
    if (at < 0) {
      shown.insertBefore(child, unmatched[0] ?? null);
      continue;
    }
    unmatched.splice(0, at).forEach((gone) => gone.remove());
    patch(/** @type {Node} */ (unmatched.shift()), child);
  }
  unmatched.forEach((gone) => gone.remove());
}

/** @type {any} */ (window).htmx.defineExtension("patch", {
  /**
   * @param {string} style
   * @param {Element} target
   * @param {DocumentFragment} answer
   */
  handleSwap(style, target, answer) {
    if (style !== "patch") return false;
    const focused = document.activeElement;
    if (answer.firstElementChild) patch(target, answer.firstElementChild);
    const around = /** @type {HTMLElement | null} */ (target.closest("[tabindex]"));
    if (!focused?.isConnected) around?.focus({ preventScroll: true });
    return [target];
  },
});
