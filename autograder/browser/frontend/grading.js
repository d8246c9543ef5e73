// What happens from a press of Grade to the score.

import { $, withdraw } from "./dom.js";
import { filesOf } from "./file-actions.js";
import { lookForNewVersion } from "./offline.js";
import { showPane } from "./panes.js";
import { Stopped, explain } from "./python.js";
import { Results } from "./results.js";

/** @import { Files } from "./files.js" */
/** @import { Judge } from "./judge.js" */
/** @import { Contents, Selection } from "./messages.js" */
/** @import { Work } from "./work.js" */

export class Grading {
  #work;
  #judge;
  #results;
  /** @type {Contents | null} the files as they were when the last grade began */
  #graded = null;
  #isRunning = false;

  /**
   * @param {Work} work
   * @param {Files} files
   * @param {Judge} judge
   */
  constructor(work, files, judge) {
    this.#work = work;
    this.#judge = judge;
    this.#results = new Results({
      grade: (selection) => this.grade(selection),
      linked: (text) => files.linked(text),
      goTo: ({ file, line, text }) => files.open(file, line, text),
    });
    work.on("saving", () => this.#markStale());
    work.on("change", () => this.#markStale());
    $("grade").onclick = () => this.grade();
    $("stop-grading").onclick = () => judge.stop();
  }

  /** @param {Selection} selection */
  async grade(selection = {}) {
    const results = this.#results;
    if (this.#isRunning) this.#judge.stop();
    const files = this.#graded = filesOf(this.#work);
    this.#work.keep("when you graded it");
    lookForNewVersion();
    if ($("results").contains(document.activeElement)) $("results").focus(); // that button is about to go
    showPane("results");
    withdraw("files");
    results.begin(selection);
    this.#setRunning(true);
    if (this.#judge.state !== "ready") results.say("Waiting for Python. The first visit takes longest.");
    try {
      results.finish(await this.#judge.grade(files, selection, (verdict) => results.add(verdict)));
    } catch (error) {
      const story = await explain(error);
      if (files !== this.#graded) return; // a later grade has taken over
      if (error instanceof Stopped) results.abandon("Stopped before the end.");
      else results.abandon("There is no score.", story);
    }
    this.#setRunning(false);
  }

  /** @param {boolean} isRunning */
  #setRunning(isRunning) {
    this.#isRunning = isRunning;
    $("stop-grading").hidden = !isRunning;
  }

  #markStale() {
    const [graded, work] = [this.#graded, this.#work];
    if (!graded) return;
    const names = [...Object.keys(graded), ...work.names].filter((name) => name.endsWith(".py"));
    $("stale").hidden = names.every((name) => graded[name] === work.content(name));
  }
}
