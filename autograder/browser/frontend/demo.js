// The Demo pane: a command, the library's live page, what the command prints, and how it ends.

import { $, announce, ask, button, download, element } from "./dom.js";
import { whyNotLoaded } from "./hosting.js";
import { Printed } from "./printed.js";
import { CAN_SUSPEND, Crashed, Python, Refused, Stopped, explain, fromBase64 } from "./python.js";
import { View } from "./view.js";

const STALL_SECONDS = 5;
const LAST_LINES = 6;
const CANNOT_WAIT = "This browser can show a demo only on a site whose address starts with https,"
  + " and not in a private window. With -q, the command prints its result instead.";

export class Demo {
  #page;
  #view;
  #printed;
  #spare = null; // each run gets a fresh Python, which starts ahead of time
  #run = null;
  #written = new Map(); // files that demos wrote, which later ones can read

  /** `page` has files(), linked(text), and offline: a promise of whether a service worker runs. */
  constructor(page) {
    this.#page = page;
    this.#printed = new Printed($("printed"), page.linked);
    this.#view = new View((event) => this.#run?.python?.send(event), (urls) => this.#loseView(urls));
    $("stop-demo").onclick = () => this.#run?.python?.end();
    $("written").onclick = () => this.#showWritten();
    $("enlarge").onclick = () => ($("enlarge").ariaPressed = $("output").classList.toggle("large"));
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
  }

  async run(command) {
    this.#clear(command);
    const run = this.#run = { seconds: 0, silence: 0, where: "" };
    this.#view.reset();
    this.#setState("Starting Python…", true);
    await this.prepare();
    if (run !== this.#run) return;
    [run.python, this.#spare] = [this.#spare, null];
    const ending = await this.#perform(run, command);
    clearInterval(run.watch);
    run.python.end();
    if (run !== this.#run) return;
    this.#end(ending);
    this.prepare();
  }

  /** Answer a command that needs no Python. */
  reply(command, text, failed) {
    this.#clear(command);
    this.#printed.add(text);
    this.#end({ failed });
  }

  redraw() {
    this.#view.redraw();
  }

  /** Resolves to {failed, story} as demos.py gives it, or to {stopped}. */
  async #perform(run, command) {
    try {
      await run.python.ready;
      this.#setState("Running", true);
      run.watch = setInterval(() => this.#nameStall(run), 1000);
      const files = { ...Object.fromEntries(this.#written), ...this.#page.files() };
      return await run.python.ask("run", files, { command }, (message) => this.#hear(run, message));
    } catch (error) {
      const seen = run.where && ` It was last seen here:\n${run.where}`;
      if (error instanceof Stopped) return { stopped: true, story: run.seconds >= STALL_SECONDS && seen && `You stopped your code.${seen}` };
      const isOwnCrash = error instanceof Crashed && run.watch;
      const story = isOwnCrash ? `Your code ended or crashed Python.${seen}` : await explain(error);
      if (run === this.#run) this.#printed.add(`\n${story}\n`);
      return { failed: true, story };
    }
  }

  #hear(run, message) {
    run.silence = 0;
    if (message.kind === "printed") this.#printed.add(message.text);
    if (message.kind === "file") this.#offer(message.name, fromBase64(message.content));
    if (message.kind === "waiting" || message.hasProgressed) Object.assign(run, { seconds: 0, where: "" });
    if (message.kind === "whereabouts") run.where = message.where || run.where;
    if (message.kind === "frame") this.#show(run, JSON.parse(message.frame));
  }

  #show(run, frame) {
    if (!CAN_SUSPEND && !navigator.serviceWorker?.controller) return run.python.end(new Refused(CANNOT_WAIT));
    if (run.lostView) return run.lostView.then((why) => run.python.end(why));
    const isFirst = !this.#view.isShown;
    this.#view.show(frame);
    if (!isFirst) return;
    this.#setState("", true); // the view tells of that
    const isHere = $("demo").contains(document.activeElement) || document.activeElement === $("demo-tab");
    if (isHere && !run.isRetyped) $("view").focus();
    this.prepare();
  }

  /** A run that needs no view goes on. */
  #loseView(urls) {
    const [run, wasShown] = [this.#run, this.#view.isShown];
    this.#view.hide();
    if (!run) return;
    run.lostView = whyNotLoaded(urls).then((why) => new Refused(`The live view did not load. ${why || "Try again."}`));
    if (wasShown) this.#show(run);
  }

  // Looks are counted, not seconds, so that a device which slept names nothing.
  #nameStall(run) {
    const isStalled = ++run.seconds >= STALL_SECONDS;
    const isSilent = ++run.silence >= STALL_SECONDS; // Python cannot say where it is
    if (!isStalled || !(run.where || isSilent)) return this.#tell("");
    const where = run.where && ` It ${isSilent ? "was last seen" : "is now"} here:\n${run.where}`;
    this.#tell(`Your code has been running for a while.${where}\nIf it is in a loop that never ends, press Stop.`);
  }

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

  #setState(text, isRunning) {
    $("demo-state").textContent = text;
    $("stop-demo").disabled = !isRunning;
    this.#tell("");
  }

  #tell(text) {
    if ($("trouble").textContent !== text) $("trouble").replaceChildren(...this.#page.linked(text).filter(Boolean));
  }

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
