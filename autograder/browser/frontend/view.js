// The library's live page, in a frame. The other side is view-connection.js.

import assignment from "./assignment.json";
import { $, download, element, notify } from "./dom.js";

/** @import { Frame } from "./types.js" */

const PAGE = new URL("view/page.html", import.meta.url);
const SHARPNESS = 3; // pixels of a saved picture for each one of the page
const [MARGIN, LINE] = [16, 28];
const TOO_LARGE = "The picture is too large for this browser to save. Make the window smaller, and try again.";

export class View {
  /** @type {Frame} */
  #frame = {};

  /**
   * @param {(event: string) => void} onEvent hears what the viewer does
   * @param {(urls: URL[]) => void} onMissing hears of the page's files, if they do not load
   */
  constructor(onEvent, onMissing) {
    addEventListener("message", ({ source, data }) => {
      if (!source || source !== $("view").contentWindow) return;
      if (data.listening) this.redraw();
      else onEvent(data.event);
    });
    $("view").onload = () => {
      const page = $("view").contentDocument;
      if (page?.URL === "about:blank" || page?.documentElement.dataset.connected) return;
      onMissing(assignment.viewFiles.map((name) => new URL(name, PAGE)));
    };
    $("picture").onclick = () => this.#savePicture();
  }

  get isShown() {
    return !$("view").hidden;
  }

  get showsError() {
    return this.isShown && Boolean(this.#frame.error);
  }

  hide() {
    this.#frame = {};
    $("view").hidden = $("picture").hidden = true;
  }

  /** Load the page afresh, out of sight. */
  reset() {
    this.hide();
    if (assignment.viewFiles.length) $("view").contentWindow?.location.replace(PAGE);
  }

  /** @param {Frame} frame */
  show(frame) {
    this.#frame = frame;
    $("view").hidden = false;
    $("picture").hidden = !frame.pictures?.length;
    this.redraw();
  }

  end() {
    this.#frame = { ...this.#frame, ended: true, runGoesOn: false };
    this.redraw();
  }

  /** Send the frame again, as after a change of theme. */
  redraw() {
    const message = { frame: this.#frame, theme: document.documentElement.dataset.theme };
    if (this.isShown) $("view").contentWindow?.postMessage(message, location.origin);
  }

  /** Download the pictures and charts, one above the other, each under its title. */
  async #savePicture() {
    const inner = $("view").contentWindow;
    const usual = inner && Object.getOwnPropertyDescriptor(inner, "devicePixelRatio");
    if (!usual) return;
    Object.defineProperty(inner, "devicePixelRatio", { value: SHARPNESS, configurable: true });
    await this.#drawnAgain(inner);
    const { title } = inner.document;
    const sheet = sheetOf(title, [...inner.document.querySelectorAll("canvas")].filter((each) => each.width * each.height));
    Object.defineProperty(inner, "devicePixelRatio", usual);
    this.redraw();
    const name = title.toLowerCase().match(/[\p{L}\d]+/gu)?.join("-") ?? "picture";
    sheet.toBlob((png) => (png ? download(`${name}.png`, png) : notify("picture", TOO_LARGE, { urgent: true })));
  }

  /** @param {Window} inner */
  #drawnAgain(inner) {
    this.redraw();
    return new Promise((resolve) => {
      inner.addEventListener("message", () => inner.requestAnimationFrame(resolve), { once: true });
    });
  }
}

/**
 * @param {string} title
 * @param {HTMLCanvasElement[]} canvases
 */
function sheetOf(title, canvases) {
  const width = Math.max(0, ...canvases.map((each) => each.clientWidth)) + 2 * MARGIN;
  const height = canvases.reduce((sum, each) => sum + LINE + each.clientHeight, LINE + 2 * MARGIN);
  const sheet = element("canvas", { width: width * SHARPNESS, height: height * SHARPNESS });
  const pen = /** @type {CanvasRenderingContext2D} */ (sheet.getContext("2d"));
  const { color, backgroundColor, fontFamily } = getComputedStyle($("demo"));
  pen.scale(SHARPNESS, SHARPNESS);
  pen.fillStyle = backgroundColor;
  pen.fillRect(0, 0, width, height);
  Object.assign(pen, { fillStyle: color, textAlign: "center", textBaseline: "middle" });
  let top = MARGIN;
  /** @type {(text: string, size: number) => void} */
  const write = (text, size) => {
    pen.font = `600 ${size}px ${fontFamily}`;
    pen.fillText(text, width / 2, top + LINE / 2, width - 2 * MARGIN);
    top += LINE;
  };
  write(title, 16);
  for (const canvas of canvases) {
    write(canvas.ariaLabel === title ? "" : canvas.ariaLabel ?? "", 13);
    pen.drawImage(canvas, (width - canvas.clientWidth) / 2, top, canvas.clientWidth, canvas.clientHeight);
    top += canvas.clientHeight;
  }
  return sheet;
}
