// A press that was meant for the last view must decide nothing in the next one.

import { TICKS, targetOf } from "./dom.js";

const GLANCE_MILLISECONDS = 500; // nobody reads something new, and decides on it, in less

/** @type {WeakMap<Element, number>} */
const timers = new WeakMap();

/**
 * Switch buttons off for a moment.
 * @param {Element[]} buttons
 */
export function pause(buttons) {
  for (const button of buttons) {
    button.ariaDisabled = "true";
    clearTimeout(timers.get(button));
    timers.set(button, setTimeout(() => (button.ariaDisabled = null), GLANCE_MILLISECONDS));
  }
}

/**
 * The second click of a double click may land on another student's button, so it never decides.
 * @param {MouseEvent} event
 */
export function stopStrayClick(event) {
  const target = targetOf(event);
  const control = target.closest("label")?.control ?? target.closest("button, input");
  if (!control?.matches(`button:not([role=tab]), [data-saves] :is(${TICKS})`)) return;
  if (event.detail < 2 && !control.ariaDisabled) return;
  event.preventDefault();
  event.stopPropagation();
}
