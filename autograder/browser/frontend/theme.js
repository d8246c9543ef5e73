// Light or dark: as the device is, until the student chooses.

import { $ } from "./dom.js";

const KEY = "workspace-theme";

/** @param {() => void} onChange */
export function followTheme(onChange) {
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  /** @param {string | null} theme */
  const set = (theme) => {
    document.documentElement.dataset.theme = theme ?? (darkness.matches ? "dark" : "light");
    onChange();
  };
  set(withStorage((storage) => storage.getItem(KEY)));
  darkness.onchange = () => set(null);
  $("theme").onclick = () => {
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    set(other);
    withStorage((storage) => storage.setItem(KEY, other));
  };
}

/**
 * A browser may refuse all storage. The choice then lasts until the page is reloaded.
 * @type {<T>(use: (storage: Storage) => T) => T | null}
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
