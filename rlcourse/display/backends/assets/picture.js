// Draws a Picture (see shapes.py) on a canvas.

/** @import { Cells, Circle, Colour, Line, Paint, Picture, Point, Polygon, Rect, Shape, Sprite, Text } from "./types.js" */

/** @typedef {{from: Point, to: Point, start: number, duration: number}} Glide */

const FARTHEST_GLIDE = 1.6; // a sprite that goes further has jumped
const SLOWEST_GLIDE_MS = 250;

/** @type {Record<string, string>} */
const shades = {};

/** @param {Colour} colour */
function shade(colour) {
  const root = document.documentElement;
  const key = `${root.dataset.theme} ${colour}`;
  if (!(key in shades)) {
    const [name, opacity = 1] = colour.split("@");
    const code = name.startsWith("#") ? name : getComputedStyle(root).getPropertyValue(`--${name}`);
    shades[key] = code.trim() + Math.round(Number(opacity) * 255).toString(16).padStart(2, "0");
  }
  return shades[key];
}

export class PictureView {
  /** @type {Map<string, Glide>} by the sprite's name */
  #glides = new Map();
  #request = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.font = getComputedStyle(document.documentElement).fontFamily;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /**
   * @param {Picture} picture
   * @param {number} seconds until the next one is due
   */
  show(picture, seconds) {
    const calm = matchMedia("(prefers-reduced-motion)").matches;
    const duration = calm ? 0 : Math.min(SLOWEST_GLIDE_MS, seconds * 1000);
    const sprites = picture.shapes.filter((shape) => shape.type === "Sprite");
    this.#glides = new Map(sprites.map((sprite) => [sprite.name, this.#glide(sprite, duration)]));
    this.picture = picture;
    this.#draw();
  }

  /** @type {(sprite: Sprite, duration: number) => Glide} */
  #glide({ name, x, y }, duration) {
    const last = this.#glides.get(name);
    if (last && last.to[0] === x && last.to[1] === y) return last;
    const near = last && Math.hypot(x - last.to[0], y - last.to[1]) <= FARTHEST_GLIDE;
    /** @type {Point} */
    const to = [x, y];
    return { from: near ? position(last) : to, to, start: performance.now(), duration: near ? duration : 0 };
  }

  #draw() {
    const { canvas, pen, picture } = this;
    cancelAnimationFrame(this.#request);
    if (!picture) return;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const scale = Math.min(width / picture.width, height / picture.height);
    pen.clearRect(0, 0, width, height);
    pen.save();
    pen.translate(width / 2, height / 2);
    pen.scale(scale, picture.y_down ? scale : -scale);
    pen.translate(-picture.origin[0] - picture.width / 2, -picture.origin[1] - picture.height / 2);
    pen.beginPath();
    pen.rect(...picture.origin, picture.width, picture.height);
    pen.clip();
    pen.lineCap = pen.lineJoin = "round";
    this.#drawAll(picture.shapes);
    pen.restore();
    if ([...this.#glides.values()].some((glide) => progress(glide) < 1)) {
      this.#request = requestAnimationFrame(() => this.#draw());
    }
  }

  /** @param {Shape[]} shapes */
  #drawAll(shapes) {
    for (const shape of shapes) {
      this.pen.beginPath();
      this.#drawShape(shape);
    }
  }

  /** @param {Shape} shape */
  #drawShape(shape) {
    switch (shape.type) {
      case "Rect": return this.#rect(shape);
      case "Circle": return this.#circle(shape);
      case "Polygon": return this.#polygon(shape);
      case "Line": return this.#line(shape);
      case "Text": return this.#text(shape);
      case "Cells": return this.#cells(shape);
      case "Sprite": return this.#sprite(shape);
    }
  }

  /** @param {Paint} paint */
  #paint({ fill, stroke, stroke_width: width }, dashed = false) {
    const { pen } = this;
    if (fill) {
      pen.fillStyle = shade(fill);
      pen.fill();
    }
    if (stroke) {
      pen.strokeStyle = shade(stroke);
      pen.lineWidth = width;
      pen.setLineDash(dashed ? [3 * width, 3 * width] : []);
      pen.stroke();
    }
  }

  /** @param {Rect} rect */
  #rect(rect) {
    this.pen.roundRect(rect.x, rect.y, rect.width, rect.height, rect.radius);
    this.#paint(rect);
  }

  /** @param {Circle} circle */
  #circle(circle) {
    if (circle.x === null || circle.y === null) return;
    this.pen.arc(circle.x, circle.y, circle.radius, 0, 2 * Math.PI);
    this.#paint(circle);
  }

  /** @param {Polygon} polygon */
  #polygon(polygon) {
    for (const [x, y] of polygon.points) this.pen.lineTo(x, y);
    this.pen.closePath();
    this.#paint(polygon);
  }

  /** @param {Line} line */
  #line({ points, colour, width, dashed }) {
    for (const [x, y] of points) this.pen.lineTo(x, y);
    this.#paint({ fill: null, stroke: colour, stroke_width: width }, dashed);
  }

  /** @param {Text} text */
  #text({ x, y, text, size, colour, align, bold }) {
    const { pen } = this;
    const view = pen.getTransform();
    const at = view.transformPoint({ x, y });
    const pixels = size * view.a;
    pen.resetTransform();
    pen.font = `${bold ? 700 : 500} ${pixels}px ${this.font}`;
    pen.textAlign = align;
    pen.fillStyle = shade(colour);
    pen.fillText(text, at.x, at.y + 0.36 * pixels);
    pen.setTransform(view);
  }

  /** @param {Cells} cells */
  #cells({ colours }) {
    const { pen } = this;
    const view = pen.getTransform();
    // On whole pixels, neighbours leave no seam between them.
    /** @param {number} x */
    const across = (x) => Math.round(view.a * x + view.e);
    /** @param {number} y */
    const down = (y) => Math.round(view.d * y + view.f);
    pen.resetTransform();
    colours.forEach((row, y) => row.forEach((colour, x) => {
      if (!colour) return;
      pen.fillStyle = shade(colour);
      pen.fillRect(across(x), down(y), across(x + 1) - across(x), down(y + 1) - down(y));
    }));
    pen.setTransform(view);
  }

  /** @param {Sprite} sprite */
  #sprite({ name, x, y, shapes }) {
    const glide = this.#glides.get(name);
    this.pen.save();
    const [atX, atY] = glide ? position(glide) : [x, y];
    this.pen.translate(atX, atY);
    this.#drawAll(shapes);
    this.pen.restore();
  }
}

/** @param {Glide} glide */
function progress({ start, duration }) {
  return duration ? Math.min(1, (performance.now() - start) / duration) : 1;
}

/** @type {(glide: Glide) => Point} */
function position(glide) {
  const [{ from, to }, share] = [glide, progress(glide)];
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}
