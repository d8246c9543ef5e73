// Shows the frames that the program sends (see page.py), and sends back what the viewer does
// (see scene.py). Text only ever goes in as text.

import { listen, send } from "./connection.js";
import { PictureView } from "./picture.js";

const ARROWS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };
const VERDICTS = { true: "right", false: "wrong" };
const THEME_KEY = "rlcourse-theme";

const $ = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const keyNames = (keys) => [...keys].join(" and ").replace(/^ $/, "space");
const hint = (keys) => (keys ? `Key: ${keyNames(keys)}` : "");

// Each makes its element once, and returns it with a function that brings it up to date.
const CONTROLS = {
  Button({ key }) {
    const name = element("span");
    const button = element("button", { onclick: () => send(name.textContent, 1) }, name);
    if (key) button.append(element("kbd", { ariaHidden: "true" }, keyNames(key)));
    button.classList.toggle("main", key === " ");
    return [button, ({ label }) => {
      if (name.textContent !== label) name.textContent = label;
    }];
  },

  Toggle({ label, key }) {
    const box = element("input", { type: "checkbox", onchange: () => send(label, +box.checked) });
    let shown;
    return [element("label", { title: hint(key) }, box, label), ({ value }) => {
      if (value !== shown) box.checked = shown = value;
    }];
  },

  Slider({ label, stops, keys, unit }) {
    const input = element("input", { type: "range", max: stops.length - 1, ariaLabel: label });
    const output = element("output");
    input.oninput = () => send(label, stops[input.value]);
    let shown;
    return [element("label", { title: hint(keys) }, label, input, output), ({ value }) => {
      if (value === shown) return;
      shown = value;
      output.textContent = input.ariaValueText = `${+value.toPrecision(3)}${unit}`;
      const distances = stops.map((stop) => Math.abs(stop - value));
      if (!input.matches(":active")) input.value = distances.indexOf(Math.min(...distances));
    }];
  },
};

// Like CONTROLS: each returns an element and a function that brings it up to date.
const PANELS = {
  Picture() {
    const canvas = element("canvas", { role: "img" });
    const view = new PictureView(canvas);
    return titled("Picture", element("div", { className: "frame" }, canvas), (picture) => {
      canvas.ariaLabel = picture.title || frame.title;
      canvas.parentElement.style.aspectRatio = picture.width / picture.height;
      view.show(picture, frame.seconds);
    });
  },

  Table() {
    const table = element("table");
    const row = (tag, cells, className = "") =>
      element("tr", { className }, ...cells.map((cell) => element(tag, {}, cell)));
    return titled("Table", table, ({ header, rows, marked }) => table.replaceChildren(
      row("th", header),
      ...rows.map((cells, index) => row("td", cells, index === marked ? "marked" : "")),
    ));
  },

  Note() {
    const paragraph = element("p");
    return titled("Note", paragraph, ({ text }) => (paragraph.textContent = text));
  },
};

function titled(className, body, update) {
  const heading = element("h2");
  return [element("section", { className }, heading, body), (panel) => {
    heading.textContent = panel.title;
    update(panel);
  }];
}

const parts = new Map();

// Keep elements from frame to frame: a slider must survive being dragged.
function fill(parent, items, makers) {
  const before = parts.get(parent) ?? new Map();
  const after = new Map();
  items.forEach((item, index) => {
    const key = `${item.type} ${item.type === "Button" ? item.key || item.label : item.label ?? index}`;
    const [node, update] = before.get(key) ?? makers[item.type](item);
    after.set(key, [node, update]);
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
    update(item);
  });
  while (parent.children.length > items.length) parent.lastChild.remove();
  parts.set(parent, after);
}

let frame = {};
let drawing = false;

function draw() {
  drawing = false;
  write("error", frame.error);
  write("stalled", frame.stalled);
  write("status", status());
  $("bar").disabled = Boolean(frame.ended);
  if (!frame.pictures) return;
  document.title = frame.title;
  write("title", frame.title);
  write("caption", frame.caption);
  $("stats").replaceChildren(...frame.stats.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value))));
  $("verdict").hidden = !frame.verdict;
  $("verdict").className = VERDICTS[frame.verdict?.right] ?? "unchecked";
  write("verdict-title", frame.verdict?.title);
  write("verdict-text", frame.verdict?.text, withFlagsWhole);
  $("bar").hidden = false;
  $("arrows").hidden = !frame.steering;
  fill($("controls"), frame.controls, CONTROLS);
  $("stage").parentElement.hidden = !frame.pictures.length;
  $("stage").parentElement.classList.toggle("wide", frame.wide);
  fill($("panels"), frame.panels, PANELS);
  for (const panel of $("panels").children) panel.classList.add("card");
  fill($("pictures"), frame.pictures, PANELS);
  arrange();
}

// Text that stays the same is left alone, so that it can be selected and is read aloud only once.
function write(id, text = "", pieces = (whole) => [whole]) {
  if ($(id).textContent !== text) $(id).replaceChildren(...(text ? pieces(text) : []));
}

// A line would otherwise break after the hyphen of a flag such as -k.
function withFlagsWhole(text) {
  return text.split(/(\B-[a-z]\b)/).map((piece, index) => (index % 2 ? element("span", {}, piece) : piece));
}

function status() {
  if (frame.runGoesOn) return "The run goes on without this page, and will print its result";
  return frame.ended ? "The program has ended" : frame.status;
}

// A verdict goes above the pictures or beside them, whichever leaves them larger.
function arrange() {
  if (!frame.pictures?.length) return;
  const { classList } = $("stage").parentElement;
  classList.remove("beside");
  const withVerdictAbove = arrangePictures();
  if (!frame.verdict || frame.wide) return;
  classList.add("beside");
  const fits = $("verdict").scrollHeight <= $("verdict").clientHeight + 1;
  if (fits && arrangePictures() > withVerdictAbove) return;
  classList.remove("beside");
  arrangePictures();
}

// Side by side or one above the other, whichever makes them larger. Returns their scale.
function arrangePictures() {
  const { clientWidth: across, clientHeight: down, classList } = $("pictures");
  const [first] = frame.pictures;
  const count = frame.pictures.length;
  const scale = (width, height) => Math.min(width / first.width, height / first.height);
  const [stacked, inRow] = [scale(across, down / count), scale(across / count, down)];
  classList.toggle("stacked", stacked > inRow);
  return Math.max(stacked, inRow);
}

function show(next) {
  frame = next;
  if (!drawing) requestAnimationFrame(draw);
  drawing = true;
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  show(frame);
}

// A browser may refuse all storage. The choice then lasts until the page is reloaded.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
const chosenTheme = withStorage((storage) => storage.getItem(THEME_KEY));
setTheme(chosenTheme ? chosenTheme === "dark" : darkness.matches);
darkness.onchange = () => setTheme(darkness.matches);
$("theme").onclick = () => {
  setTheme(document.documentElement.dataset.theme !== "dark");
  withStorage((storage) => storage.setItem(THEME_KEY, document.documentElement.dataset.theme));
};

for (const button of $("arrows").children) button.onclick = () => send(button.value);
addEventListener("resize", arrange);

// After a click, the keys belong to the game again rather than to what was clicked.
addEventListener("pointerup", () => setTimeout(() => document.activeElement.blur()));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = ARROWS[event.key];
  if (arrow && event.target.matches("[type=range]")) return;
  if (event.key === " " && event.target.matches("button, [type=checkbox]")) return;
  if (arrow || event.key === " ") event.preventDefault();
  if (arrow || event.key.length === 1) send(arrow ?? event.key);
});

listen(show);
