// Finding and making elements. Text only ever goes in as text.

/** @import { Frame, Part } from "./types.js" */

/** @param {string} id */
export function $(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * Return a function that shows items in `parent`. An item keeps its element for as long as its key
 * stays the same, since a slider must survive being dragged.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => Part<Item>} makePart
 * @param {(item: Item, index: number) => string} keyOf
 * @returns {(items: Item[], frame: Frame) => void}
 */
export function filler(parent, makePart, keyOf) {
  /** @type {Map<string, Part<Item>>} */
  let parts = new Map();
  return (items, frame) => {
    const before = parts;
    parts = new Map();
    items.forEach((item, index) => {
      const key = keyOf(item, index);
      const part = before.get(key) ?? makePart(item);
      parts.set(key, part);
      if (parent.children[index] !== part.node) parent.insertBefore(part.node, parent.children[index] ?? null);
      part.update(item, frame);
    });
    for (const unused of [...parent.children].slice(items.length)) unused.remove();
  };
}
