// Going from view to view. An address is "#tab?query", as `_address` in views.py writes it.

import { cancelledAt } from "./confirmation.js";
import { $, $$, find } from "./dom.js";
import { exchange, knownVersion } from "./exchange.js";
import { list } from "./list.js";
import { waiting } from "./queue.js";
import { view } from "./view.js";

/** Keys that were pressed before this time, and still wait, are dropped. */
export let stayedAt = -1;

/** Note that the page is not where the keys that wait expect it to be. */
export function stay() {
  stayedAt = performance.now();
}

/** @param {string} address */
function parse(address) {
  const [tab, rest] = (address.slice(1) || "attention").split("?");
  const { filter, ...query } = Object.fromEntries(new URLSearchParams(rest));
  return { tab, filter, query, isBare: !rest };
}

/**
 * @param {string} address
 * @param {"pushState" | "replaceState"} how
 */
export async function go(address, how = "pushState") {
  const { tab, filter, query, isBare } = parse(address);
  const hasList = tab === "attention" || tab === "students";
  for (const link of $$("nav a")) {
    const isCurrent = link.dataset.tab === tab && link.dataset.question === query.question;
    link.ariaCurrent = isCurrent ? "page" : null;
  }
  if (hasList && (filter || isBare || tab !== list.tab)) {
    list.open(tab, filter);
    if (!query.key && (filter || tab === "attention") && list.found.length) query.key = list.found[0].key;
  }
  if (query.key && hasList && !list.students.has(query.key)) delete query.key;
  await view.open(hasList ? (query.key ? "student" : "overview") : tab, query);
  $("aside").hidden = !hasList;
  if (hasList) list.choose(query.key);
  // The server chooses the first answer to mark. Stay on it, even when it has been marked.
  const chosen = find("[data-address]")?.dataset.address;
  if (chosen) view.query = parse(chosen).query;
  history[how](null, "", chosen ?? address);
}

/** Show what the browser's address names. */
export const goToLocation = () => go(location.hash, "replaceState");

/**
 * Go where a key or a link asked, unless the save before it was cancelled.
 * @param {string} address
 * @param {number} askedAt
 */
export async function move(address, askedAt) {
  if (askedAt < cancelledAt) stay();
  else await go(address);
}

/** Show what others have decided, unless the reader is busy. */
export async function follow() {
  await exchange();
  if (knownVersion <= view.version || view.isEdited || waiting > 1) return;
  const isGone = view.name === "student" && !list.students.has(list.chosen);
  await (isGone ? go(list.address()) : view.reload());
}
