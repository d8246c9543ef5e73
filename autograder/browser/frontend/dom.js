// Making elements. Text only ever goes in as text.

/** @import { Content } from "./messages.js" */
/** @import { Child, WithId } from "./types.js" */

/**
 * @template {string} Id
 * @param {Id} id
 */
export function $(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return /** @type {WithId<Id>} */ (found);
}

/** @type {(event: Event, selector: string) => HTMLElement | null} */
export const closestTo = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export const button = (label, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, label);

/**
 * Have a screen reader say this.
 * @param {string} text
 */
export function announce(text) {
  $("announcement").textContent = text;
}

/**
 * Show a message below the header, in place of an earlier one on the same `topic`.
 * @param {string} topic
 * @param {string} text
 * @param {{urgent?: boolean, lasting?: boolean, actions?: Record<string, () => void>}} options
 */
export function notify(topic, text, { urgent = false, lasting = false, actions = {} } = {}) {
  withdraw(topic);
  const buttons = Object.entries(actions).map(([label, act]) => button(label, act));
  const dismiss = !lasting && button("Dismiss", () => withdraw(topic), "quiet");
  const notice = element("div", { className: urgent ? "urgent" : "" }, element("p", {}, text), ...buttons, dismiss);
  notice.dataset.topic = topic;
  notice.setAttribute("role", urgent ? "alert" : "status");
  $("notices").append(notice);
}

/** @param {string} topic */
export function noticeOn(topic) {
  return [...$("notices").querySelectorAll("div")].find(({ dataset }) => dataset.topic === topic);
}

/** @param {string} topic */
export function withdraw(topic) {
  noticeOn(topic)?.remove();
}

/**
 * Show a dialog. Resolves to true if its `confirm` button was chosen.
 * @param {string} title
 * @param {(close: () => void) => Child[]} content
 * @param {{confirm?: string, cancel?: string}} labels
 * @returns {Promise<boolean>}
 */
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

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * @param {string} name
 * @param {Content | Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: baseName(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Let the arrow keys move along a row of tabs, of which only the chosen one is a tab stop.
 * @param {HTMLElement} row
 */
export function steerTabs(row) {
  row.addEventListener("keydown", (event) => {
    const tabs = [...row.querySelectorAll("button")].filter((tab) => tab.offsetParent);
    const here = tabs.findIndex((tab) => tab === event.target);
    const next = { ArrowLeft: here - 1, ArrowRight: (here + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (here < 0 || next === undefined) return;
    event.preventDefault();
    tabs.at(next)?.click();
    chosenTab(row)?.focus();
  });
}

/** @type {(row: HTMLElement) => HTMLElement | null} */
export const chosenTab = (row) => row.querySelector("[aria-selected=true]");

/**
 * @param {HTMLElement} tab
 * @param {boolean} selected
 */
export function selectTab(tab, selected) {
  tab.setAttribute("aria-selected", String(selected));
  tab.tabIndex = selected ? 0 : -1;
}

/**
 * Switch a class of `target` on or off, and show which on the button that does so.
 * @type {(control: HTMLElement, target: HTMLElement, className: string) => void}
 */
export function toggle(control, target, className) {
  control.ariaPressed = String(target.classList.toggle(className));
}
