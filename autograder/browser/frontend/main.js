// Joins the parts of the workspace. The editor is ready first; Python loads behind it.

import assignment from "./assignment.json";
import { DEMOS, connectCommands } from "./commands.js";
import { Demo } from "./demo.js";
import { $, notify, withdraw } from "./dom.js";
import { FileActions, filesOf } from "./file-actions.js";
import { connectFileControls } from "./file-controls.js";
import { Files } from "./files.js";
import { Grading } from "./grading.js";
import { Judge } from "./judge.js";
import { keepOffline, lookForNewVersion } from "./offline.js";
import { IS_IN_FRAME, offerOwnTab, takeWorkOfFrame } from "./own-tab.js";
import { connectPanes, revealCode } from "./panes.js";
import { Stopped, explain } from "./python.js";
import { reportNewStarts, reportSaving } from "./saving.js";
import { followTheme } from "./theme.js";
import { Work } from "./work.js";

const PYTHON_STATES = { loading: "Loading Python…", ready: "Python is ready", failed: "Python did not load" };

connectPanes();

// The student's work

const work = new Work(assignment);
const judge = new Judge((state) => {
  $("python-state").textContent = PYTHON_STATES[state];
  if (state === "ready") withdraw("python");
});

reportSaving(work, { downloadZip: () => actions.downloadZip(), showVersions: () => actions.showVersions() });
await work.refresh();
const files = new Files(work, revealCode);
withdraw("not-started");
const actions = new FileActions(work, files, judge);
connectFileControls(actions, files);
reportNewStarts(work, files);
if (IS_IN_FRAME) offerOwnTab(work, actions);
else takeWorkOfFrame(work, actions);
$("skip").onclick = () => files.open(files.shown.name);

// Python, and what waits for it

const pythonLoaded = judge.python.ready.catch(async (error) => {
  if (!(error instanceof Stopped)) notify("python", await explain(error), { urgent: true });
});
// Only now, so that the service worker finds the large files in the browser's cache.
const offline = pythonLoaded.then(keepOffline);
offline.then((works) => ($("offline-state").textContent = works ? "Works offline" : "Needs a connection"));
pythonLoaded.then(lookForNewVersion); // a cache may have given an old page
addEventListener("focus", lookForNewVersion);

// Grading and demos

const grading = new Grading(work, files, judge);
const demo = new Demo({ files: () => filesOf(work), linked: (text) => files.linked(text), offline });
followTheme(() => demo.redraw());
connectCommands({ actions, demo, files, grading });
$("demo-tab").addEventListener("click", () => pythonLoaded.then(() => demo.prepare()), { once: true });
if (DEMOS.length) pythonLoaded.then(() => demo.prepare());

addEventListener("keydown", (event) => {
  const withControl = event.ctrlKey || event.metaKey;
  if (withControl && event.key === "Enter" && !document.querySelector("dialog")) grading.grade();
  if (withControl && event.key === "s") event.preventDefault(); // the work is saved already
});
