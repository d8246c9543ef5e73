// The view beside the list. The server makes its HTML, and its forms say what they decide.

const LISTS = ["students", "items"]; // the fields that may be sent several times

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
    const listScroll = $(".groups")?.scrollTop;
    Object.assign(this, { name, query });
    $("main").replaceChildren(...fresh.children);
    $("main").dataset.view = name;
    $(".groups")?.scrollTo(0, listScroll);
    showFirstFailure();
  },

  /** Show what has changed. `kept` is a form that is still in use, and stays as it is. */
  async reload(kept) {
    patch($("main"), await this.fetch(this.name, this.query), kept);
    showFirstFailure();
  },

  async fetch(name, query) {
    const { version, html } = await ask(name, { ...query, anonymous: sessionStorage.anonymous ?? "" });
    const { content } = Object.assign(element("template"), { innerHTML: html });
    for (const part of [...content.children, ...$$("[data-parts] > *", content)]) {
      part.asItCame = part.outerHTML;
    }
    this.version = version;
    return content;
  },

  /** Whether something has been typed and not saved, which a new view would wipe out. */
  get isEdited() {
    return Boolean($("main form.edited, dialog[open]"));
  },
};

/** Replace only the parts that differ, so that the reader keeps their place. */
function patch(shown, fresh, kept) {
  const parts = [...fresh.children];
  if (parts.length !== shown.children.length) return shown.replaceChildren(...parts);
  [...shown.children].forEach((old, place) => {
    const part = parts[place];
    if (old.matches("[data-parts]")) patch(old, part, kept);
    else if (old === kept && part.matches("form")) old.asItCame = part.asItCame;
    else if (old.asItCame !== part.asItCame || $(".edited", old)) replacePart(old, part);
  });
}

function replacePart(old, part) {
  const { scrollTop } = old;
  const wasOpen = $$("details[id][open]", old).map((details) => details.id);
  old.replaceWith(part);
  for (const details of $$("details[id]", part)) details.open ||= wasOpen.includes(details.id);
  part.scrollTop = scrollTop;
}

function showTab(place) {
  $$("[role=tab]").forEach((tab, each) => (tab.ariaSelected = each === place));
  $$("[role=tabpanel]").forEach((panel, each) => (panel.hidden = each !== place));
}

function showLine(line) {
  showTab($$("[role=tabpanel]").indexOf(line.closest("[role=tabpanel]")));
  line.scrollIntoView({ block: "center" });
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
  for (const [name, typed] of new FormData(form, button)) {
    const [group, key] = name.split(".");
    const value = typed.trim();
    if (!value) continue;
    if (key) fields[group][key] = Number(value);
    else if (LISTS.includes(name)) fields[name].push(value);
    else fields[name] = value;
  }
  const { excuse, ...own } = button?.dataset ?? {};
  if (excuse !== undefined) fields.numbers.days_late = 0;
  return { ...fields, ...own, version: view.version };
}

/** Hand grading: "No points" and the items exclude each other. */
function untickOthers(box) {
  const others = box.name === "choice" ? "[name=items]" : "[name=choice]";
  for (const other of $$(others, box.form)) other.checked = false;
  if (box.name === "choice" && box.checked) $("[name='numbers.points']", box.form).value = "";
}

$("main").addEventListener("input", ({ target }) => {
  target.form?.classList.add("edited");
  target.closest(".scores")?.querySelector(".finish").setAttribute("open", "");
});

$("main").addEventListener("click", (event) => {
  const tab = event.target.closest("[role=tab]");
  if (tab) showTab($$("[role=tab]").indexOf(tab));
  const place = event.target.closest("a.place");
  if (!place) return;
  event.preventDefault();
  const line = document.getElementById(decodeURIComponent(place.hash.slice(1)));
  if (line) showLine(line);
});
