// Starts Python with the course in it: in a Web Worker, and under Node when the site is built.
// The other side is autograder/browser/.

import { loadPyodide } from "pyodide";

/** @import { PyodideConfig } from "pyodide" */
/** @import { Content, Contents, Host, Task } from "./messages.js" */

export const COURSE = "/course";
const SIGALRM = 14;
const TICK_MS = 50;
const LOOKS_FOR_A_READING = 4; // of the clock, which is slow beside a step of Python

/**
 * Return Pyodide, and a function that performs a task. The host hears of the outcome.
 * @param {PyodideConfig} settings
 * @param {Uint8Array | Promise<Uint8Array>} packages
 * @param {Uint8Array | Promise<Uint8Array>} download
 * @param {Host} host
 */
export async function startPython(settings, packages, download, host) {
  const env = { PYTHONBREAKPOINT: "0", COLUMNS: "100" };
  const pyodide = await loadPyodide({ ...settings, env, stdin: () => null });
  const decoder = new TextDecoder();
  /** @param {Uint8Array} bytes */
  const write = (bytes) => {
    host.print(decoder.decode(bytes, { stream: true }));
    return bytes.length;
  };
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });

  const sitePackages = pyodide.pyimport("sysconfig").get_path("purelib");
  pyodide.unpackArchive(await packages, "zip", { extractDir: sitePackages });
  pyodide.unpackArchive(await download, "zip", { extractDir: COURSE });
  pyodide.runPython(`
    import sys
    sys.path[0] = "${COURSE}"
    sys.dont_write_bytecode = False  # pytest then rewrites each file of checks only once
    sys.stdout.reconfigure(line_buffering=True)
  `);
  pyodide.setInterruptBuffer(ticker(host));

  const memory = () => Reflect.get(pyodide, "_module").HEAP8.length; // Pyodide has no public way to ask
  const session = pyodide.pyimport("autograder.browser.session").Session(COURSE, { ...host, memory });

  /** @type {(task: Task, files: Contents, options: object) => Promise<void>} */
  async function perform(task, files, options) {
    const given = [task, pyodide.toPy(asBytes(files)), pyodide.toPy(options)];
    return "Suspending" in WebAssembly ? session.perform.callPromising(...given) : session.perform(...given);
  }

  return { pyodide, sitePackages, perform };
}

/**
 * Python keeps looking into this for a signal. It is meant to be memory that the page shares, but
 * sharing needs headers that static hosts do not send. A clock behind a getter needs none.
 * @param {Host} host
 */
function ticker(host) {
  let looks = 0;
  let due = 0;
  const buffer = {
    get 0() {
      if (++looks % LOOKS_FOR_A_READING || performance.now() < due) return 0;
      due = performance.now() + TICK_MS;
      host.tick();
      return SIGALRM;
    },
    set 0(cleared) {}, // Python clears the signal, and the getter keeps none
  };
  return /** @type {Int32Array} */ (/** @type {unknown} */ (buffer));
}

/** @param {Contents} files */
function asBytes(files) {
  /** @param {Content} content */
  const encode = (content) => (typeof content === "string" ? new TextEncoder().encode(content) : content);
  return new Map(Object.entries(files).map(([name, content]) => [name, encode(content)]));
}
