// The ways to reach file-actions.js: the Files menu, two buttons, and dropping files on the page.

import { $, closestTo } from "./dom.js";

/** @import { FileActions } from "./file-actions.js" */
/** @import { Files } from "./files.js" */

function closeMenu() {
  $("menu").open = false;
  $("menu").querySelector("summary")?.focus();
}

/**
 * @param {FileActions} actions
 * @param {Files} files
 */
export function connectFileControls(actions, files) {
  const items = {
    create: () => actions.create(),
    open: () => $("chooser").click(),
    save: () => actions.downloadShown(),
    versions: () => actions.showVersions(),
    reset: () => actions.reset(),
  };
  for (const [id, act] of Object.entries(items)) {
    $(id).onclick = () => {
      closeMenu();
      act();
    };
  }
  $("menu").ontoggle = () => {
    $("reset").textContent = `${actions.resetLabel} this file…`;
    $("reset").disabled = !files.current;
  };
  addEventListener("click", (event) => closestTo(event, "#menu") || ($("menu").open = false));
  $("menu").addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());

  $("library").onclick = () => actions.showLibrary();
  $("pack").onclick = () => actions.downloadZip();
  $("chooser").onchange = () => {
    const chosen = [...$("chooser").files ?? []];
    if (chosen.length) actions.open(chosen);
    $("chooser").value = "";
  };
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation(); // the editor would paste the file's text
    actions.open([...event.dataTransfer.files]);
  }, { capture: true });
}
