// Making elements. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, label);

/** Have a screen reader say this. */
export function announce(text) {
  $("announcement").textContent = text;
}

/** Show a message below the header, in place of an earlier one on the same `topic`. */
export function notify(topic, text, { urgent = false, lasting = false, actions = {} } = {}) {
  withdraw(topic);
  const buttons = Object.entries(actions).map(([label, act]) => button(label, act));
  const dismiss = !lasting && button("Dismiss", () => withdraw(topic), "quiet");
  const notice = element("div", { className: urgent ? "urgent" : "" }, element("p", {}, text), ...buttons, dismiss);
  notice.dataset.topic = topic;
  notice.setAttribute("role", urgent ? "alert" : "status");
  $("notices").append(notice);
}

export const isNotified = (topic) => [...$("notices").children].some(({ dataset }) => dataset.topic === topic);

export function withdraw(topic) {
  for (const notice of [...$("notices").children]) {
    if (notice.dataset.topic === topic) notice.remove();
  }
}

/** Show a dialog. Resolves to true if its `confirm` button was chosen. `content` gets `close`. */
export function ask(title, content, { confirm, cancel = confirm ? "Cancel" : "Close" } = {}) {
  const dialog = element("dialog");
  const close = () => dialog.close();
  const leave = button(cancel, close);
  const accept = confirm && element("button", { value: "yes", className: "primary" }, confirm);
  const body = element("div", { className: "body" }, ...content(close));
  dialog.setAttribute("aria-label", title);
  dialog.append(element("form", { method: "dialog" },
    element("h2", {}, title), body, element("footer", {}, leave, accept)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name.split("/").at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Let the arrow keys move along a row of tabs, of which only the chosen one is a tab stop. */
export function steerTabs(row) {
  row.addEventListener("keydown", (event) => {
    const tabs = [...row.querySelectorAll("[role=tab]")].filter((tab) => tab.offsetParent);
    const here = tabs.indexOf(event.target);
    const next = { ArrowLeft: here - 1, ArrowRight: (here + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (here < 0 || next === undefined) return;
    event.preventDefault();
    tabs.at(next).click();
    row.querySelector("[aria-selected=true]").focus();
  });
}

export function selectTab(tab, selected) {
  tab.setAttribute("aria-selected", selected);
  tab.tabIndex = selected ? 0 : -1;
}
