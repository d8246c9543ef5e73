// Going from view to view, saving, the keys, and following what others decide.

const POLL_MILLISECONDS = 2000;
const TOAST_MILLISECONDS = 10000;
const GLANCE_MILLISECONDS = 500; // nobody reads something new, and decides on it, in less
const SHORTCUT = /^([a-z0-9/]|ArrowLeft|ArrowRight)$/;
const GRADE_FELL = "Flag|A grade that fell";
const ONLY_UNMARKED = "Flag|Not marked yet"; // a student has it once no other flag is open

const confirmation = $("#confirm");
const forListed = $("[data-for-listed]");
const beingSaved = new Set(); // the forms' draft keys

let knownVersion = 0; // of the list
let queue = Promise.resolve();
let waiting = 0;
let listed = {}; // whom "Decide for all" was opened for
let typedAhead = null; // for a field that waits its turn to get the cursor
let cancelledAt = -1; // when a confirmation was last cancelled
let stayedAt = -1; // keys that were pressed before this, and still wait, are dropped
let toastTimer;

/** Do one thing after another, so that keys which are pressed quickly act on the right view. */
function enqueue(step) {
  waiting++;
  showBusy();
  queue = queue
    .then(step)
    .catch((error) => showProblem(error.message))
    .then(() => {
      waiting--;
      showBusy();
    });
}

