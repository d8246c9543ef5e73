// Messages outside the view.

import { $, element, linkButton } from "./dom.js";

const TOAST_MILLISECONDS = 10000;

let toastTimer = 0;

/** @param {string} text */
export function showProblem(text) {
  Object.assign($("#problem"), { textContent: text, hidden: !text });
}

/** @param {...(Node | string)} contents */
export function toast(...contents) {
  $("#toast").replaceChildren(...contents);
  $("#toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), TOAST_MILLISECONDS);
}

/**
 * Show a warning that stays until it is closed.
 * @param {string} text
 */
export function warn(text) {
  const warning = element("p", { className: "warning unplaced", role: "alert" }, `${text} `);
  warning.append(linkButton("Close", () => warning.remove()));
  $("#desk").before(warning);
}
