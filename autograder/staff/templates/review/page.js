// Going from view to view, saving, the keys, and following what others decide.

const POLL_MILLISECONDS = 2000;
const TOAST_MILLISECONDS = 10000;
const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";
const SHORTCUT = /^([a-z0-9/]|ArrowLeft|ArrowRight)$/;

let knownVersion = 0; // of the list
let queue = Promise.resolve();
let waiting = 0;
let isAboutToType = false;
let toastTimer;

/** Do one thing after another, so that keys which are pressed quickly act on the right view. */
function enqueue(step) {
  document.body.ariaBusy = ++waiting > 0;
  queue = queue
    .then(step)
    .catch((error) => showProblem(error.message))
    .then(() => {
      document.body.ariaBusy = --waiting > 0;
      isAboutToType &&= waiting > 0;
    });
}

function showProblem(text) {
  Object.assign($("#problem"), { textContent: text, hidden: !text });
}

function toast(...contents) {
  $("#toast").replaceChildren(...contents);
  $("#toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), TOAST_MILLISECONDS);
}

/** Send a decision, if there is one, and take in all that has changed. */
async function exchange(decision) {
  const state = await ask("state", { since: knownVersion }, decision);
  if (state.version > knownVersion) list.update(state);
  knownVersion = state.version;
  for (const [question, count] of Object.entries(state.toMark)) {
    const counter = $(`nav [data-question="${question}"] .count`);
    if (counter) counter.textContent = count;
  }
  $("#files").textContent = state.filesAreCurrent ? "Files are up to date" : "Updating the files…";
  showProblem(state.problem);
}

async function go(address, how = "pushState") {
  const [tab, rest] = (address.slice(1) || "attention").split("?");
  const { filter: tag, ...query } = Object.fromEntries(new URLSearchParams(rest));
  const hasList = tab === "attention" || tab === "students";
  for (const link of $$("nav a")) {
    const isCurrent = link.dataset.tab === tab && link.dataset.question === query.question;
    link.ariaCurrent = isCurrent ? "page" : null;
  }
  if (hasList && (tag || !rest || tab !== list.tab)) {
    list.tab = tab;
    list.setFilter(tag ?? (tab === "attention" ? NEEDS_ATTENTION : ""));
    order.value = tab === "attention" ? "Held grades first" : "By name";
    list.show();
    if (!query.key && (tag || tab === "attention") && list.found.length) query.key = list.found[0].key;
  }
  if (query.key && hasList && !list.students.has(query.key)) delete query.key;
  await view.open(hasList ? (query.key ? "student" : "overview") : tab, query);
  $("aside").hidden = !hasList;
  if (hasList) list.choose(query.key);
  // The server chooses the first answer to mark. Stay on it, even when it has been marked.
  const chosen = $("[data-address]")?.dataset.address;
  if (chosen) view.query = Object.fromEntries(new URLSearchParams(chosen.split("?")[1]));
  history[how](null, "", chosen ?? address);
}

async function save(form, button) {
  const decision = readForm(form, button);
  const isForListed = "forListed" in form.dataset;
  if (isForListed) {
    decision.students = list.found.map((student) => student.key);
    if (filter.value.startsWith("Flag|")) decision.choice = filter.value.slice("Flag|".length);
  }
  const [place, versionBefore] = [list.place(), knownVersion];
  if (form.dataset.saves) form.classList.remove("edited");
  $(".error", form).textContent = "";
  try {
    await exchange(decision);
  } catch (error) {
    form.classList.add("edited");
    $(".error", form).textContent = error.message;
    return;
  }
  $("dialog").close();
  const student = view.name === "student" && list.students.get(list.chosen);
  const undo = knownVersion > versionBefore ? undoButton(knownVersion) : "";
  if (student && !isForListed) {
    const name = Object.assign(element("a", "", student.name), { href: list.address(student) });
    toast("Saved. ", name, `: ${student.total ?? "no grade"}${student.held ? ", held" : ""}.`, undo);
  } else if (decision.action !== "mark") {
    toast(undo ? "Saved." : "There was nothing to decide.", undo);
  }
  const hasLeftList = place >= 0 && list.place() < 0 && list.tab === "attention";
  if (view.name === "student" && (hasLeftList || !student)) {
    await go(list.address(list.found[Math.max(place, 0)] ?? list.found.at(-1)));
  } else {
    await view.reload(form.dataset.saves && form);
  }
}

function undoButton(saved) {
  const button = element("button", "link", "Undo");
  button.onclick = () =>
    enqueue(async () => {
      await exchange({ action: "undo", subject: `${saved}`, version: view.version });
      toast("Undone.");
      await go(location.hash, "replaceState");
    });
  return button;
}

async function follow() {
  await exchange();
  if (knownVersion <= view.version || view.isEdited) return;
  const isGone = view.name === "student" && !list.students.has(list.chosen);
  await (isGone ? go(list.address()) : view.reload());
}

async function saveMark(form) {
  if (form.isConnected && form.reportValidity()) await save(form);
}

function withKey(key) {
  return $$("[data-key]").find((each) => each.dataset.key.split(" ").includes(key));
}

/** Press the element that has this key, or step through the list. */
async function press(key) {
  const target = withKey(key);
  const step = { j: 1, k: -1 }[key];
  if (!target?.checkVisibility()) {
    const student = step && !$("aside").hidden && list.found[list.place() + step];
    if (student) await go(list.address(student));
  } else if (target.matches("a")) {
    if (!$("[data-saves].edited")) await go(target.hash);
  } else if (target.matches("button")) {
    await save(target.form, target);
  } else if (target.type === "checkbox") {
    target.checked = !target.checked;
    untickOthers(target);
    await saveMark(target.form);
  } else {
    target.focus();
  }
}

function keyInField(event) {
  const { key, target } = event;
  const isDone = key === "Enter" && !event.shiftKey && (target === search || target.form?.dataset.saves);
  if (!isDone && key !== "Escape") return;
  event.preventDefault();
  target.blur();
  if (isDone && target === search && list.found.length) enqueue(() => go(list.address(list.found[0])));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog").open) return;
  if (target.matches(FIELDS)) return keyInField(event);
  if (key === "Enter" ? target.matches("a, button, summary") : !SHORTCUT.test(key)) return;
  event.preventDefault();
  if (isAboutToType) return; // the first letters of a note must not be taken for shortcuts
  isAboutToType = Boolean(withKey(key)?.matches(FIELDS));
  enqueue(() => press(key));
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.blur();
  enqueue(() => go(link.hash));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(() => event.target.isConnected && save(event.target, event.submitter));
});

$("main").addEventListener("change", ({ target }) => {
  if (target.id === "anonymous") {
    sessionStorage.anonymous = target.checked ? "yes" : "";
    enqueue(() => view.reload());
  } else if (target.id === "show") {
    target.blur();
    enqueue(() => go(target.value));
  } else if (target.form?.dataset.saves) {
    if (target.type === "checkbox") untickOthers(target);
    enqueue(() => saveMark(target.form));
  }
});

$("#for-all").addEventListener("click", () => {
  $("dialog h2").textContent = `Decide for the ${list.found.length} students in the list`;
  $("dialog form").reset();
  $("dialog .error").textContent = "";
  $("dialog").showModal();
});
$("[data-close]").addEventListener("click", () => $("dialog").close());

addEventListener("popstate", () => enqueue(() => go(location.hash, "replaceState")));
enqueue(async () => {
  await exchange();
  await go(location.hash, "replaceState");
});
setInterval(() => waiting || enqueue(follow), POLL_MILLISECONDS);
