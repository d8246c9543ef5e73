// The keyboard. An element's `data-key` lists the keys that press it.

import { delayAnswer } from "./confirmation.js";
import { $, $$, find, isField, isTick, targetOf } from "./dom.js";
import { markFormOf } from "./forms.js";
import { finder, list } from "./list.js";
import { enqueueMark, saveMark, untickRivals } from "./marking.js";
import { go, move, stay, stayedAt } from "./navigation.js";
import { warn } from "./notices.js";
import { enqueue, waiting } from "./queue.js";
import { submit } from "./saving.js";
import { pause } from "./stray-presses.js";

/** @typedef {{text: string, lastKey: "" | "Enter" | "Escape"}} Typed */

const SHORTCUT = /^([a-z0-9/]|ArrowLeft|ArrowRight)$/;
const LINK_TO_VIEW = "a[href^='#']";

/** @type {Typed | null} for a field that waits its turn to get the cursor */
let typedAhead = null;

/** @param {KeyboardEvent} event */
export function handleKey(event) {
  const [key, target] = [event.key, targetOf(event)];
  const isNewLine = target.matches("textarea") && (event.shiftKey || !markFormOf(target));
  if (key === "Enter" && event.repeat && !isNewLine) return event.preventDefault();
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier && !event.getModifierState("AltGraph")) return;
  // Someone who is still typing has not seen the question, so their next space must not answer it.
  if (/^\S$/u.test(key)) delayAnswer();
  if (find("dialog[open]")) return;
  if (typedAhead) return typeAhead(event, typedAhead);
  if (isField(target)) return keyInField(event, target);
  if (key === "Enter" ? target.matches("a, button, summary") : !SHORTCUT.test(key)) return;
  if (target.matches("[type=radio]") && key.startsWith("Arrow") && !withKey(key)) return;
  event.preventDefault();
  useShortcut(event);
}

/** @param {string} key */
function withKey(key) {
  return $$("[data-key]").find((each) => each.dataset.key?.split(" ").includes(key) && each.checkVisibility());
}

/** @param {KeyboardEvent} event */
function useShortcut({ key, repeat }) {
  const [target, pressedAt] = [withKey(key), performance.now()];
  if (repeat && (waiting || (target && !target.matches(LINK_TO_VIEW)))) return; // a held key only browses
  if (isField(target)) startTyping(key, pressedAt);
  else if (!(target instanceof HTMLButtonElement)) enqueue(() => press(key, pressedAt));
  else if (target.ariaDisabled) pause([target]);
  else if (target.form) submit(target.form, target, () => target.isConnected); // only for the view that was seen
}

/**
 * Press the link or the box that has this key, or step through the list.
 * @param {string} key
 * @param {number} pressedAt
 */
async function press(key, pressedAt) {
  if (pressedAt < stayedAt) return; // it was meant for a view that never came
  const target = withKey(key);
  if (!target) {
    const step = { j: 1, k: -1 }[key];
    const student = step && !$("aside").hidden && list.found[list.place() + step];
    if (student) await move(list.address(student), pressedAt);
  } else if (target instanceof HTMLAnchorElement) {
    if (!target.matches(LINK_TO_VIEW)) target.click();
    else if (find("[data-saves] :is(.error:not(:empty), :invalid)")) stay();
    else await move(target.hash, pressedAt);
  } else if (isTick(target) && target.form) {
    target.checked = target.type === "radio" || !target.checked;
    untickRivals(target, target.form);
    if (markFormOf(target)) await saveMark(target.form);
  } else if (isField(target)) {
    target.focus();
    stay(); // the keys after this one were text, and must not tick anything
  }
}

/**
 * Put the cursor in the field that has this key. Until then, collect what is typed for it.
 * @param {string} key
 * @param {number} pressedAt
 */
function startTyping(key, pressedAt) {
  /** @type {Typed} */
  const typed = { text: "", lastKey: "" };
  typedAhead = typed;
  enqueue(async () => {
    if (typedAhead === typed) typedAhead = null;
    const field = withKey(key);
    if (pressedAt < stayedAt || !isField(field)) {
      // Text that was meant for another answer must not go into this one's note.
      if (typed.text) warn(`This text was not saved, because its field did not open: ${typed.text}`);
      return;
    }
    field.focus();
    if (field instanceof HTMLTextAreaElement) field.selectionStart = field.value.length;
    if (field instanceof HTMLInputElement) field.select();
    // Unlike setting the value, this counts as typing, and it can leave a half-typed number.
    if (typed.text) document.execCommand("insertText", false, typed.text);
    if (!typed.lastKey) return;
    field.blur();
    const form = markFormOf(field);
    if (form) await saveMark(form);
    else if (field === finder.search && typed.lastKey === "Enter") await openFirstFound();
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {Typed} typed
 */
function typeAhead(event, typed) {
  const { key, shiftKey } = event;
  if (key === "Escape" || (key === "Enter" && !shiftKey)) {
    typed.lastKey = key;
    typedAhead = null;
  } else if (key === "Enter") typed.text += "\n";
  else if (key === "Backspace") typed.text = typed.text.replace(/.$/su, "");
  else if ([...key].length === 1) typed.text += key;
  else return;
  event.preventDefault();
}

/**
 * Escape leaves a field. Enter also saves a mark, or opens the student who was searched for.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} field
 */
function keyInField(event, field) {
  const form = markFormOf(field);
  const isDone = event.key === "Enter" && !event.shiftKey && (form || field === finder.search);
  if (!isDone && event.key !== "Escape") return;
  event.preventDefault();
  field.blur();
  if (isDone && form) enqueueMark(form); // a restored draft causes no `change`
  else if (isDone) enqueue(openFirstFound);
}

async function openFirstFound() {
  if (list.found.length) await go(list.address(list.found[0]));
}
