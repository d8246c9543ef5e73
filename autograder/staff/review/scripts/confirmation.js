// The dialog that shows what a decision would change, before it is saved.

import { $, $$, find } from "./dom.js";
import { showBusy } from "./queue.js";
import { pause } from "./stray-presses.js";

/** @import { Preview } from "./types.js" */

/** When a confirmation was last cancelled. */
export let cancelledAt = -1;

const dialog = $("#confirm");
const [yes, no] = $$(".buttons button", dialog);

/**
 * Resolves to whether to save the decision.
 * @param {Preview} preview
 * @returns {Promise<boolean>}
 */
export function isConfirmed(preview) {
  const changes = $("#changes");
  changes.innerHTML = preview.html;
  dialog.ariaLabel = $("h2", changes).textContent;
  dialog.showModal();
  changes.scrollTo(0, 0);
  (find(".falls", changes) ? no : yes).focus();
  delayAnswer();
  showBusy();
  return new Promise((resolve) => {
    /** @param {boolean} isYes */
    const answer = (isYes) => {
      dialog.onclose = null;
      dialog.close();
      showBusy();
      if (!isYes) cancelledAt = performance.now();
      resolve(isYes);
    };
    yes.onclick = () => answer(true);
    no.onclick = dialog.oncancel = () => answer(false);
    dialog.onclose = () => dialog.open || answer(false); // Escape may skip `cancel`
  });
}

/** Give the reader a moment to see the question, if one is shown. */
export function delayAnswer() {
  if (dialog.open) pause([yes, no]);
}

// The second click of a double click must not take the focus from the button that has it.
dialog.addEventListener("mousedown", (event) => {
  if (event.detail > 1 && find("[aria-disabled]", dialog)) event.preventDefault();
});
