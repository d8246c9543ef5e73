// The way to and from the program (see page.py). The browser workspace replaces this one file.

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
  source.onerror = () => onFrame({ ...frame, ended: true });
}
