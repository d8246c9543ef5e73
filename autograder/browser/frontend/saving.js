// Tells the student how their work is kept, and at once if it is not.

import assignment from "./assignment.json";
import { $, notify, withdraw } from "./dom.js";
import { IS_IN_FRAME } from "./own-tab.js";

/** @import { FileActions } from "./file-actions.js" */
/** @import { Files } from "./files.js" */
/** @import { Work } from "./work.js" */

const SAVED = IS_IN_FRAME ? "Not safe in this frame" : "Saved in this browser";

/** @param {string} text */
function showSaving(text, isLost = false) {
  $("save-state").textContent = text;
  $("save-state").classList.toggle("lost", isLost);
  $("save-state").classList.toggle("unsafe", IS_IN_FRAME);
}

/**
 * A browser that has not promised to keep the work clears it when its disk runs low, when a private
 * window is closed, or after some days without a visit.
 * @param {Promise<boolean> | undefined} promised
 */
async function showPromise(promised) {
  $("save-advice").hidden = IS_IN_FRAME || await promised?.catch(() => false) === true;
}

/**
 * @param {Work} work
 * @param {Pick<FileActions, "downloadZip" | "showVersions">} actions
 */
export function reportSaving(work, actions) {
  showSaving(SAVED);
  showPromise(navigator.storage?.persisted?.());
  work.on("saving", () => $("save-state").matches(".lost, .unsafe") || showSaving("Saving…"));
  work.on("saved", () => {
    showSaving(SAVED);
    withdraw("storage");
  });
  work.on("unsaved", (error) => {
    if ($("save-state").matches(".lost")) return;
    showSaving("Not saved", true);
    const cause = error instanceof DOMException && error.name === "QuotaExceededError" ? "has no room for" : "cannot keep";
    const text = `This browser ${cause} your work. Download it before you close or reload this page.`;
    notify("storage", text, { urgent: true, actions: { "Download zip": () => actions.downloadZip() } });
  });
  work.on("clash", (name) => {
    const text = `${name} was changed in another tab at the same time. That tab's text was kept too.`;
    notify("clash", text, { actions: { "Earlier versions": () => actions.showVersions() } });
  });
  work.on("cleared", () => {
    const text = "This browser has just cleared the site's data. This tab still had your files, and saves them again."
      + " Download your work to be safe.";
    notify("cleared", text, { urgent: true, actions: { "Download zip": () => actions.downloadZip() } });
  });
  work.on("saved", () => showPromise(navigator.storage?.persist?.()), { once: true });
  addEventListener("beforeunload", (event) => work.isSaved || event.preventDefault());
  addEventListener("focus", () => work.refresh());
}

/**
 * Name each file that was begun from an older stub.
 * @param {Work} work
 * @param {Files} files
 */
export function reportNewStarts(work, files) {
  for (const name of work.outdated) {
    notify(`start ${name}`, `The staff have changed the starting version of ${name}. Your work is as you left it.`, {
      actions: {
        "See the new version": () => files.read(`starting version/${name}`, assignment.starts[name]),
        "Do not tell me again": () => {
          work.acceptNewStarts();
          for (const each of Object.keys(assignment.starts)) withdraw(`start ${each}`);
        },
      },
    });
  }
}
