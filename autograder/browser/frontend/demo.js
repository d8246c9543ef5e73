// The Demo pane: a command, the library's live page, what the command prints, and how it ends.

import { $, announce, ask, button, download, element, toggle } from "./dom.js";
import { whyNotLoaded } from "./hosting.js";
import { Printed } from "./printed.js";
import { CAN_SUSPEND, Crashed, Python, Refused, Stopped, explain, fromBase64 } from "./python.js";
import { View } from "./view.js";

/** @import { Content, Contents, Report } from "./messages.js" */
/** @import { Frame, Linker } from "./types.js" */

const STALL_SECONDS = 5;
const LAST_LINES = 6;
const CANNOT_WAIT = "This browser can show a demo only on a site whose address starts with https,"
  + " and not in a private window. With -q, the command prints its result instead.";

/**
 * @typedef {object} Run
 * @property {number} seconds since it last showed progress
 * @property {number} silence seconds since it last said anything
 * @property {string} where the student's lines at which it was last seen
 * @property {Python} [python]
 * @property {number} [watch] the timer that looks for a stall
 * @property {boolean} [isRetyped] whether the student has edited the command since
 * @property {Promise<Refused>} [lostView] why its view did not load
 */

/** @typedef {{failed?: boolean, stopped?: boolean, story?: string}} Ending */

export class Demo {
  #page;
  #view;
  #printed;
  /** @type {Python | null} each run gets a fresh one, which starts ahead of time */
  #spare = null;
  /** @type {Run | null} */
  #run = null;
  /** @type {Map<string, Content>} files that demos wrote, which later ones can read */
  #written = new Map();

