// Bringing a view up to date. Only the parts that differ are replaced, so the reader keeps their place.

import { $$, FIELDS, isField } from "./dom.js";
import { sameForm, savedValuesOf, setSavedValues } from "./drafts.js";

/** @type {WeakMap<Element, string | undefined>} each part's HTML, before anything was typed in it */
const asItCame = new WeakMap();

/**
 * Note the parts of a view that has just come from the server.
 * @param {DocumentFragment} view
 */
export function noteParts(view) {
  for (const part of [...view.children, ...$$("[data-parts] > *", view)]) asItCame.set(part, part.outerHTML);
}

/**
 * @param {Element} shown
 * @param {ParentNode} fresh
 * @param {HTMLFormElement} [kept] a form that is still in use, and stays as it is
 */
export function patch(shown, fresh, kept) {
  const parts = [...fresh.children];
  if (parts.length !== shown.children.length) return refill(shown, fresh, twinOfFocused(fresh));
  [...shown.children].forEach((old, place) => {
    const part = parts[place];
    const differs = asItCame.get(old) !== asItCame.get(part);
    if (old.matches("[data-parts]")) patch(old, part, kept);
    else if (old === kept && part.matches("form")) asItCame.set(old, asItCame.get(part));
    else if (differs || old.matches(".sent, :has(.sent)")) replacePart(old, part, twinOfFocused(fresh));
  });
}

/** @type {(old: Element, part: Element, twin?: Element) => void} */
function replacePart(old, part, twin) {
  const { scrollTop } = old;
  const wasOpen = $$("details[id][open]", old).map((details) => details.id);
  for (const details of $$("details[id]", part)) details.open ||= wasOpen.includes(details.id);
  replaceAroundFocus(old, part, twin).scrollTop = scrollTop;
}

/**
 * Return the field in `fresh` that matches the one with the cursor, if there is one.
 * @param {ParentNode} fresh
 */
function twinOfFocused(fresh) {
  const field = document.activeElement;
  if (!isField(field) || !field.form) return undefined;
  const form = sameForm(field.form, fresh);
  return form && $$(FIELDS, form).find((each) => each.getAttribute("name") === field.name);
}

/**
 * Replace all but the field with the cursor: a copy would lose a half-typed number such as "1.".
 * Return the element that is now in the place of `old`.
 * @type {(old: Element, fresh: Element, twin?: Element) => Element}
 */
function replaceAroundFocus(old, fresh, twin) {
  const hasField = twin && fresh.contains(twin) && old.contains(document.activeElement);
  if (!hasField || old.tagName !== fresh.tagName) {
    old.replaceWith(fresh);
    return fresh;
  }
  old.className = fresh.className;
  asItCame.set(old, asItCame.get(fresh));
  if (old instanceof HTMLFormElement && fresh instanceof HTMLFormElement) setSavedValues(old, savedValuesOf(fresh));
  if (fresh !== twin) refill(old, fresh, twin);
  return old;
}

/** @type {(old: Element, fresh: ParentNode, twin?: Element) => void} */
function refill(old, fresh, twin) {
  const nodes = [...fresh.childNodes];
  const holder = twin && [...fresh.children].find((child) => child.contains(twin));
  const focused = [...old.children].find((child) => child.contains(document.activeElement));
  if (!holder || !focused) return old.replaceChildren(...nodes);
  for (const node of [...old.childNodes]) if (node !== focused) node.remove();
  focused.before(...nodes.slice(0, nodes.indexOf(holder)));
  focused.after(...nodes.slice(nodes.indexOf(holder) + 1));
  replaceAroundFocus(focused, holder, twin);
}
