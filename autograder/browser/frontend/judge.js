// The Python that grades, packs and reads files. It is replaced whenever it has to be ended.

import { Crashed, Python, Stopped } from "./python.js";

/** @import { Alive, Contents, Grade, Loss, Selection, Verdict } from "./messages.js" */

const LOOK_MS = 250;

/** A check's code has run for too long, in a way that Python itself cannot interrupt. */
class Silent extends Error {}

/** @typedef {"loading" | "ready" | "failed"} State */

export class Judge {
  /** @type {State} */
  state = "loading";

  /** @type {Python | null} */
  #python = null;
  #onState;
  #grades = 0; // that have begun and not ended

  /** @param {(state: State) => void} onState */
  constructor(onState) {
    this.#onState = onState;
  }

  get python() {
    if (!this.#python || this.#python.ending) {
      this.#python = new Python({ judge: true });
      this.#setState("loading");
      this.#python.ready.then(
        () => this.#setState("ready"),
        (error) => error instanceof Stopped || this.#setState("failed"),
      );
    }
    return this.#python;
  }

  /** End whatever runs, and start loading a fresh Python. */
  stop() {
    this.#python?.end();
    return this.python;
  }

  /**
   * Have a short task done. During a grade, which may take long or be stopped, another Python does it.
   * @template {"pack" | "read"} T
   * @param {T} task
   * @param {Contents} files
   */
  async ask(task, files) {
    if (!this.#grades) return this.python.ask(task, files);
    const python = new Python({ judge: false });
    return python.ask(task, files).finally(() => python.end());
  }

  /** @type {(files: Contents, selection: Selection, onVerdict: (verdict: Verdict) => void) => Promise<Grade>} */
  grade(files, selection, onVerdict) {
    this.#grades++;
    return this.#grade(files, selection, onVerdict).finally(() => this.#grades--);
  }

  /** @param {State} state */
  #setState(state) {
    this.state = state;
    this.#onState(state);
  }

  /**
   * A check that takes Python down is noted as lost, and the grade starts again.
   * @type {Judge["grade"]}
   */
  async #grade(files, { questions = [], checks = [] }, onVerdict) {
    /** @type {Record<number, Loss>} */
    const losses = {};
    for (;;) {
      const python = this.python;
      /** @type {Partial<Alive>} what limits.py last said of the check that runs */
      let running = {};
      let silence = 0;
      // Looks are counted, not seconds, so that a device which slept ends nothing.
      const watch = setInterval(() => {
        silence += LOOK_MS / 1000;
        if (running.patience && silence > running.patience) python.end(new Silent());
      }, LOOK_MS);
      try {
        return await python.ask("grade", files, { questions, checks, losses }, (message) => {
          if (message.kind === "verdict") onVerdict(message.verdict);
          if (message.kind === "alive") [running, silence] = [message, 0];
        });
      } catch (error) {
        const isLoss = error instanceof Silent || error instanceof Crashed;
        if (!isLoss || !running.worker || running.worker in losses) throw error;
        losses[running.worker] = { crashed: error instanceof Crashed, frames: running.frames };
      } finally {
        clearInterval(watch);
      }
    }
  }
}
