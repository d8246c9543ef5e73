// The dialog that decides for every student in the list.

import { $, $$ } from "./dom.js";
import * as drafts from "./drafts.js";
import { finder, list } from "./list.js";

/** @import { Decision } from "./types.js" */

const GRADE_FELL = "Flag|A grade that fell";

export const formForAll = $("[data-for-listed]");

/**
 * Whom the dialog was opened for. The list may change while it is open.
 * @type {Decision}
 */
export let listed = {};

export function openForAll() {
  const tag = finder.filter.value;
  listed = { students: list.found.map((student) => student.key) };
  if (tag.startsWith("Flag|")) listed.choice = tag.slice("Flag|".length);
  const hasFallen = list.found.some((student) => student.tags.includes(GRADE_FELL));
  for (const button of $$(".if-fallen", formForAll)) button.hidden = !hasFallen;
  $("#decide h2").textContent = `Decide for the ${list.found.length} students in the list`;
  $(".error", formForAll).textContent = "";
  formForAll.reset();
  formForAll.className = "";
  drafts.identify([formForAll], ["listed", tag, finder.search.value]);
  drafts.restore(formForAll);
  $("#decide").showModal();
}

export function closeForAll() {
  $("#decide").close();
}