function showBusy() {
  document.body.ariaBusy = waiting > 0 && !confirmation.open;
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

/** Switch buttons off for a moment, so that a press which was meant for the last view does nothing. */
function pause(buttons) {
  for (const button of buttons) {
    button.ariaDisabled = true;
    clearTimeout(button.pauseTimer);
    button.pauseTimer = setTimeout(() => (button.ariaDisabled = null), GLANCE_MILLISECONDS);
  }
}

/** Show what a decision would change, and return whether to save it. */
function isConfirmed(preview) {
  const [changes, yes, no] = [$("#changes"), ...$$(".buttons button", confirmation)];
  changes.innerHTML = preview.html;
  confirmation.ariaLabel = $("h2", changes)?.textContent;
  confirmation.showModal();
  changes.scrollTo(0, 0);
  ($(".falls", changes) ? no : yes).focus();
  pause([yes, no]);
  showBusy();
  return new Promise((resolve) => {
    const answer = (isYes) => {
      confirmation.close();
      showBusy();
      resolve(isYes);
    };
    yes.onclick = () => answer(true);
    no.onclick = confirmation.oncancel = () => answer(false);
    confirmation.onclose = () => confirmation.open || answer(false); // Escape may skip `cancel`
  });
}

/** Send a decision, if there is one, and take in all that has changed. Return false if it is cancelled. */
async function exchange(decision) {
  const send = (body) => ask("state", { since: knownVersion }, body);
  let state = await send(decision);
  while (state.preview) {
    if (!(await isConfirmed(state.preview))) {
      cancelledAt = performance.now();
      return false;
    }
    state = await send({ ...decision, confirmed: state.preview.token });
  }
  if (state.version > knownVersion) list.update(state);
  knownVersion = state.version;
  for (const [question, count] of Object.entries(state.toMark)) {
    const counter = $(`nav [data-question="${question}"] .count`);
    if (counter) counter.textContent = count;
  }
  $("#files").textContent = state.filesAreCurrent ? "Files are up to date" : "Updating the files…";
  showProblem(state.problem);
  return true;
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
    order.value = tab === "attention" ? BY_URGENCY : "By name";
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

/** Go where a key or a link asked at `askedAt`, unless the save before it was cancelled. */
async function move(address, askedAt) {
  if (askedAt < cancelledAt) stayedAt = performance.now();
  else await go(address);
}

/** Return what a form says now, and about whom. Both may change before its turn comes. */
function snapshot(form, button) {
  const decision = { ...readForm(form, button), ...(form === forListed && listed) };
  const studentKey = view.name === "student" && form !== forListed ? list.chosen : undefined;
  return { form, decision, studentKey, values: valuesOf(form), version: view.version };
}

function submit(form, button, isStillMeant = () => true) {
  const key = form.draftKey;
  if (beingSaved.has(key)) return;
  const request = snapshot(form, button);
  beingSaved.add(key);
  enqueue(async () => {
    try {
      if (isStillMeant()) await save(request);
    } finally {
      beingSaved.delete(key);
    }
  });
}

async function save(request) {
  const shown = sameForm(request.form);
  const form = shown ?? request.form;
  const [place, versionBefore] = [hasFlagsToSettle() ? list.place() : -1, knownVersion];
  // A view that is still shown has also shown the saves that were ahead of this one.
  const version = shown ? view.version : request.version;
  $(".error", form).textContent = "";
  try {
    if (!(await exchange({ ...request.decision, version }))) {
      form.cancelledAt = cancelledAt;
      if (form.dataset.saves) takeTicksBack(form);
      return;
    }
  } catch (error) {
    $(".error", form).textContent = error.message;
    if (!form.checkVisibility() || waiting > 1) toast(`Not saved. ${error.message}`);
    return;
  }
  drafts.drop(form, request.values);
  if (form === forListed) form.closest("dialog").close();
  reportSave(request, knownVersion > versionBefore ? undoButton(knownVersion) : "");
  if (form.dataset.saves) return view.reload(form);
  form.classList.add("sent");
  if (!form.matches(".edited")) $(":focus", form)?.blur();
  await showOutcome(place);
}

function reportSave({ decision, studentKey }, undo) {
  const student = list.students.get(studentKey);
  if (student) {
    const name = Object.assign(element("a", "", student.name), { href: list.address(student) });
    toast("Saved. ", name, `: ${student.total ?? "no grade"}${student.held ? ", held" : ""}.`, undo);
  } else if (decision.action !== "mark") {
    toast(undo ? "Saved." : "There was nothing to decide.", undo);
  }
}

function hasFlagsToSettle() {
  return list.place() >= 0 && !list.students.get(list.chosen).tags.includes(ONLY_UNMARKED);
}

/** Go on to the next student if this one, who was at `place` in the list, is settled. */
async function showOutcome(place) {
  const isSettled = place >= 0 && !hasFlagsToSettle() && list.tab === "attention";
  const isDone = !list.students.has(list.chosen) || (isSettled && !view.isBeingTypedIn);
  if (view.name === "student" && isDone) {
    await go(list.address(list.found[Math.max(place, 0)] ?? list.found.at(-1)));
    pause($$("main form button"));
  } else {
    await view.reload();
    pause($$("main button[data-key]")); // the key may now belong to another flag
  }
}

function undoButton(saved) {
  const button = element("button", "link", "Undo");
  button.onclick = () => {
    button.disabled = true;
    enqueue(async () => {
      const undo = { action: "undo", subject: `${saved}`, version: view.version };
      if (!(await exchange(undo).finally(() => (button.disabled = false)))) return;
      toast("Undone.");
      await go(location.hash, "replaceState");
    });
  };
  return button;
}

async function follow() {
  await exchange();
  if (knownVersion <= view.version || view.isEdited || waiting > 1) return;
  const isGone = view.name === "student" && !list.students.has(list.chosen);
  await (isGone ? go(list.address()) : view.reload());
}

/** Save a form that has no button. It is read when its turn comes, so no tick undoes a later one. */
async function saveMark(changed, changedAt = performance.now()) {
  const form = sameForm(changed) ?? changed;
  if (changedAt < form.cancelledAt) return;
  if (!form.matches(".edited")) $(".error", form).textContent = "";
  else if (form.reportValidity()) await save(snapshot(form));
}

function enqueueMark(form) {
  const changedAt = performance.now();
  enqueue(() => saveMark(form, changedAt));
}

function withKey(key) {
  return $$("[data-key]").find((each) => each.dataset.key.split(" ").includes(key) && each.checkVisibility());
}

/** Press the link or the box that has this key, or step through the list. */
async function press(key, pressedAt) {
  if (pressedAt < stayedAt) return; // it was meant for a view that never came
  const target = withKey(key);
  const step = { j: 1, k: -1 }[key];
  if (!target) {
    const student = step && !$("aside").hidden && list.found[list.place() + step];
    if (student) await move(list.address(student), pressedAt);
  } else if (target.matches("a[href^='#']")) {
    if ($("[data-saves] :is(.error:not(:empty), :invalid)")) stayedAt = performance.now();
    else await move(target.hash, pressedAt);
  } else if (target.matches("a")) {
    target.click();
  } else if (target.matches(TICKS)) {
    target.checked = target.type === "radio" || !target.checked;
    untickOthers(target);
    if (target.form.dataset.saves) await saveMark(target.form);
  } else if (target.matches(FIELDS)) {
    target.focus();
    stayedAt = performance.now(); // the keys after this one were text, and must not tick anything
  }
}

/** Put the cursor in the field that has this key. Until then, collect what is typed for it. */
function startTyping(key, pressedAt) {
  const typed = (typedAhead = { text: "", lastKey: "" });
  enqueue(async () => {
    if (typedAhead === typed) typedAhead = null;
    const field = withKey(key);
    if (pressedAt < stayedAt || !field?.matches(FIELDS)) {
      if (typed.text) showUnplaced(typed.text);
      return;
    }
    field.focus();
    if (field.matches("textarea")) field.selectionStart = field.value.length;
    else field.select();
    // Unlike setting the value, this counts as typing, and it can leave a half-typed number.
    if (typed.text) document.execCommand("insertText", false, typed.text);
    if (!typed.lastKey) return;
    field.blur();
    if (field.form?.dataset.saves) await saveMark(field.form);
    else if (field === search && typed.lastKey === "Enter") await openFirstFound();
  });
}

function typeAhead(event) {
  const { key, shiftKey } = event;
  if (key === "Escape" || (key === "Enter" && !shiftKey)) {
    typedAhead.lastKey = key;
    typedAhead = null;
  } else if (key === "Enter") typedAhead.text += "\n";
  else if (key === "Backspace") typedAhead.text = typedAhead.text.replace(/.$/su, "");
  else if ([...key].length === 1) typedAhead.text += key;
  else return;
  event.preventDefault();
}

/** Text that was meant for another answer must not go into this one's note. */
function showUnplaced(text) {
  const close = Object.assign(element("button", "link", "Close"), { onclick: () => warning.remove() });
  const warning = element("p", "warning unplaced", `This text was not saved, because its field did not open: ${text} `);
  warning.role = "alert";
  warning.append(close);
  $("#desk").before(warning);
}

async function openFirstFound() {
  if (list.found.length) await go(list.address(list.found[0]));
}

function keyInField(event) {
  const { key, target } = event;
  const isDone = key === "Enter" && !event.shiftKey && (target === search || target.form?.dataset.saves);
  if (!isDone && key !== "Escape") return;
  event.preventDefault();
  target.blur();
  if (isDone && target === search) enqueue(openFirstFound);
  else if (isDone) enqueueMark(target.form); // a restored draft causes no `change`
}

function useShortcut({ key, repeat }) {
  const [target, pressedAt] = [withKey(key), performance.now()];
  if (repeat && (waiting || (target && !target.matches("a[href^='#']")))) return; // a held key only browses
  if (target?.matches(FIELDS)) startTyping(key, pressedAt);
  else if (!target?.matches("button")) enqueue(() => press(key, pressedAt));
  else if (target.ariaDisabled) pause([target]);
  else submit(target.form, target, () => target.isConnected); // only for the view that was seen
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isNewLine = target.matches("textarea") && (event.shiftKey || !target.form?.dataset.saves);
  if (key === "Enter" && event.repeat && !isNewLine) return event.preventDefault();
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier && !event.getModifierState("AltGraph")) return;
  // Someone who is still typing has not seen the question, so their next space must not answer it.
  if (confirmation.open && /^\S$/u.test(key)) pause($$(".buttons button", confirmation));
  if ($("dialog[open]")) return;
  if (typedAhead) return typeAhead(event);
  if (target.matches(FIELDS)) return keyInField(event);
  if (key === "Enter" ? target.matches("a, button, summary") : !SHORTCUT.test(key)) return;
  if (target.type === "radio" && key.startsWith("Arrow") && !withKey(key)) return;
  event.preventDefault();
  useShortcut(event);
});

