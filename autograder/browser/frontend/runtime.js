// Starts Python with the course in it: in a Web Worker, and under Node when the site is built.
// The other side is autograder/browser/.

import { loadPyodide } from "pyodide";

export const COURSE = "/course";
const SIGALRM = 14;
const TICK_MS = 50;
const LOOKS_FOR_A_READING = 4; // of the clock, which is slow beside a step of Python

/**
 * `settings` are Pyodide's, and the two archives are promises of bytes. `host` has post(text),
 * wait(seconds), print(text) and tick(). Returns Pyodide, and a function that performs a task.
 */
export async function startPython(settings, packages, download, host) {
  const env = { PYTHONBREAKPOINT: "0", COLUMNS: "100" };
  const pyodide = await loadPyodide({ ...settings, env, stdin: () => null });
  const decoder = new TextDecoder();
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

  const memory = () => pyodide._module.HEAP8.length;
  const session = pyodide.pyimport("autograder.browser.session").Session(COURSE, { ...host, memory });
  const perform = (task, files, options) =>
    session.perform.callPromising(task, pyodide.toPy(asBytes(files)), pyodide.toPy(options));
  const performWithoutSuspending = async (task, files, options) =>
    session.perform(task, pyodide.toPy(asBytes(files)), pyodide.toPy(options));
  const canSuspend = "Suspending" in WebAssembly;
  return { pyodide, sitePackages, perform: canSuspend ? perform : performWithoutSuspending };
}

// Python keeps looking into this for a signal. It is meant to be memory that the page shares, but
// sharing needs headers that static hosts do not send. A clock behind a getter needs none.
function ticker(host) {
  let looks = 0;
  let due = 0;
  return {
    get 0() {
      if (++looks % LOOKS_FOR_A_READING || performance.now() < due) return 0;
      due = performance.now() + TICK_MS;
      host.tick();
      return SIGALRM;
    },
    set 0(cleared) {},
  };
}

function asBytes(files) {
  const encode = (content) => (typeof content === "string" ? new TextEncoder().encode(content) : content);
  return new Map(Object.entries(files).map(([name, content]) => [name, encode(content)]));
}
