// The pictures, tables and notes of scene.py.

import { $, element, filler } from "./dom.js";
import { PictureView } from "./picture.js";

/** @import { Note, Panel, Part, Picture, Table } from "./types.js" */

const BODIES = { Picture: makePicture, Table: makeTable, Note: makeNote };

/** @type {(panel: Panel, index: number) => string} */
const identityOf = ({ type }, index) => `${type} ${index}`;

export const showPictures = filler($("pictures"), makePanel, identityOf);
export const showPanels = filler($("panels"), makePanel, identityOf);

/** @type {(panel: Panel) => Part<Panel>} */
function makePanel({ type }) {
  /** @type {Part<Panel>} */
  const body = BODIES[type]();
  const heading = element("h2");
  return {
    node: element("section", { className: type }, heading, body.node),
    update(panel, frame) {
      heading.textContent = panel.title;
      body.update(panel, frame);
    },
  };
}

/** @returns {Part<Picture>} */
function makePicture() {
  const canvas = element("canvas", { role: "img" });
  const view = new PictureView(canvas);
  const node = element("div", { className: "frame" }, canvas);
  return {
    node,
    update(picture, frame) {
      canvas.ariaLabel = picture.title || frame.title;
      node.style.aspectRatio = `${picture.width / picture.height}`;
      view.show(picture, frame.seconds);
    },
  };
}

/** @returns {Part<Table>} */
function makeTable() {
  /** @type {(tag: "th" | "td", cells: string[], className?: string) => HTMLElement} */
  const row = (tag, cells, className = "") =>
    element("tr", { className }, ...cells.map((cell) => element(tag, {}, cell)));
  const node = element("table");
  return {
    node,
    update({ header, rows, marked }) {
      const body = rows.map((cells, index) => row("td", cells, index === marked ? "marked" : ""));
      node.replaceChildren(row("th", header), ...body);
    },
  };
}

/** @returns {Part<Note>} */
function makeNote() {
  const node = element("p");
  return { node, update: ({ text }) => (node.textContent = text) };
}
