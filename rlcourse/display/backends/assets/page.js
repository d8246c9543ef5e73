// Shows the frames that the program sends (see page.py). Text only ever goes in as text.

import { listen } from "./connection.js";
import { CONTROLS, element } from "./controls.js";
import { PictureView } from "./picture.js";

const $ = (id) => document.getElementById(id);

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
  $("error").textContent = frame.error ?? "";
  $("status").textContent = frame.ended ? "The program has ended" : frame.status ?? "";
  $("controls").disabled = Boolean(frame.ended);
  if (!frame.pictures) return;
  document.title = $("title").textContent = frame.title;
  $("stats").replaceChildren(...frame.stats.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value))));
  $("caption").textContent = frame.caption;
  $("stage").parentElement.classList.toggle("wide", frame.wide);
  $("pictures").classList.toggle("stacked", frame.stacked);
  fill($("controls"), frame.controls, CONTROLS);
  fill($("panels"), frame.panels, PANELS);
  for (const panel of $("panels").children) panel.classList.add("card");
  fill($("pictures"), frame.pictures, PANELS);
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

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.onchange = () => setTheme(darkness.matches);
$("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
setTheme(darkness.matches);

listen(show);
