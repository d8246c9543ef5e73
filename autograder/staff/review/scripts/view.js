// The view beside the list. The server makes its HTML, and its forms say what they decide.

import { $, $$, FIELDS, element, find, targetOf } from "./dom.js";
import * as drafts from "./drafts.js";
import { offerDownload, showClickedFile, showFirstFailure } from "./files.js";
import { reveal } from "./forms.js";
import { noteParts, patch } from "./patch.js";
import { fetchView } from "./server.js";

/** @import { Query } from "./types.js" */

const TYPING_MILLISECONDS = 1000; // after a longer gap, the typing has stopped

const main = $("main");
let typedAt = -Infinity;

class View {
  name = "";
  /** @type {Query} */
  query = {};
  /** Of the class as it is shown. A decision replaces nothing that came later. */
  version = 0;

  /**
   * @param {string} name
   * @param {Query} query
   */
  async open(name, query) {
    const { version, content } = await load(name, query);
    // If the field went away now, the rest of the sentence would be taken for shortcuts.
    while (this.isBeingTypedIn && performance.now() - typedAt < TYPING_MILLISECONDS) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    const listScroll = find(".groups")?.scrollTop ?? 0;
    Object.assign(this, { name, query, version });
    main.replaceChildren(...content.children);
    main.dataset.view = name;
    find(".groups")?.scrollTo(0, listScroll);
    scrollTo(0, 0); // on a phone, the whole page scrolls
    $$("form", main).forEach(drafts.restore);
    showFirstFailure();
  }

  /**
   * Show what has changed.
   * @param {HTMLFormElement} [kept] a form that is still in use, and stays as it is
   */
  async reload(kept) {
    const { version, content } = await load(this.name, this.query);
    this.version = version;
    patch(main, content, kept);
    for (const form of $$("form", main)) if (form !== kept) drafts.restore(form);
    showFirstFailure();
  }

  /** Whether a decision is being written. It must not replace one that arrives meanwhile. */
  get isEdited() {
    return Boolean(find("main form.edited, dialog[open]"));
  }

  get isBeingTypedIn() {
    return Boolean(document.activeElement?.matches(`main form.edited :is(${FIELDS})`));
  }
}

export const view = new View();

/**
 * @param {string} name
 * @param {Query} query
 */
async function load(name, query) {
  const { version, html } = await fetchView(name, query);
  const { content } = element("template", { innerHTML: html });
  if (navigator.pdfViewerEnabled === false) $$("iframe", content).forEach(offerDownload);
  noteParts(content);
  drafts.identify($$("form", content), [name, name === "student" ? query.key : ""]);
  return { version, content };
}

main.addEventListener("click", showClickedFile);

document.addEventListener("input", (event) => {
  const field = targetOf(event);
  const form = field.closest("form");
  if (!form) return;
  typedAt = performance.now();
  drafts.keep(form);
  reveal(field);
});
