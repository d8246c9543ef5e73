// Sending decisions, and keeping the list and the header up to date.

import { isConfirmed } from "./confirmation.js";
import { $, $$ } from "./dom.js";
import { list } from "./list.js";
import { showProblem } from "./notices.js";
import { fetchState } from "./server.js";

/** @import { Decision, State } from "./types.js" */

/** The version of the class that the list shows. */
export let knownVersion = 0;

/**
 * Send a decision, if there is one, and take in all that has changed. Return false if it is cancelled.
 * @param {Decision} [decision]
 */
export async function exchange(decision) {
  let answer = await fetchState(knownVersion, decision);
  while ("preview" in answer) {
    if (!(await isConfirmed(answer.preview))) return false;
    answer = await fetchState(knownVersion, { ...decision, confirmed: answer.preview.token });
  }
  if (answer.version > knownVersion) list.update(answer);
  knownVersion = answer.version;
  updateHeader(answer);
  return true;
}

/** @param {State} state */
function updateHeader({ toMark, filesAreCurrent, problem }) {
  for (const link of $$("nav a")) {
    const { question = "" } = link.dataset;
    if (Object.hasOwn(toMark, question)) $(".count", link).textContent = `${toMark[question]}`;
  }
  $("#files").textContent = filesAreCurrent ? "Files are up to date" : "Updating the files…";
  showProblem(problem);
}
