// The page's side of service-worker.js.

const COURSE_FOLDER = new URL(".", import.meta.url).pathname.split("/").at(-2);

/** Resolves to whether the site now works offline. `onNewVersion` hears when this page is old. */
export async function keepOffline(onNewVersion) {
  try {
    const workers = navigator.serviceWorker;
    const registration = await workers.register("service-worker.js");
    workers.addEventListener("controllerchange", async () => {
      const page = await (await fetch(location.pathname)).text();
      if (!page.includes(COURSE_FOLDER)) onNewVersion();
    });
    addEventListener("focus", () => registration.update().catch(() => {}));
    return Boolean(workers.controller) || await takenOver(registration);
  } catch {
    return false; // the page came over plain HTTP, or the browser allows no storage
  }
}

function takenOver({ active, installing }) {
  return new Promise((resolve) => {
    navigator.serviceWorker.addEventListener("controllerchange", () => resolve(true));
    installing?.addEventListener("statechange", () => installing.state === "redundant" && resolve(false));
    active?.postMessage("claim"); // a forced reload goes round the service worker
  });
}
