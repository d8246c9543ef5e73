// A student's files, each under its tab.

import { $$, element, find, targetOf } from "./dom.js";

/** Unless a file is chosen already, show the first line at which a check failed. */
export function showFirstFailure() {
  if (find("[role=tab][aria-selected=true]")) return;
  const line = find(".files li.failed");
  if (line) showLine(line);
  else showTab(0);
}

/**
 * Act on a click on a tab, or on a link to a line.
 * @param {MouseEvent} event
 */
export function showClickedFile(event) {
  const target = targetOf(event);
  const tab = $$("[role=tab]").findIndex((each) => each.contains(target));
  if (tab >= 0) showTab(tab);
  const link = target.closest("a");
  if (!link?.classList.contains("place")) return;
  event.preventDefault();
  const line = document.getElementById(decodeURIComponent(link.hash.slice(1)));
  if (!line) return;
  showLine(line);
  line.scrollIntoView({ block: "nearest" });
}

/**
 * Some browsers, as on phones, would leave a PDF's frame empty.
 * @param {HTMLIFrameElement} frame
 */
export function offerDownload(frame) {
  const link = element("a", { href: frame.src.split("#")[0], download: "answer.pdf" }, "Download it");
  frame.replaceWith(element("p", { className: "empty" }, "This browser cannot show a PDF inside a page. ", link));
}

/** @param {number} place */
function showTab(place) {
  $$("[role=tab]").forEach((tab, each) => (tab.ariaSelected = String(each === place)));
  $$("[role=tabpanel]").forEach((panel, each) => (panel.hidden = each !== place));
}

/** @param {Element} line */
function showLine(line) {
  const panels = $$("[role=tabpanel]");
  const panel = panels.find((each) => each.contains(line));
  if (!panel) return;
  showTab(panels.indexOf(panel));
  // Only the file scrolls. On a narrow screen, scrolling the page would hide the flags.
  const offset = line.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  panel.scrollTop += offset - panel.clientHeight / 2;
}
