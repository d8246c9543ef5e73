// One thing is done after another, so that keys which are pressed quickly act on the right view.

import { $, messageOf } from "./dom.js";
import { showProblem } from "./notices.js";

/** How many steps are not finished. The one that runs is among them. */
export let waiting = 0;

let queue = Promise.resolve();

/** @param {() => Promise<void>} step */
export function enqueue(step) {
  waiting++;
  showBusy();
  queue = queue
    .then(step)
    .catch((error) => showProblem(messageOf(error)))
    .then(() => {
      waiting--;
      showBusy();
    });
}

export function showBusy() {
  document.body.ariaBusy = String(waiting > 0 && !$("#confirm").open);
}
