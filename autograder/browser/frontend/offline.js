// The page's side of service-worker.js: keeping this version of the site, and noticing a new one.

import { noticeOn, notify } from "./dom.js";
import { VERSION, isOutdated } from "./hosting.js";

// While a tab holds this, the service worker keeps the files of its version.
navigator.locks?.request(`workspace version ${VERSION}`, { mode: "shared" }, () => new Promise(() => {})).catch(() => {});

export async function lookForNewVersion() {
  if (!await isOutdated() || noticeOn("version")) return;
  const text = "There is a new version of this page. Your work will still be here after a reload.";
  notify("version", text, { actions: { Reload: () => location.reload() } });
}

/** Resolves to whether the site now works offline. */
export async function keepOffline() {
  try {
    const workers = navigator.serviceWorker;
    const registration = await workers.register("service-worker.js");
    addEventListener("focus", () => registration.update().catch(() => {}));
    return Boolean(workers.controller) || await takenOver(registration);
  } catch {
    return false; // the page came over plain HTTP, or the browser allows no storage
  }
}

/**
 * @param {ServiceWorkerRegistration} registration
 * @returns {Promise<boolean>}
 */
function takenOver({ active, installing, waiting }) {
  return new Promise((resolve) => {
    navigator.serviceWorker.addEventListener("controllerchange", () => resolve(true));
    const coming = installing ?? waiting;
    if (!coming && !active) resolve(false);
    coming?.addEventListener("statechange", () => coming.state === "redundant" && resolve(false));
    active?.postMessage("claim"); // a forced reload goes round the service worker
  });
}
