// The ways to reach file-actions.js: the Files menu, two buttons, and dropping files on the page.

import { $ } from "./dom.js";

function closeMenu() {
  $("menu").open = false;
  $("menu").firstElementChild.focus();
}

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
  addEventListener("click", ({ target }) => $("menu").contains(target) || ($("menu").open = false));
  $("menu").addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());

  $("library").onclick = () => actions.showLibrary();
  $("pack").onclick = () => actions.downloadZip();
  $("chooser").onchange = () => {
    if ($("chooser").files.length) actions.open([...$("chooser").files]);
    $("chooser").value = "";
  };
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    event.stopPropagation(); // the editor would paste the file's text
    actions.open([...event.dataTransfer.files]);
  }, { capture: true });
}
