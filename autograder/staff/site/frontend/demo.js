// The Demo pane: a command, the library's live page in a frame, and what the command prints.

import assignment from "./assignment.json";
import { $, announce, ask, button, download, element } from "./dom.js";
import { CAN_SUSPEND, Crashed, Python, Refused, Stopped, explain, fromBase64 } from "./python.js";

const MOST_PRINTED = 100_000; // characters; the last ones are kept
const STALL_SECONDS = 5;
const CANNOT_WAIT = "This browser can show a demo only on a site whose address starts with https,"
  + " and not in a private window. With -q, the command prints its result instead.";

export class Demo {
  #page;
  #spare = null; // each run gets a fresh Python, which starts ahead of time
  #run = null;
  #frame = {};
  #printed = "";
  #written = new Map(); // files that demos wrote, which later ones can read

  /** `page` has files(), linked(text), and offline: a promise of whether a service worker runs. */
  constructor(page) {
    this.#page = page;
    $("stop-demo").onclick = () => this.#run?.python?.end();
    $("written").onclick = () => this.#showWritten();
    $("enlarge").onclick = () => ($("enlarge").ariaPressed = $("output").classList.toggle("large"));
    addEventListener("message", ({ source, data }) => {
      if (!source || source !== $("view").contentWindow) return;
      if (data.listening) this.redraw();
      else if (this.#run?.python) this.#run.python.send(data.event);
    });
  }

  /** Start the Python for the next run. Without a service worker before it, it may not reach one. */
  async prepare() {
    if (!CAN_SUSPEND) await this.#page.offline;
    if (!this.#spare || this.#spare.ending) this.#spare = new Python({ judge: false });
  }

  async run(command) {
    this.#run?.python?.end();
    const run = this.#run = { lastShown: performance.now() };
    this.#clear(command);
    await this.prepare();
    if (run !== this.#run) return;
    [run.python, this.#spare] = [this.#spare, null];
    const watch = setInterval(() => this.#nameStall(run), 1000);
    const ending = await this.#perform(run, command);
    clearInterval(watch);
    run.python.end();
    if (run !== this.#run) return;
    this.#run = null;
    this.#frame = { ...this.#frame, ended: true, runGoesOn: false };
    this.redraw();
    this.#setState(ending, false);
    announce(`${ending}. ${this.#printed.slice(-500)}`);
    this.prepare();
  }

  /** Send the frame again, as after a change of theme. */
  redraw() {
    const message = { frame: this.#frame, theme: document.documentElement.dataset.theme };
    if (!$("view").hidden) $("view").contentWindow.postMessage(message, location.origin);
  }

  async #perform(run, command) {
    try {
      await run.python.ready;
      this.#setState("Running", true);
      run.lastShown = performance.now();
      const files = { ...Object.fromEntries(this.#written), ...this.#page.files() };
      const status = await run.python.ask("run", files, { command }, (message) => this.#hear(run, message));
      return status ? "Ended with an error" : "Ended";
    } catch (error) {
      if (run !== this.#run || error instanceof Stopped) return "Stopped";
      const isOwnCrash = error instanceof Crashed && run.where;
      this.#print(isOwnCrash ? `\nYour code crashed Python. It was last seen here:\n${run.where}\n` : `\n${explain(error)}\n`);
      return "Ended with an error";
    }
  }

  #hear(run, message) {
    if (message.kind === "printed") this.#print(message.text);
    if (message.kind === "file") this.#offer(message.name, fromBase64(message.content));
    if (message.kind === "whereabouts") run.where = message.frames || run.where;
    if (message.kind === "waiting" || message.kind === "printed") Object.assign(run, { lastShown: performance.now(), where: "" });
    if (message.kind === "frame") this.#show(run, JSON.parse(message.frame));
  }

  #show(run, frame) {
    if (!CAN_SUSPEND && !navigator.serviceWorker?.controller) return run.python.end(new Refused(CANNOT_WAIT));
    this.#frame = frame;
    if ($("view").hidden) {
      $("view").hidden = false;
      this.#setState("", true); // the view tells of that
      if ($("demo").contains(document.activeElement) || document.activeElement === $("demo-tab")) $("view").focus();
      this.prepare();
    }
    this.redraw();
  }

  #nameStall(run) {
    const seconds = Math.floor((performance.now() - run.lastShown) / 1000);
    if (seconds < STALL_SECONDS || !run.where) return $("stalled").replaceChildren();
    const text = `Nothing new to show for a while. Your code is running here:\n${run.where}\n`
      + "If this loop never ends, press Stop.";
    if ($("stalled").textContent !== text) $("stalled").replaceChildren(...this.#page.linked(text));
  }

  #clear(command) {
    this.#frame = {};
    this.#printed = "";
    $("command").value = command;
    $("no-demo").hidden = $("view").hidden = true;
    if (assignment.hasView) $("view").contentWindow.location.replace(new URL("view/page.html", import.meta.url));
    $("printed").replaceChildren();
    $("output").hidden = false;
    this.#setState("Starting Python…", true);
  }

  #setState(text, isRunning) {
    $("demo-state").textContent = text;
    $("stop-demo").disabled = !isRunning;
    $("stalled").replaceChildren();
  }

  #print(text) {
    const pre = $("printed");
    const isAtEnd = pre.scrollTop + pre.clientHeight >= pre.scrollHeight - 30;
    this.#printed = (this.#printed + text).slice(-MOST_PRINTED);
    pre.replaceChildren(...this.#page.linked(this.#printed));
    if (isAtEnd) pre.scrollTop = pre.scrollHeight;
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
    ]);
  }
}
