// The buttons, boxes and sliders of controls.py, and the keys.

import { send } from "./connection.js";
import { $, element, filler } from "./dom.js";

/** @import { Button, Control, Part, Slider, Toggle } from "./types.js" */

/** @type {Record<string, string | undefined>} */
const ARROWS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

export const showControls = filler($("controls"), makeControl, identityOf);

/** Send the program each key, and each press of an arrow on the page. */
export function listenToKeys() {
  for (const button of $("arrows").querySelectorAll("button")) button.onclick = () => send(button.value);

  // After a click, the keys belong to the game again rather than to what was clicked.
  addEventListener("pointerup", () => setTimeout(() => {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  }));

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow && document.activeElement?.matches("[type=range]")) return;
    if (event.key === " " && document.activeElement?.matches("button, [type=checkbox]")) return;
    if (arrow || event.key === " ") event.preventDefault();
    if (arrow || event.key.length === 1) send(arrow ?? event.key);
  });
}

/**
 * A button with a key stays the same one when its label changes, as from Pause to Play.
 * @param {Control} control
 */
function identityOf(control) {
  return `${control.type} ${(control.type === "Button" && control.key) || control.label}`;
}

/** @type {(control: Control) => Part<Control>} */
function makeControl(control) {
  switch (control.type) {
    case "Button": return makeButton(control);
    case "Toggle": return makeToggle(control);
    case "Slider": return makeSlider(control);
  }
}

/** @type {(control: Button) => Part<Button>} */
function makeButton({ key }) {
  const name = element("span");
  const button = element("button", { onclick: () => send(name.textContent, 1) }, name);
  if (key) button.append(element("kbd", { ariaHidden: "true" }, keyNames(key)));
  button.classList.toggle("main", key === " ");
  return {
    node: button,
    update({ label }) {
      if (name.textContent !== label) name.textContent = label;
    },
  };
}

/** @type {(control: Toggle) => Part<Toggle>} */
function makeToggle({ label, key }) {
  const box = element("input", { type: "checkbox" });
  box.onchange = () => send(label, Number(box.checked));
  let shown = false;
  return {
    node: element("label", { title: hint(key) }, box, label),
    update({ value }) {
      if (value !== shown) box.checked = shown = value;
    },
  };
}

/** @type {(control: Slider) => Part<Slider>} */
function makeSlider({ label, stops, keys, unit }) {
  const input = element("input", { type: "range", max: `${stops.length - 1}`, ariaLabel: label });
  const output = element("output");
  input.oninput = () => send(label, stops[input.valueAsNumber]);
  let shown = NaN;
  return {
    node: element("label", { title: hint(keys) }, label, input, output),
    update({ value }) {
      if (value === shown) return;
      shown = value;
      output.textContent = input.ariaValueText = `${Number(value.toPrecision(3))}${unit}`;
      const distances = stops.map((stop) => Math.abs(stop - value));
      if (!input.matches(":active")) input.valueAsNumber = distances.indexOf(Math.min(...distances));
    },
  };
}

/** @param {string} keys */
const keyNames = (keys) => [...keys].join(" and ").replace(/^ $/, "space");

/** @param {string} keys */
const hint = (keys) => (keys ? `Key: ${keyNames(keys)}` : "");
