// Turns the handout into HTML, when the site is built.

import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { tex } from "@mdit/plugin-tex";
import katex from "katex";
import MarkdownIt from "markdown-it";
import { formulasToTex } from "./formulas.js";

/** @import { RenderRule as Rule } from "markdown-it/lib/renderer.mjs" */
/** @import { Assignment } from "./messages.js" */

export const { escapeHtml } = new MarkdownIt().utils;

/** @type {Record<string, string | undefined>} */
const IMAGE_TYPES = { ".svg": "svg+xml", ".jpg": "jpeg" };

/** @type {(source: string, displayMode: boolean) => string} */
const typeset = (source, displayMode) => katex.renderToString(source, { displayMode, throwOnError: false });
/** @param {string} html */
const scrolling = (html) => `<div class="scrolling" tabindex="0">${html}</div>`;

/**
 * @param {string} text
 * @param {Assignment} assignment
 */
export function renderHandout(text, assignment) {
  const markdown = new MarkdownIt().use(tex, { mathFence: true, render: typeset });
  const { rules } = markdown.renderer;
  const { fence, code_block: codeBlock, image } = /** @type {Record<string, Rule>} */ (rules);
  const files = [...Object.keys(assignment.starts), ...assignment.library];
  /** @param {string} link */
  const inDownload = (link) => posix.join("test_cases/public", assignment.name, decodeURI(link));

  rules.fence = (tokens, index, ...rest) => {
    const { info, content } = tokens[index];
    if (info.trim() !== "sh") return fence(tokens, index, ...rest);
    return `<div class="commands">${content.trim().split("\n").map(commandRow).join("")}</div>`;
  };

  rules.code_block = (tokens, index, ...rest) => {
    const formulas = formulasToTex(tokens[index].content);
    return formulas?.map((formula) => typeset(formula, true)).join("") ?? codeBlock(tokens, index, ...rest);
  };

  rules.text = (tokens, index) =>
    escapeHtml(tokens[index].content).replace(/\b([A-Za-z])_([a-z])\b/g, "<i>$1<sub>$2</sub></i>");

  rules.code_inline = (tokens, index) => {
    const name = tokens[index].content;
    const code = `<code>${escapeHtml(name)}</code>`;
    const own = name.replace(/^student\/(.*\/)?/, "");
    const file = files.find((path) => path === own || path.endsWith(`/${name}`));
    const isLinked = tokens[index - 1]?.type === "link_open";
    return file && !isLinked ? `<a href="#" data-file="${escapeHtml(file)}">${code}</a>` : code;
  };

  rules.link_open = (tokens, index, options, env, renderer) => {
    const link = tokens[index].attrGet("href") ?? "";
    if (/^\w+:/.test(link)) {
      tokens[index].attrSet("target", "_blank");
      tokens[index].attrSet("rel", "noreferrer");
    } else {
      const file = inDownload(link.split("#")[0]);
      tokens[index].attrs = files.includes(file) ? [["href", "#"], ["data-file", file]] : [];
    }
    return renderer.renderToken(tokens, index, options);
  };

  // The page asks no other host for anything, so only a picture of the download can be shown.
  rules.image = (tokens, index, ...rest) => {
    const path = posix.join("download", inDownload(tokens[index].attrGet("src") ?? ""));
    if (!path.startsWith("download/") || !existsSync(path)) return escapeHtml(tokens[index].content);
    const type = IMAGE_TYPES[posix.extname(path)] ?? posix.extname(path).slice(1);
    tokens[index].attrSet("src", `data:image/${type};base64,${readFileSync(path, "base64")}`);
    return image(tokens, index, ...rest);
  };

  return markdown.render(text.replace(/^<!--[^]*?-->$/gm, "")).replace(/<table>[^]*?<\/table>/g, scrolling);
}

/** @param {string} line */
function commandRow(line) {
  const command = escapeHtml(line);
  const isOurs = /^python3? \S+\.py\b/.test(line);
  const button = `<button data-command="${command}" aria-label="Run ${command}">Run</button>`;
  return `<div><code>${command}</code>${isOurs ? button : ""}</div>`;
}
