// Says why main.js did not load. The build puts this inside index.html, which has loaded for sure.

import { element, noticeOn } from "./dom.js";
import { whyNotLoaded } from "./hosting.js";

addEventListener("error", async ({ target }) => {
  const notice = noticeOn("not-started");
  if (!notice || !(target instanceof HTMLScriptElement)) return;
  notice.style.animation = "none";
  if (location.protocol === "file:") return;
  const cause = origin === "null"
    ? `The page around this one forbids it to keep any work. Open it in its own tab: ${location.href}`
    : await whyNotLoaded([target.src]) || "Reload the page.";
  notice.replaceChildren(element("p", {}, `The editor has not started. ${cause}`));
}, { capture: true });
