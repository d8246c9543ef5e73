// The way to and from the program (see page.py). The browser workspace replaces this one file.

const LOST =
  "The program ended without a message: it was killed, or Python crashed. Look in the terminal.";

let sending = Promise.resolve();

export function send(name, value = null) {
  // One at a time, so that they arrive in the order they happened.
  const body = JSON.stringify([name, value]);
  sending = sending.then(() => fetch("event", { method: "POST", body })).catch(() => {});
}

export function listen(onFrame) {
  const source = new EventSource("frames");
  let frame = {};
  source.onmessage = ({ data }) => {
    frame = JSON.parse(data);
    if (frame.ended) source.close();
    onFrame(frame);
  };
  source.addEventListener("stalled", ({ data }) => onFrame({ ...frame, stalled: JSON.parse(data) }));
  // The program says when it ends, unless it has no chance to.
  source.onerror = () => onFrame({ ...frame, ended: true, error: frame.error || LOST });
}
