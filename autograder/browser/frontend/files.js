// The tabs above the editor: the student's files, and one file that can only be read.

import assignment from "./assignment.json";
import { $, baseName, chosenTab, element, notify, selectTab, steerTabs } from "./dom.js";
import { Editor } from "./editor.js";
import { whyNotLoaded } from "./hosting.js";

/** @import { Content } from "./messages.js" */
/** @import { Linker } from "./types.js" */
/** @import { Work } from "./work.js" */

const LIBRARY = new URL("library.json", import.meta.url);

/** @returns {Promise<Record<string, string>>} */
const fetchLibrary = async () => (await fetch(LIBRARY)).json();

export class Files {
  /**
   * The name of the student's file that is shown, or null while a read-only one is.
   * @type {string | null}
   */
  current;

  #work;
  #reveal;
  #editor;
  #readOnly = { name: "", content: "" };
  /** @type {Record<string, string> | undefined} */
  #library;

  /**
   * @param {Work} work
   * @param {() => void} reveal brings the editor into view on a narrow screen
   */
  constructor(work, reveal) {
    this.#work = work;
    this.#reveal = reveal;
    this.#editor = new Editor($("editor"), {
      type: (name, text) => work.type(name, text),
      undoReplacement: (name, text) => work.replace([[name, text]], "before an undo"),
    });
    this.current = work.names[0];
    work.on("change", () => this.#draw());
    steerTabs($("file-tabs"));
    this.#draw();
  }

  get shown() {
    if (this.current) return { name: this.current, content: this.#work.content(this.current) ?? "" };
    return this.#readOnly;
  }

  /**
   * Open one of the student's files or one of the library's, at a line if one is given.
   * @param {string} name
   * @param {number} [line]
   * @param {string} [lineText]
   */
  async open(name, line, lineText) {
    if (this.#work.names.includes(name)) {
      this.current = name;
      this.#draw();
      this.#reveal();
    } else if (assignment.library.includes(name)) {
      try {
        this.#library ??= await fetchLibrary();
      } catch {
        return notify("files", `${name} could not be fetched. ${await whyNotLoaded([LIBRARY]) || "Try again."}`);
      }
      this.read(name, this.#library[name]);
    }
    if (line) this.#editor.goTo(line, lineText);
    else this.#editor.focus();
  }

  /**
   * Show a text that cannot be changed. `path` must not be the name of a student's file.
   * @type {(path: string, text: string) => void}
   */
  read(path, text) {
    this.#readOnly = { name: path, content: text };
    this.current = null;
    this.#draw();
    this.#reveal();
  }

  /**
   * Split a message into texts and links, one for each "name.py, line 7" of the student's.
   * @type {Linker}
   */
  linked(text) {
    return text.split(/(\b\w{1,80}\.py, line \d+)/).filter(Boolean).map((part) => {
      const [, base, line] = part.match(/^(\w+\.py), line (\d+)$/) ?? [];
      const name = base && this.#work.names.find((path) => baseName(path) === base);
      if (!name) return part;
      const link = element("a", { href: "#" }, part);
      link.onclick = (event) => {
        event.preventDefault();
        this.open(name, Number(line));
      };
      return link;
    });
  }

  #draw() {
    const { names } = this.#work;
    if (this.current && !names.includes(this.current)) this.current = names[0];
    const tabs = names.map((name) => this.#tab(name, name));
    if (this.#readOnly.name) tabs.push(this.#tab(baseName(this.#readOnly.name), null));
    const hadFocus = $("file-tabs").contains(document.activeElement);
    $("file-tabs").replaceChildren(...tabs);
    const chosen = chosenTab($("file-tabs"));
    chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (hadFocus) chosen?.focus();

    const { name, content } = this.shown;
    const isText = typeof content === "string";
    $("editor").hidden = !isText;
    $("file-note").textContent = this.#note(name, content);
    if (isText) this.#editor.show(name, content, !this.current);
  }

  /** @type {(label: string, name: string | null) => HTMLElement} */
  #tab(label, name) {
    const tab = element("button", { className: name ? "" : "read-only" }, label);
    tab.setAttribute("role", "tab");
    tab.onclick = () => {
      this.current = name;
      this.#draw();
    };
    selectTab(tab, name === this.current);
    return tab;
  }

  /** @type {(name: string, content: Content) => string} */
  #note(name, content) {
    if (!this.current) return `Read-only: ${name}`;
    if (name === assignment.partnerFile) return "If you worked alone, leave this file empty.";
    if (typeof content === "string") return "";
    return `${name} (${Math.ceil(content.length / 1024)} kB) cannot be shown here. It goes into your zip.`;
  }
}
