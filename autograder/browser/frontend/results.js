// The Results pane: the score, the first failure in full, and then every check as it ends.

import assignment from "./assignment.json";
import { $, announce, button, element } from "./dom.js";

/** @import { Check, Grade, Grids, Place, Selection, Verdict } from "./messages.js" */
/** @import { Linker } from "./types.js" */

/** @type {Partial<Record<Check["status"], string>>} */
const SIGNS = { passed: "✓", blocked: "–" };
const WORDS = { passed: "Passed", failed: "Failed", error: "Error", timeout: "Too slow", blocked: "Blocked" };
const TITLES = Object.fromEntries(assignment.questions.map(({ name, title }) => [name, title]));

/** @param {Check} check */
const isFailure = ({ status }) => !(status in SIGNS);
/** @param {Check} check */
const wordFor = (check) => (check.not_written ? "Not written" : WORDS[check.status]);

export class Results {
  #actions;
  /** @type {Map<string, {section: HTMLDetailsElement, points: HTMLElement, list: HTMLElement}>} by question */
  #sections = new Map();
  /** @type {Map<string, HTMLElement>} by check */
  #rows = new Map();
  /** @type {Check | null} */
  #first = null;

  /** @param {{grade(selection: Selection): void, goTo(place: Place): void, linked: Linker}} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  /** @param {Selection} selection */
  begin({ questions = [], checks = [] }) {
    const isWhole = !questions.length && !checks.length;
    const due = assignment.questions.flatMap((question) =>
      question.checks.filter((check) => isWhole || checks.includes(check) || questions.includes(question.name)));
    this.#sections.clear();
    this.#rows.clear();
    this.#first = null;
    for (const id of ["first-failure", "questions", "result-notes"]) $(id).replaceChildren();
    Object.assign($("progress"), { max: due.length || 1, value: 0, hidden: false });
    $("no-results").hidden = $("stale").hidden = true;
    $("summary").hidden = $("practice").hidden = false;
    $("summary").className = "";
    $("badge").textContent = "";
    this.say("Grading…");
    announce("Grading");
  }

  /** @param {string} text */
  say(text) {
    $("score").textContent = text;
  }

  /** @param {Verdict} verdict */
  add(verdict) {
    const { check, question } = verdict;
    const known = this.#rows.get(check.name);
    if (known?.dataset.status === check.status) return;
    const row = this.#row(verdict);
    row.dataset.status = check.status;
    if (known) known.replaceWith(row);
    else this.#section(question).list.append(row);
    this.#rows.set(check.name, row);
    $("progress").value = this.#rows.size;
    this.say("Grading…");
    if (isFailure(check) && !this.#first) this.#showFirst(verdict);
  }

  /** @param {Grade} grade */
  finish({ result, score, scores, obstacles, notes }) {
    if (obstacles.length) this.#showFirst(obstacles[0]);
    for (const question of result.questions) {
      const { section, points, list } = this.#section(question.name);
      const passed = question.checks.every(({ status }) => status === "passed");
      points.textContent = scores[question.name];
      const failed = question.checks.filter(isFailure).flatMap(({ name }) => this.#rows.get(name) ?? []);
      list.prepend(...failed);
      section.classList.toggle("passed", passed);
      section.open = !passed || result.questions.length === 1;
    }
    const verdict = this.#first ? "" : `Every ${result.partial ? "chosen" : "public"} check passes.`;
    $("score").replaceChildren(element("strong", {}, score), " ", verdict);
    $("summary").className = this.#first ? "" : "passed";
    $("badge").textContent = result.partial ? "" : score;
    $("progress").hidden = true;
    $("result-notes").textContent = notes.join(" ");
    const first = this.#first && `First failure: ${this.#first.title} ${this.#first.message}`;
    announce(`${score.replace("/", " of ")} points. ${first ?? verdict}`);
  }

  /**
   * End with no score.
   * @param {string} heading
   */
  abandon(heading, story = "") {
    this.say(heading);
    $("progress").hidden = $("practice").hidden = true;
    if (story) $("first-failure").replaceChildren(element("pre", {}, story));
    announce(`${heading} ${story}`);
  }

  /** @param {Verdict} verdict */
  #showFirst(verdict) {
    const { check, question } = verdict;
    this.#first = check;
    $("first-failure").replaceChildren(
      element("p", { className: "label" }, `Start here · ${question} · ${wordFor(check)}`),
      element("h3", {}, check.title),
      this.#story(verdict),
    );
  }

  /** @param {string} name */
  #section(name) {
    const known = this.#sections.get(name);
    if (known) return known;
    const [points, list] = [element("span", { className: "points" }), element("ul")];
    const heading = element("summary", {}, element("h3", {}, `${name} · ${TITLES[name]}`), points);
    const again = button(`Grade only ${name}`, () => this.#actions.grade({ questions: [name] }), "quiet");
    const section = element("details", { className: "question", open: true }, heading, list, again);
    this.#sections.set(name, { section, points, list });
    $("questions").append(section);
    return { section, points, list };
  }

  /** @param {Verdict} verdict */
  #row(verdict) {
    const { check, score } = verdict;
    const parts = [
      element("span", { className: "sign", ariaHidden: "true" }, SIGNS[check.status] ?? "✗"),
      element("span", { className: "word" }, `${wordFor(check)} `),
      element("span", { className: "title" }, check.title),
      element("span", { className: "points" }, score && ` ${score}`),
    ];
    if (check.status === "passed") return element("li", {}, element("div", { className: "check" }, ...parts));
    const summary = element("summary", { className: "check" }, ...parts);
    return element("li", {}, element("details", {}, summary, this.#story(verdict)));
  }

  /** @param {Verdict} verdict */
  #story({ check, places }) {
    const { grade, goTo, linked } = this.#actions;
    const rerun = button("Run this check again", () => grade({ checks: [check.rule] }));
    // Without a line of its own, a wrong answer leads to the functions that its check ran.
    const ways = places.map((place, index) => button(
      `Go to ${place.function || place.file}, line ${place.line}`, () => goTo(place), index ? "" : "primary"));
    return element("div", { className: "story" },
      element("pre", {}, ...linked(check.message)),
      check.grids && grids(check.grids),
      check.output && element("p", { className: "label" }, "Your code printed"),
      check.output && element("pre", {}, check.output),
      element("div", { className: "row" },
        ...ways,
        isFailure(check) && rerun,
        element("code", {}, check.name)));
  }
}

/** @param {Grids} both */
function grids({ expected, actual }) {
  return element("div", { className: "grids" }, grid("Expected", expected, actual), grid("Yours", actual, expected));
}

/**
 * Return a table in which the cells that differ from the other grid's are marked.
 * @type {(caption: string, rows: string[][], other: string[][]) => HTMLElement}
 */
function grid(caption, rows, other) {
  const table = element("table", {}, element("caption", {}, caption));
  for (const [y, texts] of rows.entries()) {
    const cells = texts.map((text, x) => element("td", {}, text === other[y]?.[x] ? text : element("mark", {}, text)));
    table.append(element("tr", {}, ...cells));
  }
  return table;
}
