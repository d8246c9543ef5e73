// The way to and from the program (see server.py). The browser workspace replaces this one file.

/** @import { Message } from "./types.js" */

const LOST =
  "The program ended without a message: it was killed, or Python crashed. Look in the terminal.";

/** @type {Promise<unknown>} */
let sending = Promise.resolve();

/**
 * Send an `Event` of controls.py.
 * @param {string} name
 * @param {number | null} value
 */
export function send(name, value = null) {
  // One at a time, so that they arrive in the order they happened.
  const body = JSON.stringify([name, value]);
  sending = sending.then(() => fetch("event", { method: "POST", body })).catch(() => {});
}

/** @param {(message: Message) => void} onMessage */
export function listen(onMessage) {
  const source = new EventSource("frames");
  /** @type {Message} */
  let last = {};
  source.onmessage = ({ data }) => {
    last = JSON.parse(data);
    if (last.ended) source.close();
    onMessage(last);
  };
  source.addEventListener("stalled", ({ data }) => onMessage({ ...last, stalled: JSON.parse(data) }));
  // The program says when it ends, unless it has no chance to.
  source.onerror = () => onMessage({ ...last, ended: true, error: last.error || LOST });
}
