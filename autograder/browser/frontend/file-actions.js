// What the student can do with whole files. Each change can be undone.

import assignment from "./assignment.json";
import { $, ask, baseName, button, download, element, notify, withdraw } from "./dom.js";
import { explain, fromBase64 } from "./python.js";

/** @import { Files } from "./files.js" */
/** @import { Judge } from "./judge.js" */
/** @import { Contents } from "./messages.js" */
/** @import { Change } from "./types.js" */
/** @import { Version, Work } from "./work.js" */

const MOST_MB = 50;
const FILE_NAME = String.raw`[A-Za-z_]\w{0,60}\.(py|txt|md|csv|json|lay|grid)`;

/** @param {string} text */
const paragraph = (text) => element("p", {}, text);
/** @param {string} name */
const isGiven = (name) => Object.hasOwn(assignment.starts, name);

/**
 * Return the files as Python gets them. An empty partner file is none.
 * @param {Work} work
 */
export function filesOf(work) {
  const files = Object.fromEntries(work.files);
  const { partnerFile } = assignment;
  if (partnerFile && typeof files[partnerFile] === "string" && !files[partnerFile].trim()) delete files[partnerFile];
  return files;
}

export class FileActions {
  #work;
  #files;
  #judge;

  /**
   * @param {Work} work
   * @param {Files} files
   * @param {Judge} judge
   */
  constructor(work, files, judge) {
    this.#work = work;
    this.#files = files;
    this.#judge = judge;
  }

  async create() {
    const input = element("input", { required: true, pattern: FILE_NAME, placeholder: "helpers.py" });
    Object.assign(input, { autocapitalize: "off", spellcheck: false });
    input.title = "Letters, digits and _, and an ending such as .py or .txt";
    input.oninput = () => {
      const isTaken = this.#work.names.some((name) => name.toLowerCase() === input.value.toLowerCase());
      input.setCustomValidity(isTaken ? "You have a file of this name already." : "");
    };
    const content = () => [
      element("label", {}, "Name", input),
      paragraph("A Python file goes into your zip if your code imports it."),
    ];
    if (!await ask("New file", content, { confirm: "Create" })) return;
    this.#work.replace([[input.value, ""]]);
    this.#files.open(input.value);
  }

  /**
   * Take files from the student's device: single ones, or a zip.
   * @param {File[]} chosen
   */
  async open(chosen) {
    /** @type {Contents} */
    const contents = {};
    let opened;
    if (chosen.reduce((sum, file) => sum + file.size, 0) > MOST_MB * 2 ** 20) {
      return notify("files", `Nothing was opened: that is more than ${MOST_MB} MB.`, { urgent: true });
    }
    try {
      for (const file of chosen) contents[file.name] = new Uint8Array(await file.arrayBuffer());
    } catch {
      return notify("files", "Nothing was opened. Choose files or a zip, not a folder.", { urgent: true });
    }
    notify("files", "Opening…");
    try {
      opened = await this.#judge.ask("read", contents);
    } catch (error) {
      return notify("files", `Nothing was opened. ${await explain(error)}`, { urgent: true });
    }
    /** @type {Change[]} */
    const changes = Object.entries(opened.texts);
    for (const [name, content] of Object.entries(opened.others)) changes.push([name, fromBase64(content)]);
    this.change(changes, "before you opened a file", `Opened ${changes.map(([name]) => name).join(", ")}.`);
    this.#files.open(changes[0][0]);
  }

  downloadShown() {
    const { name, content } = this.#files.shown;
    download(name, content);
  }

  /** The wording for putting the shown file back as it was at the start. */
  get resetLabel() {
    return !this.#files.current || isGiven(this.#files.current) ? "Reset" : "Delete";
  }

  async reset() {
    const [name, verb] = [this.#files.current, this.resetLabel];
    if (!name) return;
    const effect = isGiven(name) ? `${name} goes back to how it was at the start.` : `${name} is removed.`;
    const content = () => [paragraph(`${effect} You can undo this, and it stays under “Earlier versions”.`)];
    if (!await ask(`${verb} ${name}?`, content, { confirm: verb })) return;
    const done = isGiven(name) ? "reset" : "deleted";
    this.change([[name, null]], `before it was ${done}`, `${name} was ${done}.`);
    this.#files.open(name);
  }

  async showVersions() {
    const versions = await this.#work.versions();
    /** @type {(version: Version, close: () => void) => HTMLElement} */
    const row = ({ name, content, reason, time }, close) => {
      const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      const restore = () => {
        close();
        this.change([[name, content]], "before you restored a version", `${name} is as it was on ${when}.`);
        this.#files.open(name);
      };
      const label = element("span", {}, element("code", {}, name), element("small", {}, `${when}, ${reason}`));
      return element("li", {}, label, button("Download", () => download(name, content)), button("Restore", restore));
    };
    ask("Earlier versions", (close) => [
      paragraph(`A copy is kept whenever a file is graded, reset, deleted or replaced.${versions.length ? "" : " There is none yet."}`),
      element("ul", { className: "versions" }, ...versions.map((version) => row(version, close))),
    ]);
  }

  showLibrary() {
    /** @type {Map<string, string[]>} */
    const folders = new Map();
    for (const path of assignment.library) {
      const folder = path.slice(0, path.lastIndexOf("/") + 1);
      folders.set(folder, [...(folders.get(folder) ?? []), path]);
    }
    ask("Library", (close) => {
      /** @param {string} path */
      const choice = (path) => button(baseName(path), () => {
        close();
        this.#files.open(path);
      });
      const groups = [...folders].flatMap(([folder, paths]) => [
        element("h3", {}, folder),
        element("div", { className: "choices" }, ...paths.map(choice)),
      ]);
      return [paragraph("The code that yours builds on, and the public checks. You can read them, but not change them."), ...groups];
    });
  }

  async downloadZip() {
    if ($("pack").ariaBusy === "true") return;
    $("pack").ariaBusy = "true";
    notify("zip", "Making your zip…");
    try {
      const files = filesOf(this.#work);
      const { name, content, names, remarks } = await this.#judge.ask("pack", files);
      withdraw("zip");
      const others = Object.keys(files).filter((each) => !names.includes(each));
      download(name, fromBase64(content));
      ask(`Downloaded ${name}`, () => [
        paragraph(`It holds ${names.join(", ")}.`),
        others.length > 0 && paragraph(`It leaves out ${others.join(", ")}, which grading does not use.`),
        remarks.length > 0 && element("ul", { className: "remarks" }, ...remarks.map((text) => element("li", {}, text))),
        paragraph("This page hands in nothing. Hand in the zip as your instructor asks."),
      ]);
    } catch (error) {
      const advice = "You can still download each file from the Files menu.";
      notify("zip", `There is no zip. ${await explain(error)}\n${advice}`, { urgent: true });
    } finally {
      $("pack").ariaBusy = "false";
    }
  }

  /**
   * Set whole files, say so, and offer to undo it.
   * @type {(changes: Change[], reason: string, message: string) => void}
   */
  change(changes, reason, message) {
    const undo = this.#work.replace(changes, reason);
    const Undo = () => {
      this.#work.replace(undo, "before an undo");
      withdraw("files");
      this.#files.open([...undo.keys()][0]);
    };
    notify("files", message, { actions: { Undo } });
  }
}
