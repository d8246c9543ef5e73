// The buttons, sliders and keys (see controls.py), and what they send back to the program.

import { send } from "./connection.js";

const ARROWS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const hint = (keys) => (keys ? `Key: ${[...keys].join(" and ").replace(/^ $/, "space")}` : "");

// Each makes its element once, and returns it with a function that brings it up to date.
export const CONTROLS = {
  Button() {
    const button = element("button", { onclick: () => send(button.textContent, 1) });
    return [button, ({ label, key }) => {
      if (button.textContent !== label) button.textContent = label;
      button.title = hint(key);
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
