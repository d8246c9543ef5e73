// What was typed and not saved. It lasts as long as the browser's tab, even through a reload.

import { $, $$, element, find, linkButton } from "./dom.js";
import { fieldsOf, reveal, setValue, valuesOf } from "./forms.js";

/** @import { Values } from "./types.js" */

/** @type {WeakMap<HTMLFormElement, Values>} */
const saved = new WeakMap();

/** @param {HTMLFormElement} form */
export const savedValuesOf = (form) => saved.get(form) ?? {};

/** @type {(form: HTMLFormElement, values: Values) => void} */
export const setSavedValues = (form, values) => saved.set(form, values);

/** @param {HTMLFormElement} form */
export const keyOf = (form) => form.dataset.draft ?? "";

/**
 * Give each form its key, and note its saved values. The hidden fields say what a form decides, so
 * a row of the rubric has the same draft beside every answer.
 * @param {HTMLFormElement[]} forms
 * @param {string[]} screen
 */
export function identify(forms, screen) {
  const taken = new Set();
  for (const form of forms) {
    const about = $$("[type=hidden]", form).map((field) => field.value);
    let key = JSON.stringify([document.title, ...screen, form.className, ...about]);
    while (taken.has(key)) key += "+";
    taken.add(key);
    form.dataset.draft = key;
    saved.set(form, valuesOf(form));
  }
}

/**
 * Return the form that has taken this one's place, if there is one.
 * @param {HTMLFormElement} form
 * @param {ParentNode} within
 */
export function sameForm(form, within = document) {
  return $$("form", within).find((each) => keyOf(each) === keyOf(form));
}

/** @param {HTMLFormElement} form */
export function keep(form) {
  const changes = Object.entries(valuesOf(form)).filter(([key, value]) => value !== savedValuesOf(form)[key]);
  form.classList.toggle("edited", changes.length > 0);
  if (changes.length) return sessionStorage.setItem(keyOf(form), JSON.stringify(changes));
  sessionStorage.removeItem(keyOf(form));
  find(".unsaved", form)?.remove();
}

/** @param {HTMLFormElement} form */
export function restore(form) {
  /** @type {Values} */
  const draft = Object.fromEntries(JSON.parse(sessionStorage.getItem(keyOf(form)) ?? "[]"));
  for (const [key, field] of fieldsOf(form)) {
    setValue(field, draft[key] ?? savedValuesOf(form)[key]);
    if (key in draft) reveal(field);
  }
  keep(form);
  remind(form);
}

/**
 * A draft that comes back looks like something saved, unless the form says otherwise.
 * @param {HTMLFormElement} form
 */
export function remind(form) {
  if (!form.classList.contains("edited") || find(".unsaved", form)) return;
  const advice = form.dataset.saves ? "To save it, press Enter in one of the fields. " : "";
  const discard = linkButton("Discard", () => {
    sessionStorage.removeItem(keyOf(form));
    $(".error", form).textContent = "";
    restore(form);
  });
  form.append(element("p", { className: "unsaved" }, `This is not saved yet. ${advice}`, discard));
}

/**
 * Drop what has been saved. What was typed while it was on its way stays.
 * @param {HTMLFormElement} form
 * @param {Values} sent
 */
export function drop(form, sent) {
  saved.set(form, sent);
  keep(form);
}
