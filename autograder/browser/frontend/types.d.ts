// Types that several modules of the page share.

import type { Content } from "./messages.js";

/** The kind of element that has this id in index.html. */
export type WithId<Id> = Id extends keyof Elements ? Elements[Id] : HTMLElement;

interface Elements {
  chooser: HTMLInputElement;
  command: HTMLInputElement;
  menu: HTMLDetailsElement;
  progress: HTMLProgressElement;
  reset: HTMLButtonElement;
  "stop-demo": HTMLButtonElement;
  view: HTMLIFrameElement;
}

/** What an element can be given. All that is falsy is left out, so `isWanted && node` works. */
export type Child = Node | string | false | null | undefined;

/** Splits a message into texts and links to the student's lines. */
export type Linker = (text: string) => (Node | string)[];

/** A file's name and its new content. Null deletes the file, or puts it back to its start. */
export type Change = [name: string, content: Content | null];

/** What the workspace reads of a frame of the library's live page. The rest is passed on unread. */
export interface Frame {
  pictures?: unknown[];
  error?: string;
  ended?: boolean;
  runGoesOn?: boolean;
}
