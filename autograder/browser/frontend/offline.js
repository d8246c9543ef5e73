// The page's side of service-worker.js.

import { VERSION } from "./hosting.js";

// While a tab holds this, the service worker keeps the files of its version.
navigator.locks?.request(`workspace version ${VERSION}`, { mode: "shared" }, () => new Promise(() => {})).catch(() => {});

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

function takenOver({ active, installing, waiting }) {
  return new Promise((resolve) => {
    navigator.serviceWorker.addEventListener("controllerchange", () => resolve(true));
    const coming = installing ?? waiting;
    if (!coming && !active) resolve(false);
    coming?.addEventListener("statechange", () => coming.state === "redundant" && resolve(false));
    active?.postMessage("claim"); // a forced reload goes round the service worker
  });
}
