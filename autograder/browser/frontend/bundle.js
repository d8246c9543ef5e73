// Run by Node when the site is built. It bundles the page's scripts and styles into site/.

import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { escapeHtml, renderHandout } from "./handout-markup.js";

/** @import { Plugin } from "esbuild" */
/** @import { Assignment } from "./messages.js" */

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

/** @type {Assignment} */
const assignment = JSON.parse(read("assignment.json"));

/**
 * Every browser that runs the workspace reads WOFF2, so the older kinds of each font are left out.
 * @type {Plugin}
 */
const newFontsOnly = {
  name: "new-fonts-only",
  setup: (bundler) => bundler.onResolve({ filter: /\.(woff|ttf)$/ }, () => ({ external: true })),
};

await build({
  entryPoints: ["main.js", "worker.js", "workspace.css"],
  outdir: "site/course",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  external: ["node:*", "ws"], // Pyodide imports these only under Node
  loader: { ".woff2": "file" },
  assetNames: "fonts/[name]",
  plugins: [newFontsOnly],
  logLevel: "error",
});

const inline = await build({ entryPoints: ["not-started.js"], bundle: true, minify: true, target: "es2022", write: false });
const notStarted = inline.outputFiles[0].text;

/** @type {Record<string, string | undefined>} */
const slots = {
  notStarted,
  notStartedHash: createHash("sha256").update(notStarted).digest("base64"),
  title: escapeHtml(assignment.title),
  handout: renderHandout(read("handout.md"), assignment),
};
writeFileSync("site/index.html", read("index.html").replace(/{{(\w+)}}/g, (slot, name) => slots[name] ?? slot));
copyFileSync("service-worker.js", "site/service-worker.js");
copyFileSync("node_modules/pyodide/pyodide.asm.wasm", "site/python/pyodide.asm.wasm");
writeFileSync("site/course/licenses.txt", licenses());

function licenses() {
  /** @type {{packages: Record<string, {version: string, license: string, optional?: boolean}>}} */
  const { packages } = JSON.parse(read("package-lock.json"));
  const notices = ["Each Python package has its licence in packages.zip."];
  for (const [folder, { version, license, optional }] of Object.entries(packages)) {
    if (!folder || optional) continue;
    const texts = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
    const heading = `${folder.replace("node_modules/", "")} ${version} (${license})`;
    notices.push([heading, ...texts.map((name) => read(`${folder}/${name}`))].join("\n\n"));
  }
  return notices.join("\n\n--------\n\n");
}
