/**
 * An element that `root` is known to have.
 * @param {ParentNode} root
 * @param {string} selector
 */
export function part(root, selector) {
  const element = root.querySelector(selector);
  if (!element) throw new Error(`There is no ${selector}`);
  return /** @type {HTMLElement} */ (element);
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
export function parts(root, selector) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * A copy of what the server drew in `<template data-template="NAME">`.
 * @param {ParentNode} root
 * @param {string} name
 */
export function stamp(root, name) {
  const template = /** @type {HTMLTemplateElement} */ (part(root, `[data-template="${name}"]`));
  return /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
}

/**
 * @param {Event} event
 * @param {string} selector
 */
export function hit({ target }, selector) {
  return /** @type {HTMLElement | null} */ (target instanceof Element ? target.closest(selector) : null);
}
