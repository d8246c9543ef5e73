// The view beside the list. The server makes its HTML, and its forms say what they decide.

const LISTS = ["students", "items"]; // the fields that may be sent several times
const TICKS = "[type=checkbox], [type=radio]";
const FIELDS = `textarea, select, input:not(${TICKS})`;
const TYPING_MILLISECONDS = 1000; // after a longer gap, the typing has stopped

let typedAt = -Infinity;

async function ask(name, query, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`${name}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error("The program has stopped. All that you saved is kept. Start it again to go on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const view = {
  name: "",
  query: {},
  version: 0, // of the class as it is shown; a decision replaces nothing that came later

  async open(name, query) {
    const fresh = await this.fetch(name, query);
    // If the field went away now, the rest of the sentence would be taken for shortcuts.
    while (this.isBeingTypedIn && performance.now() - typedAt < TYPING_MILLISECONDS) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    const listScroll = $(".groups")?.scrollTop;
    Object.assign(this, { name, query, version: fresh.version });
    $("main").replaceChildren(...fresh.children);
    $("main").dataset.view = name;
    $(".groups")?.scrollTo(0, listScroll);
    scrollTo(0, 0); // on a phone, the whole page scrolls
    $$("main form").forEach(drafts.restore);
    showFirstFailure();
  },

  /** Show what has changed. `kept` is a form that is still in use, and stays as it is. */
  async reload(kept) {
    const fresh = await this.fetch(this.name, this.query);
    this.version = fresh.version;
    patch($("main"), fresh, kept);
    for (const form of $$("main form")) if (form !== kept) drafts.restore(form);
    showFirstFailure();
  },

  async fetch(name, query) {
    const { version, html } = await ask(name, { ...query, anonymous: sessionStorage.anonymous ?? "" });
    const { content } = Object.assign(element("template"), { innerHTML: html });
    if (navigator.pdfViewerEnabled === false) $$("iframe", content).forEach(offerDownload);
    for (const part of [...content.children, ...$$("[data-parts] > *", content)]) {
      part.asItCame = part.outerHTML;
    }
    drafts.identify($$("form", content), [name, name === "student" ? query.key : ""]);
    return Object.assign(content, { version });
  },

  /** Whether a decision is being written. It must not replace one that arrives meanwhile. */
  get isEdited() {
    return Boolean($("main form.edited, dialog[open]"));
  },

  get isBeingTypedIn() {
    return document.activeElement.matches(`main form.edited :is(${FIELDS})`);
  },
};

/** What was typed and not saved. It lasts as long as the browser's tab, even through a reload. */
const drafts = {
  /**
   * Give each form a `draftKey`, and note its `savedValues`. The hidden fields say what a form
   * decides, so a row of the rubric has the same draft beside every answer.
   */
  identify(forms, screen) {
    const taken = new Set();
    for (const form of forms) {
      const about = $$("[type=hidden]", form).map((field) => field.value);
      let key = JSON.stringify([document.title, ...screen, form.className, ...about]);
      while (taken.has(key)) key += "+";
      taken.add(key);
      Object.assign(form, { draftKey: key, savedValues: valuesOf(form) });
    }
  },

  keep(form) {
    const changes = Object.entries(valuesOf(form)).filter(([key, value]) => value !== form.savedValues[key]);
    form.classList.toggle("edited", changes.length > 0);
    if (changes.length) return sessionStorage.setItem(form.draftKey, JSON.stringify(changes));
    sessionStorage.removeItem(form.draftKey);
    $(".unsaved", form)?.remove();
  },

  restore(form) {
    const draft = Object.fromEntries(JSON.parse(sessionStorage.getItem(form.draftKey)) ?? []);
    for (const [key, field] of fieldsOf(form)) {
      setValue(field, draft[key] ?? form.savedValues[key]);
      if (key in draft) reveal(field);
    }
    drafts.keep(form);
    drafts.remind(form);
  },

  /** A draft that comes back looks like something saved, unless the form says otherwise. */
  remind(form) {
    if (!form.matches(".edited") || $(".unsaved", form)) return;
    const advice = form.dataset.saves ? "To save it, press Enter in one of the fields. " : "";
    const reminder = element("p", "unsaved", `This is not saved yet. ${advice}`);
    const discard = Object.assign(element("button", "link", "Discard"), { type: "button" });
    discard.onclick = () => {
      sessionStorage.removeItem(form.draftKey);
      $(".error", form).textContent = "";
      drafts.restore(form);
    };
    reminder.append(discard);
    form.append(reminder);
  },

  /** Drop what has been saved. What was typed while it was on its way stays. */
  drop(form, sent) {
    form.savedValues = sent;
    drafts.keep(form);
  },
};

/** Return the fields that one can change, each with a key that tells it from the others. */
function fieldsOf(form) {
  const fields = $$(":is(input, textarea, select)[name]:not([type=hidden])", form);
  return fields.map((field) => [field.matches(TICKS) ? `${field.name}=${field.value}` : field.name, field]);
}

function valuesOf(form) {
  const valueOf = (field) => (field.matches(TICKS) ? field.checked : field.value);
  return Object.fromEntries(fieldsOf(form).map(([key, field]) => [key, valueOf(field)]));
}

function setValue(field, value) {
  if (field.matches(TICKS)) field.checked = value;
  else if (field.value !== value) field.value = value; // setting it moves the cursor
}

/** Unfold a field, and the button that saves it. */
function reveal(field) {
  field.closest("details")?.setAttribute("open", "");
  field.closest(".scores")?.querySelector(".finish")?.setAttribute("open", "");
}

/** Return the form that has taken this one's place, if there is one. */
function sameForm(form, within = document) {
  return $$("form", within).find((each) => each.draftKey === form.draftKey);
}

/** Replace only the parts that differ, so that the reader keeps their place. */
function patch(shown, fresh, kept) {
  const parts = [...fresh.children];
  if (parts.length !== shown.children.length) return refill(shown, fresh, twinOfFocused(fresh));
  [...shown.children].forEach((old, place) => {
    const part = parts[place];
    if (old.matches("[data-parts]")) patch(old, part, kept);
    else if (old === kept && part.matches("form")) old.asItCame = part.asItCame;
    else if (old.asItCame !== part.asItCame || old.matches(".sent, :has(.sent)")) replacePart(old, part);
  });
}

function replacePart(old, part) {
  const { scrollTop } = old;
  const wasOpen = $$("details[id][open]", old).map((details) => details.id);
  for (const details of $$("details[id]", part)) details.open ||= wasOpen.includes(details.id);
  replaceAroundFocus(old, part, twinOfFocused(part.parentNode)).scrollTop = scrollTop;
}

/** Return the field in `fresh` that matches the one with the cursor, if there is one. */
function twinOfFocused(fresh) {
  const field = document.activeElement;
  const form = field.form && field.matches(FIELDS) && sameForm(field.form, fresh);
  return form ? $$(FIELDS, form).find((each) => each.name === field.name) : undefined;
}

/** Replace all but the field with the cursor: a copy would lose a half-typed number such as "1.". */
function replaceAroundFocus(old, fresh, twin) {
  const hasField = twin && fresh.contains(twin) && old.contains(document.activeElement);
  if (!hasField || old.tagName !== fresh.tagName) {
    old.replaceWith(fresh);
    return fresh;
  }
  const { className, asItCame, savedValues } = fresh;
  Object.assign(old, { className, asItCame, savedValues });
  if (fresh !== twin) refill(old, fresh, twin);
  return old;
}

function refill(old, fresh, twin) {
  const nodes = [...fresh.childNodes];
  const place = nodes.findIndex((node) => twin && node.contains(twin));
  const focused = [...old.children].find((child) => child.contains(document.activeElement));
  if (place < 0 || !focused) return old.replaceChildren(...nodes);
  for (const node of [...old.childNodes]) if (node !== focused) node.remove();
  focused.before(...nodes.slice(0, place));
  focused.after(...nodes.slice(place + 1));
  replaceAroundFocus(focused, nodes[place], twin);
}

/** Some browsers, as on phones, would leave a PDF's frame empty. */
function offerDownload(frame) {
  const link = element("a", "", "Download it");
  Object.assign(link, { href: frame.getAttribute("src").split("#")[0], download: "answer.pdf" });
  const text = element("p", "empty", "This browser cannot show a PDF inside a page. ");
  text.append(link);
  frame.replaceWith(text);
}

function showTab(place) {
  $$("[role=tab]").forEach((tab, each) => (tab.ariaSelected = each === place));
  $$("[role=tabpanel]").forEach((panel, each) => (panel.hidden = each !== place));
}

function showLine(line) {
  const panel = line.closest("[role=tabpanel]");
  showTab($$("[role=tabpanel]").indexOf(panel));
  // Only the file scrolls. On a narrow screen, scrolling the page would hide the flags.
  const offset = line.getBoundingClientRect().top - panel.getBoundingClientRect().top;
  panel.scrollTop += offset - panel.clientHeight / 2;
}

function showFirstFailure() {
  if ($("[role=tab][aria-selected=true]")) return;
  const line = $(".files li.failed");
  if (line) showLine(line);
  else showTab(0);
}

/** Return what a form decides, in the shape of `Form` in actions.py. */
function readForm(form, button) {
  const fields = { action: form.dataset.saves, numbers: {}, scores: {}, students: [], items: [] };
  const boxes = $$("[type=checkbox]", form).map((box) => box.name);
  const isList = (name) => LISTS.includes(name) || boxes.indexOf(name) !== boxes.lastIndexOf(name);
  for (const [name, typed] of new FormData(form, button)) {
    const [, group, key] = name.match(/^(\w+)\.(.+)/) ?? [];
    const value = typed.trim();
    if (!value) continue;
    if (key) (fields[group] ??= {})[key] = Number(value);
    else if (isList(name)) (fields[name] ??= []).push(value);
    else fields[name] = value;
  }
  const { excuse, key: shortcut, ...own } = button?.dataset ?? {};
  if (excuse !== undefined) fields.numbers.days_late = 0;
  return { ...fields, ...own };
}

/** Hand grading: "No points" and the items exclude each other. */
function untickOthers(box) {
  const rival = { choice: "items", items: "choice" }[box.name];
  if (rival) for (const other of $$(`[name=${rival}]`, box.form)) other.checked = false;
  if (box.name === "choice" && box.checked) $("[name='numbers.points']", box.form).value = "";
  drafts.keep(box.form);
}

/** Hand grading: a tick looks like a saved mark, so one that was cancelled must go. */
function takeTicksBack(form) {
  for (const [key, field] of fieldsOf(form)) {
    const wasEmptiedByTick = field.type === "number" && !field.value;
    if (field.matches(TICKS) || wasEmptiedByTick) setValue(field, form.savedValues[key]);
  }
  drafts.keep(form);
  drafts.remind(form);
}

document.addEventListener("input", ({ target }) => {
  if (!target.form) return;
  typedAt = performance.now();
  drafts.keep(target.form);
  reveal(target);
});

$("main").addEventListener("click", (event) => {
  const tab = event.target.closest("[role=tab]");
  if (tab) showTab($$("[role=tab]").indexOf(tab));
  const place = event.target.closest("a.place");
  if (!place) return;
  event.preventDefault();
  const line = document.getElementById(decodeURIComponent(place.hash.slice(1)));
  if (!line) return;
  showLine(line);
  line.scrollIntoView({ block: "nearest" });
});
