// Saving what a form decides, and showing what came of it.

import { $, $$, element, find, linkButton, messageOf } from "./dom.js";
import * as drafts from "./drafts.js";
import { exchange, knownVersion } from "./exchange.js";
import { closeForAll, formForAll, listed } from "./for-all.js";
import { readForm, valuesOf } from "./forms.js";
import { list } from "./list.js";
import { go, goToLocation } from "./navigation.js";
import { toast } from "./notices.js";
import { enqueue, waiting } from "./queue.js";
import { pause } from "./stray-presses.js";
import { view } from "./view.js";

/** @typedef {ReturnType<typeof snapshot>} Snapshot */

const ONLY_UNMARKED = "Flag|Not marked yet"; // a student has it once no other flag is open

/** @type {Set<string>} the forms' draft keys */
const beingSaved = new Set();

/**
 * Return what a form says now, and about whom. Both may change before its turn comes.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 */
export function snapshot(form, button) {
  const decision = { ...readForm(form, button), ...(form === formForAll && listed) };
  const studentKey = view.name === "student" && form !== formForAll ? list.chosen : "";
  return { form, decision, studentKey, values: valuesOf(form), version: view.version };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
export function submit(form, button, isStillMeant = () => true) {
  const key = drafts.keyOf(form);
  if (beingSaved.has(key)) return;
  const request = snapshot(form, button);
  beingSaved.add(key);
  enqueue(async () => {
    try {
      if (isStillMeant()) await save(request);
    } finally {
      beingSaved.delete(key);
    }
  });
}

/**
 * @param {Snapshot} request
 * @returns {Promise<"saved" | "cancelled" | "refused">}
 */
export async function save(request) {
  const shown = drafts.sameForm(request.form);
  const form = shown ?? request.form;
  const [place, versionBefore] = [hasFlagsToSettle() ? list.place() : -1, knownVersion];
  // A view that is still shown has also shown the saves that were ahead of this one.
  const version = shown ? view.version : request.version;
  $(".error", form).textContent = "";
  try {
    if (!(await exchange({ ...request.decision, version }))) return "cancelled";
  } catch (error) {
    $(".error", form).textContent = messageOf(error);
    if (!form.checkVisibility() || waiting > 1) toast(`Not saved. ${messageOf(error)}`);
    return "refused";
  }
  drafts.drop(form, request.values);
  if (form === formForAll) closeForAll();
  reportSave(request, knownVersion > versionBefore ? undoButton(knownVersion) : "");
  if (form.dataset.saves) {
    await view.reload(form);
  } else {
    form.classList.add("sent");
    if (!form.classList.contains("edited")) find(":focus", form)?.blur();
    await showOutcome(place);
  }
  return "saved";
}

/**
 * @param {Snapshot} request
 * @param {Node | ""} undo
 */
function reportSave({ decision, studentKey }, undo) {
  const student = list.students.get(studentKey);
  if (student) {
    const name = element("a", { href: list.address(student) }, student.name);
    toast("Saved. ", name, `: ${student.total ?? "no grade"}${student.held ? ", held" : ""}.`, undo);
  } else if (decision.action !== "mark") {
    toast(undo ? "Saved." : "There was nothing to decide.", undo);
  }
}

function hasFlagsToSettle() {
  const place = list.place();
  return place >= 0 && !list.found[place].tags.includes(ONLY_UNMARKED);
}

/**
 * Go on to the next student if this one is settled.
 * @param {number} place where this one was in the list
 */
async function showOutcome(place) {
  const isSettled = place >= 0 && !hasFlagsToSettle() && list.tab === "attention";
  const isDone = !list.students.has(list.chosen) || (isSettled && !view.isBeingTypedIn);
  if (view.name === "student" && isDone) {
    await go(list.address(list.found[Math.max(place, 0)] ?? list.found.at(-1)));
    pause($$("main form button"));
  } else {
    await view.reload();
    pause($$("main button[data-key]")); // the key may now belong to another flag
  }
}

/** @param {number} saved the version that the decision made */
function undoButton(saved) {
  const button = linkButton("Undo", () => {
    button.disabled = true;
    enqueue(async () => {
      const undo = { action: "undo", subject: `${saved}`, version: view.version };
      if (!(await exchange(undo).finally(() => (button.disabled = false)))) return;
      toast("Undone.");
      await goToLocation();
    });
  });
  return button;
}
