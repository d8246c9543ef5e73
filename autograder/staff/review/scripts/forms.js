// Reading and setting a form's fields.

import { $$, isTick } from "./dom.js";

/** @import { Decision, Field, Values } from "./types.js" */

const LISTS = ["students", "items"]; // the fields that may be sent several times

/**
 * Return the fields that one can change, each with a key that tells it from the others.
 * @param {HTMLFormElement} form
 * @returns {[string, Field][]}
 */
export function fieldsOf(form) {
  const fields = $$(":is(input, textarea, select)[name]:not([type=hidden])", form);
  return fields.map((field) => [isTick(field) ? `${field.name}=${field.value}` : field.name, field]);
}

/** @param {HTMLFormElement} form */
export function valuesOf(form) {
  /** @type {Values} */
  const values = {};
  for (const [key, field] of fieldsOf(form)) values[key] = isTick(field) ? field.checked : field.value;
  return values;
}

/**
 * @param {Field} field
 * @param {string | boolean} value
 */
export function setValue(field, value) {
  if (isTick(field)) field.checked = Boolean(value);
  else if (field.value !== value) field.value = `${value}`; // setting it moves the cursor
}

/**
 * Unfold a field, and the button that saves it.
 * @param {Element} field
 */
export function reveal(field) {
  field.closest("details")?.setAttribute("open", "");
  field.closest(".scores")?.querySelector(".finish")?.setAttribute("open", "");
}

/**
 * Return the form around a field, if that has no button and is saved at each change, as a mark is.
 * @param {Element} field
 */
export function markFormOf(field) {
  const form = field.closest("form");
  return form?.dataset.saves ? form : null;
}

/**
 * Return what a form decides, in the shape of `Form` in forms.py.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 * @returns {Decision}
 */
export function readForm(form, button) {
  /** @type {Record<string, string>} */
  const texts = { action: form.dataset.saves ?? "" };
  /** @type {Record<string, string[]>} */
  const lists = { students: [], items: [] };
  /** @type {Record<string, Record<string, number>>} from fields with names such as "scores.q1" */
  const groups = { numbers: {}, scores: {} };

  const boxes = $$("[type=checkbox]", form).map((box) => box.name);
  for (const [name, typed] of new FormData(form, button)) {
    const [, group, key] = name.match(/^(\w+)\.(.+)/) ?? [];
    const isList = LISTS.includes(name) || boxes.indexOf(name) !== boxes.lastIndexOf(name);
    const value = `${typed}`.trim();
    if (!value) continue;
    if (key) (groups[group] ??= {})[key] = Number(value);
    else if (isList) (lists[name] ??= []).push(value);
    else texts[name] = value;
  }
  const { excuse, choice, subject } = button?.dataset ?? {};
  if (excuse !== undefined) groups.numbers.days_late = 0;
  if (choice !== undefined) texts.choice = choice;
  if (subject !== undefined) texts.subject = subject;
  return { ...texts, ...lists, ...groups };
}
