// Says why main.js did not load. The build puts this inside index.html, which has loaded for sure.

import { whyNotLoaded } from "./hosting.js";

addEventListener("error", async ({ target }) => {
  const notice = document.querySelector("[data-topic=not-started]");
  if (!notice || !(target instanceof HTMLScriptElement)) return;
  notice.style.animation = "none";
  if (location.protocol === "file:") return;
  const cause = origin === "null"
    ? `The page around this one forbids it to keep any work. Open it in its own tab: ${location.href}`
    : await whyNotLoaded([target.src]) || "Reload the page.";
  notice.querySelector("p").textContent = `The editor has not started. ${cause}`;
}, { capture: true });
