// Shows the frames that the program sends (see page.py). Text only ever goes in as text.

import { listen } from "./connection.js";
import { listenToKeys, showControls } from "./controls.js";
import { $, element } from "./dom.js";
import { arrange } from "./layout.js";
import { showPanels, showPictures } from "./panels.js";
import { followTheme } from "./theme.js";

/** @import { Frame, Message, Progress, Verdict } from "./types.js" */

/** @type {Message} */
let latest = {};
let isDrawingDue = false;

/** @param {Message} message */
function show(message) {
  latest = message;
  if (!isDrawingDue) requestAnimationFrame(draw);
  isDrawingDue = true;
}

function draw() {
  isDrawingDue = false;
  write("error", latest.error);
  write("stalled", latest.stalled);
  write("status", statusOf(latest));
  $("bar").toggleAttribute("disabled", Boolean(latest.ended));
  if ("pictures" in latest) drawFrame(latest);
}

/** @param {Frame} frame */
function drawFrame(frame) {
  document.title = frame.title;
  write("title", frame.title);
  write("caption", frame.caption);
  $("stats").replaceChildren(...frame.stats.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value))));
  drawVerdict(frame.verdict);
  $("bar").hidden = false;
  $("arrows").hidden = !frame.steering;
  showControls(frame.controls, frame);
  $("scene").hidden = !frame.pictures.length;
  $("scene").classList.toggle("wide", frame.wide);
  showPanels(frame.panels, frame);
  for (const panel of $("panels").children) panel.classList.add("card");
  showPictures(frame.pictures, frame);
  arrange(frame);
}

/** @param {Verdict | null} verdict */
function drawVerdict(verdict) {
  $("verdict").hidden = !verdict;
  $("verdict").className = verdict?.right ? "right" : verdict?.right === false ? "wrong" : "unchecked";
  write("verdict-title", verdict?.title);
  write("verdict-text", verdict?.text, withFlagsWhole);
}

/**
 * Text that stays the same is left alone, so that it can be selected and is read aloud only once.
 * @param {string} id
 * @param {(text: string) => (Node | string)[]} pieces
 */
function write(id, text = "", pieces = (whole) => [whole]) {
  if ($(id).textContent !== text) $(id).replaceChildren(...(text ? pieces(text) : []));
}

/**
 * A line would otherwise break after the hyphen of a flag such as -k.
 * @param {string} text
 */
function withFlagsWhole(text) {
  return text.split(/(\B-[a-z]\b)/).map((piece, index) => (index % 2 ? element("span", {}, piece) : piece));
}

/** @param {Progress} progress */
function statusOf({ runGoesOn, ended, status }) {
  if (runGoesOn) return "The run goes on without this page, and will print its result";
  return ended ? "The program has ended" : status;
}

followTheme(() => show(latest));
addEventListener("resize", () => "pictures" in latest && arrange(latest));
listenToKeys();
listen(show);
