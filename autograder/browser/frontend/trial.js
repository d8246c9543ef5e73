// Run by Node when the site is built. It grades the solution in the browser's Python, and then adds
// the bytecode of all that was imported to the site's archives.

import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { COURSE, startPython } from "./runtime.js";

/** @import { PyodideAPI } from "pyodide" */
/** @import { Host } from "./messages.js" */

const STDLIB = "site/python/python_stdlib.zip";
const PACKAGES = "site/python/packages.zip";
const DOWNLOAD = "site/course/download.zip";

/** @param {string} path */
const read = (path) => new Uint8Array(readFileSync(path));

/** @type {{result?: unknown, problem?: string}} */
let outcome = {};

/** @type {Host} */
const host = {
  post(text) {
    const { kind, value, reason } = JSON.parse(text);
    if (kind === "done") outcome = { result: value?.result };
    if (kind === "refused") outcome = { problem: reason };
  },
  wait: () => "",
  print() {},
  tick() {},
};

/** @type {(pyodide: PyodideAPI, path: string, folder: string, everything: boolean) => void} */
function addBytecode(pyodide, path, folder, everything) {
  pyodide.FS.writeFile("/tmp/archive.zip", read(path));
  pyodide.pyimport("autograder.browser.bytecode").add_bytecode("/tmp/archive.zip", folder, everything);
  writeFileSync(path, pyodide.FS.readFile("/tmp/archive.zip"));
}

async function tryAndCompile() {
  const { pyodide, sitePackages, perform } = await startPython({}, read(PACKAGES), read(DOWNLOAD), host);
  const solution = JSON.parse(readFileSync("solution.json", "utf8"));
  await perform("grade", solution, { questions: [], checks: [], losses: {} });
  const graded = outcome;

  await perform("pack", solution, {});
  for (const launcher of readdirSync("download").filter((name) => name.endsWith(".py"))) {
    await perform("run", solution, { command: `${launcher} --help` });
  }
  pyodide.runPython("import numpy.random");

  copyFileSync("node_modules/pyodide/python_stdlib.zip", STDLIB);
  const stdlib = pyodide.runPython("import os, json; os.path.dirname(json.__path__[0])");
  addBytecode(pyodide, STDLIB, stdlib, false);
  addBytecode(pyodide, PACKAGES, sitePackages, false);
  addBytecode(pyodide, DOWNLOAD, COURSE, true);
  return graded;
}

const trial = await tryAndCompile().catch((error) => ({ problem: String(error) }));
writeFileSync("trial.json", JSON.stringify(trial));
