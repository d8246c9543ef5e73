// The tabs above the editor: the student's files, and one file that can only be read.

import assignment from "./assignment.json";
import { $, element, notify, selectTab, steerTabs } from "./dom.js";
import { Editor } from "./editor.js";
import { whyNotLoaded } from "./hosting.js";

const LIBRARY = new URL("library.json", import.meta.url);
const baseName = (path) => path.split("/").at(-1);

export class Files {
  /** The name of the student's file that is shown, or null while a read-only one is. */
  current;

  #work;
  #reveal;
  #editor;
  #readOnly = null; // {path, text}
  #library = null;

  /** `reveal` brings the editor into view on a narrow screen. */
  constructor(work, reveal) {
    this.#work = work;
    this.#reveal = reveal;
    this.#editor = new Editor($("editor"), {
      type: (name, text) => work.type(name, text),
      undoReplacement: (name, text) => work.replace([[name, text]], "before an undo"),
    });
    this.current = work.names[0];
    work.addEventListener("change", () => this.#draw());
    steerTabs($("file-tabs"));
    this.#draw();
  }

  get shown() {
    if (this.current) return { name: this.current, content: this.#work.content(this.current) };
    return { name: this.#readOnly.path, content: this.#readOnly.text };
  }

  /** Open one of the student's files or one of the library's, at a line if one is given. */
  async open(name, line, lineText) {
    if (this.#work.names.includes(name)) {
      this.current = name;
      this.#draw();
      this.#reveal();
    } else if (assignment.library.includes(name)) {
      try {
        this.#library ??= await (await fetch(LIBRARY)).json();
      } catch {
        return notify("files", `${name} could not be fetched. ${await whyNotLoaded([LIBRARY]) || "Try again."}`);
      }
      this.read(name, this.#library[name]);
    }
    if (line) this.#editor.goTo(line, lineText);
    else this.#editor.focus();
  }

  /** Show a text that cannot be changed. `path` must not be the name of a student's file. */
  read(path, text) {
    this.#readOnly = { path, text };
    this.current = null;
    this.#draw();
    this.#reveal();
  }

  #draw() {
    const { names } = this.#work;
    if (this.current && !names.includes(this.current)) this.current = names[0];
    const tabs = names.map((name) => this.#tab(name, name));
    if (this.#readOnly) tabs.push(this.#tab(baseName(this.#readOnly.path), null));
    const hadFocus = $("file-tabs").contains(document.activeElement);
    $("file-tabs").replaceChildren(...tabs);
    const chosen = $("file-tabs").querySelector("[aria-selected=true]");
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (hadFocus) chosen.focus();

    const { name, content } = this.shown;
    const isText = typeof content === "string";
    $("editor").hidden = !isText;
    $("file-note").textContent = this.#note(name, content);
    if (isText) this.#editor.show(name, content, !this.current);
  }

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

  #note(name, content) {
    if (!this.current) return `Read-only: ${name}`;
    if (name === assignment.partnerFile) return "If you worked alone, leave this file empty.";
    if (typeof content === "string") return "";
    return `${name} (${Math.ceil(content.length / 1024)} kB) cannot be shown here. It goes into your zip.`;
  }
}
