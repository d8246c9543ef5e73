// Draws a Picture (see shapes.py) on a canvas.

const FARTHEST_GLIDE = 1.6; // a sprite that goes further has jumped
const SLOWEST_GLIDE_MS = 250;

const shades = new Map();

function shade(colour) {
  const root = document.documentElement;
  const key = `${root.dataset.theme} ${colour}`;
  if (!shades.has(key)) {
    const [name, opacity = 1] = colour.split("@");
    const code = name.startsWith("#") ? name : getComputedStyle(root).getPropertyValue(`--${name}`);
    shades.set(key, code.trim() + Math.round(opacity * 255).toString(16).padStart(2, "0"));
  }
  return shades.get(key);
}

export class PictureView {
  #glides = new Map();
  #request = 0;

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.font = getComputedStyle(document.documentElement).fontFamily;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  show(picture, seconds) {
    const calm = matchMedia("(prefers-reduced-motion)").matches;
    const duration = calm ? 0 : Math.min(SLOWEST_GLIDE_MS, seconds * 1000);
    const sprites = picture.shapes.filter((shape) => shape.type === "Sprite");
    this.#glides = new Map(sprites.map((sprite) => [sprite.name, this.#glide(sprite, duration)]));
    this.picture = picture;
    this.#draw();
  }

  #glide({ name, x, y }, duration) {
    const last = this.#glides.get(name);
    if (last && last.to[0] === x && last.to[1] === y) return last;
    const near = last && Math.hypot(x - last.to[0], y - last.to[1]) <= FARTHEST_GLIDE;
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

  #drawAll(shapes) {
    for (const shape of shapes) {
      this.pen.beginPath();
      this[shape.type](shape);
    }
  }

  #paint({ fill, stroke, stroke_width: width, dashed }) {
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

  // One method for each kind of shape, named after it.

  Rect(rect) {
    this.pen.roundRect(rect.x, rect.y, rect.width, rect.height, rect.radius);
    this.#paint(rect);
  }

  Circle(circle) {
    if (circle.x === null || circle.y === null) return; // NaN arrives as null
    this.pen.arc(circle.x, circle.y, circle.radius, 0, 2 * Math.PI);
    this.#paint(circle);
  }

  Polygon(polygon) {
    for (const [x, y] of polygon.points) this.pen.lineTo(x, y);
    this.pen.closePath();
    this.#paint(polygon);
  }

  Line({ points, colour, width, dashed }) {
    for (const [x, y] of points) this.pen.lineTo(x, y);
    this.#paint({ stroke: colour, stroke_width: width, dashed });
  }

  Text({ x, y, text, size, colour, align, bold }) {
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

  Cells({ colours }) {
    const { pen } = this;
    const view = pen.getTransform();
    // On whole pixels, neighbours leave no seam between them.
    const across = (x) => Math.round(view.a * x + view.e);
    const down = (y) => Math.round(view.d * y + view.f);
    pen.resetTransform();
    colours.forEach((row, y) => row.forEach((colour, x) => {
      if (!colour) return;
      pen.fillStyle = shade(colour);
      pen.fillRect(across(x), down(y), across(x + 1) - across(x), down(y + 1) - down(y));
    }));
    pen.setTransform(view);
  }

  Sprite({ name, x, y, shapes }) {
    const glide = this.#glides.get(name);
    this.pen.save();
    this.pen.translate(...(glide ? position(glide) : [x, y]));
    this.#drawAll(shapes);
    this.pen.restore();
  }
}

function progress({ start, duration }) {
  return duration ? Math.min(1, (performance.now() - start) / duration) : 1;
}

function position(glide) {
  return glide.from.map((from, axis) => from + (glide.to[axis] - from) * progress(glide));
}
