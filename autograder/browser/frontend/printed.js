// What a demo prints. However much that is, drawing it leaves the page time for typing and saving.

/** @import { Linker } from "./types.js" */

const MOST_CHARACTERS = 100_000;
const MOST_LINES = 2000;
const CUT = "[The earlier output is left out.]\n";
const REST = 10; // times as long as the last drawing took

export class Printed {
  #box;
  #linked;
  #text = "";
  #isCut = false;
  #timer = 0;
  #nextDrawing = 0;

  /**
   * @param {HTMLElement} box
   * @param {Linker} linked
   */
  constructor(box, linked) {
    this.#box = box;
    this.#linked = linked;
  }

  get text() {
    return this.#text;
  }

  clear() {
    [this.#text, this.#isCut] = ["", false];
    this.draw();
  }

  /** @param {string} text */
  add(text) {
    this.#text += text;
    if (this.#text.length > 2 * MOST_CHARACTERS) this.#cut();
    this.#timer ||= setTimeout(() => this.draw(), this.#nextDrawing - performance.now());
  }

  draw() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const [box, start] = [this.#box, performance.now()];
    const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 30;
    this.#cut();
    box.replaceChildren(...this.#linked(this.#isCut ? CUT + this.#text : this.#text));
    const { scrollHeight } = box; // this lays the text out, which is most of the cost
    if (isAtEnd) box.scrollTop = scrollHeight;
    this.#nextDrawing = performance.now() + REST * (performance.now() - start);
  }

  #cut() {
    const kept = this.#text.slice(-MOST_CHARACTERS).split("\n").slice(-MOST_LINES).join("\n");
    this.#isCut ||= kept.length < this.#text.length;
    this.#text = kept;
  }
}
