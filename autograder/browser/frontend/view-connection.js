// In the workspace, this is the connection.js of the library's live page, which lies in a frame.
// The other side is view.js.

/**
 * @param {string} name
 * @param {number | null} value
 */
export function send(name, value = null) {
  parent.postMessage({ event: JSON.stringify([name, value]) }, location.origin);
}

/** @param {(message: object) => void} onMessage */
export function listen(onMessage) {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    document.documentElement.dataset.theme = data.theme;
    onMessage(data.frame);
  });
  document.documentElement.dataset.connected = "true";
  parent.postMessage({ listening: true }, location.origin);
}
