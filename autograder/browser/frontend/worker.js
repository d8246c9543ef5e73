// The Web Worker in which Python runs. The page's side is python.js.

import createPyodideModule from "pyodide/pyodide.asm.mjs";
import lockFile from "pyodide/pyodide-lock.json";
import { startPython } from "./runtime.js";

/** @import { Host, Order } from "./messages.js" */

const MOST_PRINTED = 20_000; // characters between two ticks; the last ones are kept
const SENT_AT_ONCE = 20; // writes after each tick, since a loop that never ticks may come next

let printed = "";
let writes = 0;
/** @type {string[]} */
const events = [];
let wake = () => {};
/** @type {string | null} where the service worker keeps the events, if Python cannot be suspended */
let mailbox = null;

/** @type {Host} */
const host = {
  post(text) {
    host.tick();
    postMessage(JSON.parse(text));
  },
  wait(seconds) {
    host.tick();
    return mailbox ? waitBlocked(seconds) : waitSuspended(seconds);
  },
  print(text) {
    printed += text;
    if (printed.length > 2 * MOST_PRINTED) printed = printed.slice(-MOST_PRINTED);
    if (++writes <= SENT_AT_ONCE) sendPrinted();
  },
  tick() {
    writes = 0;
    sendPrinted();
  },
};

function sendPrinted() {
  if (printed) postMessage({ kind: "printed", text: printed });
  printed = "";
}

/**
 * Python runs on, and a worker gets no message while it does. Where WebAssembly can be suspended,
 * it waits for one. Elsewhere it makes a blocking request, which the service worker answers.
 * @param {number} seconds
 */
async function waitSuspended(seconds) {
  if (!events.length) {
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(resolve, seconds * 1000);
    });
  }
  return events.shift() ?? "";
}

/** @param {number} seconds */
function waitBlocked(seconds) {
  const request = new XMLHttpRequest();
  request.open("GET", `${mailbox}&seconds=${seconds}`, false);
  request.send();
  return request.status === 200 ? request.responseText : "";
}

/** @param {URL | string} url */
async function fetchBytes(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave the status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

// Compiling while fetching needs the right media type, which not every host sends. And Pyodide
// would wait for ever if this failed.
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = async (request, imports) => {
  try {
    const response = await request;
    if (response.headers.get("Content-Type") === "application/wasm") {
      return await instantiateStreaming(response, imports);
    }
    return await WebAssembly.instantiate(await response.arrayBuffer(), imports);
  } catch (error) {
    crash(error);
    throw error;
  }
};

/** @param {unknown} error */
function crash(error) {
  host.tick();
  postMessage({ kind: "crashed", reason: String(error) });
}

/** @param {string} folder */
function start(folder) {
  const lockFileContents = JSON.stringify({ ...lockFile, packages: {} });
  const settings = { indexURL: folder, createPyodideModule, lockFileContents };
  const download = new URL("download.zip", location.href);
  return startPython(settings, fetchBytes(`${folder}packages.zip`), fetchBytes(download), host);
}

/** @type {ReturnType<typeof start>} */
let python;

/** @param {MessageEvent<Order>} message */
onmessage = ({ data }) => {
  if (data.kind === "start") [mailbox, python] = [data.mailbox, start(data.folder)];
  if (data.kind === "task") python.then(({ perform }) => perform(data.task, data.files, data.options)).catch(crash);
  if (data.kind === "event") {
    events.push(data.event);
    wake();
  }
};
onunhandledrejection = (event) => {
  event.preventDefault();
  crash(event.reason);
};
