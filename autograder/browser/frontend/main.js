// Joins the parts of the workspace. The editor is ready first; Python loads behind it.

import assignment from "./assignment.json";
import { Demo } from "./demo.js";
import { $, element, isNotified, notify, selectTab, steerTabs, withdraw } from "./dom.js";
import { FileActions, filesOf } from "./file-actions.js";
import { connectFileControls } from "./file-controls.js";
import { Files } from "./files.js";
import { readGraderCommand } from "./grader-command.js";
import { isOutdated } from "./hosting.js";
import { Judge } from "./judge.js";
import { keepOffline } from "./offline.js";
import { IS_IN_FRAME, offerOwnTab, takeWorkOfFrame } from "./own-tab.js";
import { Stopped, explain } from "./python.js";
import { Results } from "./results.js";
import { reportNewStarts, reportSaving } from "./saving.js";
import { followTheme } from "./theme.js";
import { Work } from "./work.js";

const NARROW = matchMedia("(max-width: 900px)"); // as in workspace.css
const PYTHON_STATES = { loading: "Loading Python…", ready: "Python is ready", failed: "Python did not load" };

// Panes

function showPane(name) {
  // On a wide screen the code is always shown, and the pane beside it stays.
  const beside = document.body.dataset.pane === "code" ? "handout" : document.body.dataset.pane;
  const chosen = name === "code" && !NARROW.matches ? beside : name;
  document.body.dataset.pane = chosen;
  for (const tab of $("pane-tabs").children) selectTab(tab, tab.id === `${chosen}-tab`);
}

for (const tab of $("pane-tabs").children) tab.onclick = () => showPane(tab.getAttribute("aria-controls"));
steerTabs($("pane-tabs"));
NARROW.onchange = () => showPane(document.body.dataset.pane);
$("widen").onclick = () => ($("widen").ariaPressed = document.body.classList.toggle("wide"));

// The student's work

const work = new Work(assignment);
const judge = new Judge((state) => {
  $("python-state").textContent = PYTHON_STATES[state];
  if (state === "ready") withdraw("python");
});

reportSaving(work, { downloadZip: () => actions.downloadZip(), showVersions: () => actions.showVersions() });
await work.refresh();
const files = new Files(work, () => {
  showPane("code");
  if (document.body.matches(".wide")) $("widen").click();
});
withdraw("not-started");
const actions = new FileActions(work, files, judge);
connectFileControls(actions, files);
reportNewStarts(work, files);
if (IS_IN_FRAME) offerOwnTab(work, actions);
else takeWorkOfFrame(work, actions);
$("skip").onclick = () => files.open(files.shown.name);

async function lookForNewVersion() {
  if (!await isOutdated() || isNotified("version")) return;
  const text = "There is a new version of this page. Your work will still be here after a reload.";
  notify("version", text, { actions: { Reload: () => location.reload() } });
}

addEventListener("focus", lookForNewVersion);

/** Split a message into text and links, one for each "name.py, line 7" of the student's. */
function linked(text) {
  return text.split(/(\b\w{1,80}\.py, line \d+)/).map((part, index) => {
    const [base, line] = part.split(", line ");
    const name = index % 2 && work.names.find((path) => path.split("/").at(-1) === base);
    if (!name) return part;
    const onclick = (event) => {
      event.preventDefault();
      files.open(name, +line);
    };
    return element("a", { href: "#", onclick }, part);
  });
}

// Grading

const results = new Results({ grade, linked, goTo: ({ file, line, text }) => files.open(file, line, text) });
let graded = null; // the files as they were at the last grade
let grading = null;

async function grade(selection = {}) {
  if (grading) judge.stop();
  const own = grading = {};
  graded = filesOf(work);
  work.keep("when you graded it");
  lookForNewVersion();
  if ($("results").contains(document.activeElement)) $("results").focus(); // that button is about to go
  showPane("results");
  withdraw("files");
  results.begin(selection);
  $("stop-grading").hidden = false;
  if ($("python-state").textContent !== PYTHON_STATES.ready) results.say("Waiting for Python. The first visit takes longest.");
  try {
    results.finish(await judge.grade(graded, selection, (verdict) => results.add(verdict)));
  } catch (error) {
    const story = await explain(error);
    if (own !== grading) return;
    if (error instanceof Stopped) results.abandon("Stopped before the end.");
    else results.abandon("There is no score.", story);
  }
  grading = null;
  $("stop-grading").hidden = true;
}

function markStale() {
  if (!graded) return;
  const names = new Set([...Object.keys(graded), ...work.names].filter((name) => name.endsWith(".py")));
  $("stale").hidden = [...names].every((name) => graded[name] === work.content(name));
}

work.addEventListener("saving", markStale);
work.addEventListener("change", markStale);
$("grade").onclick = () => grade();
$("stop-grading").onclick = () => judge.stop();

// Commands

const pythonLoaded = judge.python.ready.catch(async (error) => {
  if (!(error instanceof Stopped)) notify("python", await explain(error), { urgent: true });
});
// Only now, so that the service worker finds the large files in the browser's cache.
const offline = pythonLoaded.then(keepOffline);
pythonLoaded.then(lookForNewVersion); // a cache may have given an old page
offline.then((works) => ($("offline-state").textContent = works ? "Works offline" : "Needs a connection"));

const demo = new Demo({ files: () => filesOf(work), linked, offline });
followTheme(() => demo.redraw());

/** Do what a command line does. The grader's commands become the page's own actions. */
function runCommand(command) {
  const { pack, selection, reply, failed } = readGraderCommand(command) ?? {};
  if (pack) return actions.downloadZip();
  if (selection) return grade(selection);
  showPane("demo");
  withdraw("files");
  if (!$("demo").contains(document.activeElement)) $("demo-tab").focus();
  return reply ? demo.reply(command, reply, failed) : demo.run(command);
}

const listed = [...$("handout").querySelectorAll("[data-command]")].map(({ dataset }) => dataset.command);
const demos = [...new Set(listed)].filter((command) => !readGraderCommand(command));
$("demos").append(...demos.map((command) => {
  const run = element("button", { ariaLabel: `Run ${command}`, onclick: () => runCommand(command) }, "Run");
  return element("div", {}, element("code", {}, command), run);
}));
$("known-commands").append(...demos.map((value) => element("option", { value })));
$("command").value = demos[0] ?? `python ${work.names[0]}`;
$("demo-tab").addEventListener("click", () => pythonLoaded.then(() => demo.prepare()), { once: true });
if (demos.length) pythonLoaded.then(() => demo.prepare());

$("command-form").onsubmit = (event) => {
  event.preventDefault();
  runCommand($("command").value);
};
$("handout").onclick = (event) => {
  const { command, file } = event.target.closest("[data-command], [data-file]")?.dataset ?? {};
  if (command || file) event.preventDefault();
  if (command) runCommand(command);
  if (file) files.open(file);
};

addEventListener("keydown", (event) => {
  const withControl = event.ctrlKey || event.metaKey;
  if (withControl && event.key === "Enter" && !document.querySelector("dialog")) grade();
  if (withControl && event.key === "s") event.preventDefault(); // the work is saved already
});
