// The Results pane: the score, the first failure in full, and then every check as it ends.

import assignment from "./assignment.json";
import { $, announce, button, element } from "./dom.js";

const SIGNS = { passed: "✓", blocked: "–" };
const WORDS = { passed: "Passed", failed: "Failed", error: "Error", timeout: "Too slow", blocked: "Blocked" };

const isFailure = ({ status }) => !(status in SIGNS);
const wordFor = (check) => (check.not_written ? "Not written" : WORDS[check.status]);

export class Results {
  #actions;
  #sections = new Map(); // by question
  #rows = new Map(); // by check
  #first = null;

  /** `actions` has grade(selection), goTo(place) and linked(text). */
  constructor(actions) {
    this.#actions = actions;
  }

  begin({ questions = [], checks = [] }) {
    const isDue = (question, check) => checks.includes(check) || questions.includes(question.name);
    const isWhole = !questions.length && !checks.length;
    const due = assignment.questions.flatMap((q) => q.checks.filter((check) => isWhole || isDue(q, check)));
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

  say(text) {
    $("score").textContent = text;
  }

  add(verdict) {
    const { check, question } = verdict;
    const known = this.#rows.get(check.name);
    if (known?.dataset.status === check.status) return;
    const row = this.#row(verdict);
    row.dataset.status = check.status;
    if (known) known.replaceWith(row);
    else this.#section(question).querySelector("ul").append(row);
    this.#rows.set(check.name, row);
    $("progress").value = this.#rows.size;
    this.say("Grading…");
    if (isFailure(check) && !this.#first) this.#showFirst(verdict);
  }

  finish({ result, score, scores, obstacles, notes }) {
    if (obstacles.length) this.#showFirst(obstacles[0]);
    for (const question of result.questions) {
      const section = this.#section(question.name);
      const passed = question.checks.every(({ status }) => status === "passed");
      section.querySelector(".points").textContent = scores[question.name];
      const failed = question.checks.filter(isFailure).map(({ name }) => this.#rows.get(name));
      section.querySelector("ul").prepend(...failed);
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

  /** End with no score. */
  abandon(heading, story = "") {
    this.say(heading);
    $("progress").hidden = $("practice").hidden = true;
    if (story) $("first-failure").replaceChildren(element("pre", {}, story));
    announce(`${heading} ${story}`);
  }

  #showFirst(verdict) {
    const { check, question } = verdict;
    this.#first = check;
    $("first-failure").replaceChildren(
      element("p", { className: "label" }, `Start here · ${question} · ${wordFor(check)}`),
      element("h3", {}, check.title),
      this.#story(verdict),
    );
  }

  #section(name) {
    if (!this.#sections.has(name)) {
      const { title } = assignment.questions.find((question) => question.name === name);
      const heading = element("summary", {}, element("h3", {}, `${name} · ${title}`), element("span", { className: "points" }));
      const again = button(`Grade only ${name}`, () => this.#actions.grade({ questions: [name] }), "quiet");
      const section = element("details", { className: "question", open: true }, heading, element("ul"), again);
      this.#sections.set(name, section);
      $("questions").append(section);
    }
    return this.#sections.get(name);
  }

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

function grids({ expected, actual }) {
  const table = (caption, rows, others) => {
    const cell = (text, y, x) => element("td", {}, text === others[y]?.[x] ? text : element("mark", {}, text));
    const lines = rows.map((cells, y) => element("tr", {}, ...cells.map((text, x) => cell(text, y, x))));
    return element("table", {}, element("caption", {}, caption), ...lines);
  };
  return element("div", { className: "grids" }, table("Expected", expected, actual), table("Yours", actual, expected));
}
