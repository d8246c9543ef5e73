// What the program sends. Each type is the JSON of the Python class that has its name.

// shapes.py

export type Colour = string;
export type Point = [x: number, y: number];

export interface Paint {
  fill: Colour | null;
  stroke: Colour | null;
  stroke_width: number;
}

export type Rect = Paint & { type: "Rect"; x: number; y: number; width: number; height: number; radius: number };
/** NaN arrives as null. */
export type Circle = Paint & { type: "Circle"; x: number | null; y: number | null; radius: number };
export type Polygon = Paint & { type: "Polygon"; points: Point[] };
export type Line = { type: "Line"; points: Point[]; colour: Colour; width: number; dashed: boolean };
export type Cells = { type: "Cells"; colours: (Colour | null)[][] };
export type Sprite = { type: "Sprite"; name: string; x: number; y: number; shapes: Shape[] };
export type Text = {
  type: "Text";
  x: number;
  y: number;
  text: string;
  size: number;
  colour: Colour;
  align: CanvasTextAlign;
  bold: boolean;
};
export type Shape = Rect | Circle | Polygon | Line | Cells | Sprite | Text;

// controls.py

export type Button = { type: "Button"; label: string; key: string };
export type Toggle = { type: "Toggle"; label: string; value: boolean; key: string };
export type Slider = { type: "Slider"; label: string; value: number; stops: number[]; keys: string; unit: string };
export type Control = Button | Toggle | Slider;

// scene.py

export type Picture = {
  type: "Picture";
  title: string;
  shapes: Shape[];
  width: number;
  height: number;
  origin: Point;
  y_down: boolean;
};
export type Table = { type: "Table"; title: string; header: string[]; rows: string[][]; marked: number | null };
export type Note = { type: "Note"; title: string; text: string };
export type Panel = Picture | Table | Note;
export type Verdict = { right: boolean | null; title: string; text: string };

// page.py

/** How the program is doing. This is all that a message has before the first scene. */
export interface Progress {
  status?: string;
  error?: string;
  stalled?: string;
  ended?: boolean;
  runGoesOn?: boolean;
}

export interface Frame extends Progress {
  title: string;
  stats: [label: string, value: string][];
  pictures: Picture[];
  caption: string;
  panels: Panel[];
  wide: boolean;
  verdict: Verdict | null;
  controls: Control[];
  steering: boolean;
  /** Until the next frame is due. */
  seconds: number;
}

export type Message = Frame | Progress;

// The page

/** An element that lasts from frame to frame, and the function that brings it up to date. */
export interface Part<Item> {
  node: HTMLElement;
  update(item: Item, frame: Frame): void;
}