/** The second click of a double click may land on another student's button, so it never decides. */
function stopStrayClick(event) {
  const control = event.target.closest("label")?.control ?? event.target.closest("button, input");
  if (!control?.matches(`button:not([role=tab]), [data-saves] :is(${TICKS})`)) return;
  if (event.detail < 2 && !control.ariaDisabled) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("click", stopStrayClick, { capture: true });

// Nor may it take the focus from the button that the confirmation has chosen.
confirmation.addEventListener("mousedown", (event) => {
  if (event.detail > 1 && $("[aria-disabled]", confirmation)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.blur();
  const clickedAt = performance.now();
  enqueue(() => move(link.hash, clickedAt));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target, event.submitter);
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
    enqueueMark(target.form);
  }
});

$("#for-all").addEventListener("click", () => {
  // The list may change while the dialog is open. The decision is for those whom it counted.
  listed = { students: list.found.map((student) => student.key) };
  if (filter.value.startsWith("Flag|")) listed.choice = filter.value.slice("Flag|".length);
  const hasFallen = list.found.some((student) => student.tags.includes(GRADE_FELL));
  for (const button of $$(".if-fallen", forListed)) button.hidden = !hasFallen;
  $("#decide h2").textContent = `Decide for the ${list.found.length} students in the list`;
  $(".error", forListed).textContent = "";
  forListed.reset();
  forListed.className = "";
  drafts.identify([forListed], ["listed", filter.value, search.value]);
  drafts.restore(forListed);
  $("#decide").showModal();
});
$("[data-close]").addEventListener("click", () => $("#decide").close());

addEventListener("popstate", () => enqueue(() => go(location.hash, "replaceState")));
enqueue(async () => {
  await exchange();
  await go(location.hash, "replaceState");
});
setInterval(() => waiting || enqueue(follow), POLL_MILLISECONDS);
