// Finding and making elements. Text only ever goes in as text.

/** @import { Field, Selected, Tick } from "./types.js" */

export const TICKS = "[type=checkbox], [type=radio]";
export const FIELDS = `textarea, select, input:not(${TICKS})`;

/** @type {<S extends string>(selector: S, within?: ParentNode) => Selected<S> | null} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @type {<S extends string>(selector: S, within?: ParentNode) => Selected<S>[]} */
export const $$ = (selector, within = document) => Array.from(within.querySelectorAll(selector));

/**
 * Find an element that is always there.
 * @type {<S extends string>(selector: S, within?: ParentNode) => Selected<S>}
 */
export const $ = (selector, within = document) => {
  const found = find(selector, within);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return found;
};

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

/** @type {(label: string, onclick: () => void) => HTMLButtonElement} */
export const linkButton = (label, onclick) => element("button", { type: "button", className: "link", onclick }, label);

/** @param {Event} event */
export const targetOf = ({ target }) => (target instanceof HTMLElement ? target : document.body);

/**
 * @param {Element | null} [node]
 * @returns {node is Field}
 */
export const isField = (node) => Boolean(node?.matches(FIELDS));

/**
 * @param {Element} node
 * @returns {node is Tick}
 */
export const isTick = (node) => node.matches(TICKS);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
