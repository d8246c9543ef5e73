// Light or dark: as the device is, until the viewer chooses.

import { $ } from "./dom.js";

const KEY = "rlcourse-theme";

/** @param {() => void} onChange */
export function followTheme(onChange) {
  const { dataset } = document.documentElement;
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  /** @param {string | null} [theme] */
  const set = (theme) => {
    dataset.theme = theme ?? (darkness.matches ? "dark" : "light");
    onChange();
  };
  set(withStorage((storage) => storage.getItem(KEY)));
  darkness.onchange = () => set();
  $("theme").onclick = () => {
    const other = dataset.theme === "dark" ? "light" : "dark";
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
