import type { StudentFinder } from "../../outputs/scripts/finder.js";
import type { Student } from "../../outputs/scripts/types.js";

export type { Student };

// What the server sends (see views.py) and takes (see forms.py)

/** What has changed for the list and the header. */
export interface State {
  version: number;
  /** Whether `students` is the whole class, and not only those who changed. */
  isWhole: boolean;
  students: Student[];
  toMark: Record<string, number>;
  filesAreCurrent: boolean;
  problem: string;
}

/** What a decision would change. It is saved when it is sent again with the token. */
export interface Preview {
  token: string;
  html: string;
}

export type Decision = Record<string, string | number | string[] | Record<string, number>>;
export type Query = Record<string, string>;

// The page

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
export type Tick = HTMLInputElement & { type: "checkbox" | "radio" };
/** What a form's fields hold: a text, or whether a box is ticked. */
export type Values = Record<string, string | boolean>;

/** The kind of element that a selector finds. */
export type Selected<S> = S extends keyof Elements ? Elements[S] : HTMLElement;

interface Elements extends HTMLElementTagNameMap {
  "#confirm": HTMLDialogElement;
  "#decide": HTMLDialogElement;
  "#finder": StudentFinder;
  "[data-for-listed]": HTMLFormElement;
  "[name='numbers.points']": HTMLInputElement;
  "[type=checkbox]": HTMLInputElement;
  "[type=hidden]": HTMLInputElement;
  "details[id]": HTMLDetailsElement;
  ":is(input, textarea, select)[name]:not([type=hidden])": Field;
}
