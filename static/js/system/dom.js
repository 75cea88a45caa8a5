/**
 * An element that the page is known to have.
 * @param {string} id
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

/**
 * Listen for an event from inside any element that matches, now or after a swap.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: any) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
export function on(type, selector, listener, options) {
  document.addEventListener(
    type,
    (event) => {
      const element = event.target instanceof Element && event.target.closest(selector);
      if (element) listener(/** @type {HTMLElement} */ (element), event);
    },
    options,
  );
}

/**
 * Listen for one of htmx's events, or one that the server sent in HX-Trigger.
 * @param {string} type
 * @param {(detail: any, event: Event) => void} listener
 */
export function onEvent(type, listener) {
  document.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail, event));
}
