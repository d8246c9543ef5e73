// Marking by hand. A mark's form has no button: each change is saved.

import { cancelledAt } from "./confirmation.js";
import { $, $$, isTick } from "./dom.js";
import * as drafts from "./drafts.js";
import { fieldsOf, setValue } from "./forms.js";
import { enqueue } from "./queue.js";
import { save, snapshot } from "./saving.js";

/** @type {Record<string, string>} "No points" and the rubric's items exclude each other */
const RIVALS = { choice: "items", items: "choice" };

/** @type {WeakMap<HTMLFormElement, number>} when each one's save was last cancelled */
const cancellations = new WeakMap();

/** @param {HTMLFormElement} form */
export function enqueueMark(form) {
  const changedAt = performance.now();
  enqueue(() => saveMark(form, changedAt));
}

/**
 * The form is read only now, when its turn has come, so no tick undoes a later one.
 * @param {HTMLFormElement} changed
 */
export async function saveMark(changed, changedAt = performance.now()) {
  const form = drafts.sameForm(changed) ?? changed;
  if (changedAt < (cancellations.get(form) ?? -1)) return;
  if (!form.classList.contains("edited")) {
    $(".error", form).textContent = "";
  } else if (form.reportValidity() && (await save(snapshot(form))) === "cancelled") {
    cancellations.set(form, cancelledAt);
    takeTicksBack(form);
  }
}

/**
 * @param {HTMLInputElement} box one that has just been ticked or unticked
 * @param {HTMLFormElement} form
 */
export function untickRivals(box, form) {
  for (const other of $$("[type=checkbox]", form)) {
    if (other.name === RIVALS[box.name]) other.checked = false;
  }
  if (box.name === "choice" && box.checked) $("[name='numbers.points']", form).value = "";
  drafts.keep(form);
}

/**
 * A tick looks like a saved mark, so one that was cancelled must go.
 * @param {HTMLFormElement} form
 */
function takeTicksBack(form) {
  for (const [key, field] of fieldsOf(form)) {
    const wasEmptiedByTick = field.type === "number" && !field.value;
    if (isTick(field) || wasEmptiedByTick) setValue(field, drafts.savedValuesOf(form)[key]);
  }
  drafts.keep(form);
  drafts.remind(form);
}