  /**
   * @param {object} page
   * @param {() => Contents} page.files
   * @param {Linker} page.linked
   * @param {Promise<boolean>} page.offline whether a service worker runs
   */
  constructor(page) {
    this.#page = page;
    this.#printed = new Printed($("printed"), page.linked);
    this.#view = new View((event) => this.#run?.python?.send(event), (urls) => this.#loseView(urls));
    $("stop-demo").onclick = () => this.#run?.python?.end();
    $("written").onclick = () => this.#showWritten();
    $("enlarge").onclick = () => toggle($("enlarge"), $("output"), "large");
    // After a click, the keys belong to the demo again rather than to what was clicked.
    for (const id of ["demo-tab", "widen", "enlarge", "picture"]) {
      $(id).addEventListener("click", ({ detail: clicks }) => clicks && this.#run && $("view").focus());
    }
    $("command").addEventListener("input", () => this.#run && (this.#run.isRetyped = true));
  }

  /** Start the Python for the next run. Without a service worker before it, it may not reach one. */
  async prepare() {
    if (!CAN_SUSPEND) await this.#page.offline;
    if (!this.#spare || this.#spare.ending) this.#spare = new Python({ judge: false });
    return this.#spare;
  }

  /** @param {string} command */
  async run(command) {
    this.#clear(command);
    /** @type {Run} */
    const run = { seconds: 0, silence: 0, where: "" };
    this.#run = run;
    this.#view.reset();
    this.#setState("Starting Python…", true);
    const python = await this.prepare();
    if (run !== this.#run) return;
    [run.python, this.#spare] = [python, null];
    const ending = await this.#perform(run, python, command);
    clearInterval(run.watch);
    python.end();
    if (run !== this.#run) return;
    this.#end(ending);
    this.prepare();
  }

  /**
   * Answer a command that needs no Python.
   * @type {(command: string, text: string, failed: boolean) => void}
   */
  reply(command, text, failed) {
    this.#clear(command);
    this.#printed.add(text);
    this.#end({ failed });
  }

  redraw() {
    this.#view.redraw();
  }

  /** @type {(run: Run, python: Python, command: string) => Promise<Ending>} */
  async #perform(run, python, command) {
    try {
      await python.ready;
      this.#setState("Running", true);
      run.watch = setInterval(() => this.#nameStall(run), 1000);
      const files = { ...Object.fromEntries(this.#written), ...this.#page.files() };
      return await python.ask("run", files, { command }, (message) => this.#hear(run, message));
    } catch (error) {
      const seen = run.where && ` It was last seen here:\n${run.where}`;
      const wasStalled = run.seconds >= STALL_SECONDS && seen;
      if (error instanceof Stopped) return { stopped: true, story: wasStalled ? `You stopped your code.${seen}` : "" };
      const isOwnCrash = error instanceof Crashed && run.watch;
      const story = isOwnCrash ? `Your code ended or crashed Python.${seen}` : await explain(error);
      if (run === this.#run) this.#printed.add(`\n${story}\n`);
      return { failed: true, story };
    }
  }

  /** @type {(run: Run, message: Report) => void} */
  #hear(run, message) {
    run.silence = 0;
    if (message.kind === "printed") this.#printed.add(message.text);
    if (message.kind === "file") this.#offer(message.name, fromBase64(message.content));
    const hasProgressed = message.kind === "waiting" || (message.kind === "whereabouts" && message.hasProgressed);
    if (hasProgressed) Object.assign(run, { seconds: 0, where: "" });
    if (message.kind === "whereabouts") run.where = message.where || run.where;
    if (message.kind === "frame") this.#show(run, JSON.parse(message.frame));
  }

  /** @type {(run: Run, frame: Frame) => void} */
  #show(run, frame) {
    if (!CAN_SUSPEND && !navigator.serviceWorker?.controller) return run.python?.end(new Refused(CANNOT_WAIT));
    if (run.lostView) return this.#endWithoutView(run);
    const isFirst = !this.#view.isShown;
    this.#view.show(frame);
    if (!isFirst) return;
    this.#setState("", true); // the view tells of that
    const isHere = $("demo").contains(document.activeElement) || document.activeElement === $("demo-tab");
    if (isHere && !run.isRetyped) $("view").focus();
    this.prepare();
  }

  /**
   * A run that needs no view goes on.
   * @param {URL[]} urls
   */
  #loseView(urls) {
    const [run, wasShown] = [this.#run, this.#view.isShown];
    this.#view.hide();
    if (!run) return;
    run.lostView = whyNotLoaded(urls).then((why) => new Refused(`The live view did not load. ${why || "Try again."}`));
    if (wasShown) this.#endWithoutView(run);
  }

  /** @param {Run} run */
  #endWithoutView(run) {
    run.lostView?.then((why) => run.python?.end(why));
  }

  /**
   * Looks are counted, not seconds, so that a device which slept names nothing.
   * @param {Run} run
   */
  #nameStall(run) {
    const isStalled = ++run.seconds >= STALL_SECONDS;
    const isSilent = ++run.silence >= STALL_SECONDS; // Python cannot say where it is
    if (!isStalled || !(run.where || isSilent)) return this.#tell("");
    const where = run.where && ` It ${isSilent ? "was last seen" : "is now"} here:\n${run.where}`;
    this.#tell(`Your code has been running for a while.${where}\nIf it is in a loop that never ends, press Stop.`);
  }

  /** @param {string} command */
  #clear(command) {
    this.#run?.python?.end();
    this.#run = null;
    $("command").value = command;
    if ($("no-demo").contains(document.activeElement)) $("demo-tab").focus();
    $("no-demo").hidden = true;
    $("output").hidden = false;
    this.#view.hide();
    this.#printed.clear();
  }

  /** @param {Ending} ending */
  #end({ failed, stopped, story }) {
    const state = stopped ? "Stopped" : failed ? "Ended with an error" : "Ended";
    this.#run = null;
    this.#view.end();
    this.#printed.draw();
    if (document.activeElement === $("stop-demo")) $("command").focus();
    this.#setState(state, false);
    const lastLines = this.#printed.text.trimEnd().split("\n").slice(-LAST_LINES).join("\n");
    // Below a view, the output is too small to be noticed.
    if (failed && this.#view.isShown && !this.#view.showsError) this.#tell(story || lastLines);
    if (stopped && story) this.#tell(story);
    announce(`${state}. ${lastLines.slice(-500)}`);
  }

  /** @type {(text: string, isRunning: boolean) => void} */
  #setState(text, isRunning) {
    $("demo-state").textContent = text;
    $("stop-demo").disabled = !isRunning;
    this.#tell("");
  }

  /** @param {string} text */
  #tell(text) {
    if ($("trouble").textContent !== text) $("trouble").replaceChildren(...this.#page.linked(text));
  }

  /** @type {(name: string, content: Content) => void} */
  #offer(name, content) {
    this.#written.set(name, content);
    $("written").textContent = `Written files (${this.#written.size})`;
    $("written").hidden = false;
  }

  #showWritten() {
    const offers = [...this.#written].map(([name, content]) => button(name, () => download(name, content)));
    ask("Written files", () => [
      element("p", {}, "Your demos wrote these. Click one to download it. They are gone when you leave this page."),
      element("div", { className: "choices" }, ...offers),
      !$("picture").hidden && element("p", {}, "To download a figure, show it in the view and press Save picture."),
    ]);
  }
}
