// Starts the review page, and says which module acts on what the reader does.

import { $, isTick, targetOf } from "./dom.js";
import { exchange } from "./exchange.js";
import { closeForAll, openForAll } from "./for-all.js";
import { markFormOf } from "./forms.js";
import { handleKey } from "./keys.js";
import { enqueueMark, untickRivals } from "./marking.js";
import { follow, go, goToLocation, move } from "./navigation.js";
import { enqueue, waiting } from "./queue.js";
import { submit } from "./saving.js";
import { stopStrayClick } from "./stray-presses.js";
import { view } from "./view.js";

const POLL_MILLISECONDS = 2000;

document.addEventListener("keydown", handleKey);
document.addEventListener("click", stopStrayClick, { capture: true });
$("#for-all").addEventListener("click", openForAll);
$("[data-close]").addEventListener("click", closeForAll);

document.addEventListener("click", (event) => {
  const link = targetOf(event).closest("a");
  if (!link?.matches("[href^='#']") || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.blur();
  const clickedAt = performance.now();
  enqueue(() => move(link.hash, clickedAt));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target instanceof HTMLFormElement) submit(event.target, event.submitter);
});

$("main").addEventListener("change", (event) => {
  const target = targetOf(event);
  const form = markFormOf(target);
  if (form) {
    if (isTick(target)) untickRivals(target, form);
    enqueueMark(form);
  } else if (target.id === "anonymous" && isTick(target)) {
    sessionStorage.anonymous = target.checked ? "yes" : "";
    enqueue(() => view.reload());
  } else if (target.id === "show" && target instanceof HTMLSelectElement) {
    target.blur();
    enqueue(() => go(target.value));
  }
});

addEventListener("popstate", () => enqueue(goToLocation));
enqueue(async () => {
  await exchange();
  await goToLocation();
});
setInterval(() => waiting || enqueue(follow), POLL_MILLISECONDS);
