// The panes beside the code: the handout, the results and the demo.

import { $, selectTab, steerTabs, toggle } from "./dom.js";

const NARROW = matchMedia("(max-width: 900px)"); // as in workspace.css

const { dataset } = document.body;
const tabs = $("pane-tabs").querySelectorAll("button");

export function connectPanes() {
  for (const tab of tabs) tab.onclick = () => showPane(tab.id.replace(/-tab$/, ""));
  steerTabs($("pane-tabs"));
  NARROW.onchange = () => showPane(dataset.pane);
  $("widen").onclick = () => toggle($("widen"), document.body, "wide");
}

/** @param {string | undefined} name */
export function showPane(name) {
  // On a wide screen the code is always shown, and the pane beside it stays.
  const beside = dataset.pane === "code" ? "handout" : dataset.pane;
  dataset.pane = name === "code" && !NARROW.matches ? beside : name;
  for (const tab of tabs) selectTab(tab, tab.id === `${dataset.pane}-tab`);
}

export function revealCode() {
  showPane("code");
  if (document.body.matches(".wide")) $("widen").click();
}
