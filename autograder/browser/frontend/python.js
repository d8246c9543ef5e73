// One Python in a Web Worker, from the page's side. The worker's side is worker.js.

import { whyNotLoaded } from "./hosting.js";

/** @import { Contents, Order, Outcome, Report, Task, Tasks } from "./messages.js" */

const FOLDER = new URL(`${document.documentElement.dataset.python}/`, location.href).href;
const NEEDED = [
  ...["worker.js", "download.zip"].map((name) => new URL(name, import.meta.url)),
  ...["pyodide.asm.wasm", "python_stdlib.zip", "packages.zip"].map((name) => FOLDER + name),
];

/** Whether a demo can wait for the viewer without the service worker's help. */
export const CAN_SUSPEND = "Suspending" in WebAssembly;

/** The task was refused, for a reason that the student can read. */
export class Refused extends Error {}
/** The worker was ended on purpose. */
export class Stopped extends Error {}
/** Python could not start, or cannot go on. */
export class Crashed extends Error {}

export class Python {
  /**
   * Why it can no longer be asked, if it cannot.
   * @type {Error | null}
   */
  ending = null;

  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #mailbox = CAN_SUSPEND ? null : new URL(`mailbox?name=${Math.random()}`, location.href).href;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {{resolve(value: unknown): void, reject(why: Error): void, onMessage(report: Report): void} | null} */
  #task = null;

  /** @param {{judge: boolean}} role */
  constructor({ judge }) {
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    this.#worker.onerror = ({ message }) => this.end(new Crashed(message ?? "worker.js did not load"));
    this.#order({ kind: "start", folder: FOLDER, mailbox: this.#mailbox });
    this.ready = this.ask("warm_up", {}, { judge });
    this.ready.catch(() => {}); // whoever needs this Python hears of it
  }

  /**
   * Have a method of session.py called, after those that were asked for before.
   * @template {Task} T
   * @param {T} task
   * @param {Contents} files
   * @param {Tasks[T]["options"]} options
   * @param {(report: Report) => void} onMessage
   * @returns {Promise<Tasks[T]["value"]>}
   */
  ask(task, files, options = {}, onMessage = () => {}) {
    const perform = () => new Promise((resolve, reject) => {
      if (this.ending) throw this.ending;
      this.#task = { resolve, reject, onMessage };
      this.#order({ kind: "task", task, files, options });
    });
    const outcome = this.#queue.then(perform);
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  /**
   * Pass on what the viewer of a demo did.
   * @param {string} event
   */
  send(event) {
    if (this.#mailbox) navigator.serviceWorker.controller?.postMessage({ mailbox: this.#mailbox, event });
    else this.#order({ kind: "event", event });
  }

  end(why = new Stopped()) {
    this.ending ??= why;
    this.#worker.terminate();
    this.#task?.reject(this.ending);
  }

  /** @param {Order} order */
  #order(order) {
    this.#worker.postMessage(order);
  }

  /** @param {Outcome | Report} message */
  #hear(message) {
    if (this.ending) return;
    if (message.kind === "done") this.#task?.resolve(message.value);
    else if (message.kind === "refused") this.#task?.reject(new Refused(message.reason));
    else if (message.kind === "crashed") this.end(new Crashed(message.reason));
    else this.#task?.onMessage(message);
  }
}

/**
 * Resolves to why a task failed, in a student's words.
 * @param {unknown} error
 */
export async function explain(error) {
  if (error instanceof Refused) return error.message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
  if (!(error instanceof Crashed)) return "Python was stopped. Try again.";
  const advice = await whyNotLoaded(NEEDED) || `Reload the page. Your work is not affected.\n\n${error.message.slice(-600)}`;
  return `Python could not start, or has stopped. ${advice}`;
}

/** @param {string} text */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
