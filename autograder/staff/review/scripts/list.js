// The list of students, with its search, filter and order.

import { BY_NAME, BY_URGENCY } from "../../outputs/scripts/finder.js";
import { $, $$, element, find } from "./dom.js";

/** @import { State, Student } from "./types.js" */

const PAGE_SIZE = 100; // more are added as the list is scrolled
const NEEDS_ATTENTION = "Status|Needs attention";

export const finder = $("#finder");
const box = $("#list");

class List {
  /** @type {Map<string, Student>} by key, in order of name */
  students = new Map();
  /** @type {Student[]} */
  found = [];
  tab = "students";
  /** The key of the student who is shown. */
  chosen = "";

  /**
   * Take in the students whom the server says have changed.
   * @param {State} state
   */
  update(state) {
    if (state.isWhole) this.students.clear();
    for (const student of state.students) this.students.set(student.key, student);
    const everyone = [...this.students.values()];
    $("#flagged").textContent = `${everyone.filter((student) => student.flags).length}`;
    finder.offerFilters(everyone);
    this.show(box.children.length);
  }

  /**
   * Show the list as a tab first has it, or with this filter.
   * @param {string} tab
   */
  open(tab, tag = tab === "attention" ? NEEDS_ATTENTION : "") {
    this.tab = tab;
    finder.search.value = "";
    finder.offerFilters([...this.students.values()], tag);
    finder.order.value = tab === "attention" ? BY_URGENCY : BY_NAME;
    this.show();
  }

  show(atLeast = 0) {
    this.found = finder.find(this.students.values());
    box.replaceChildren();
    if (!this.found.length) {
      this.found = finder.search.value.trim() ? finder.find(this.students.values(), "") : [];
      const text = this.found.length ? "Nobody with this filter. Without it:" : "Nobody.";
      box.append(element("p", { className: "empty" }, text));
    }
    this.showMore(Math.max(atLeast, PAGE_SIZE));
    $("#for-all").textContent = `Decide for all ${this.found.length}…`;
    $("#for-all").hidden = this.found.length < 2;
  }

  showMore(count = PAGE_SIZE) {
    const shown = $$("a", box).length;
    const next = this.found.slice(shown, shown + Math.max(count, 0));
    box.append(...next.map((student) => this.#link(student)));
  }

  choose(key = "") {
    this.chosen = key;
    this.showMore(this.place() + 1 - $$("a", box).length);
    for (const link of $$("a", box)) link.ariaCurrent = link.dataset.student === key ? "true" : null;
    find("[aria-current]", box)?.scrollIntoView({ block: "nearest" });
  }

  /** Return the chosen student's index among those who are found, or -1. */
  place() {
    return this.found.findIndex((student) => student.key === this.chosen);
  }

  /** @param {Student} [student] */
  address(student) {
    return student ? `#${this.tab}?${new URLSearchParams({ key: student.key })}` : `#${this.tab}`;
  }

  /** @param {Student} student */
  #link(student) {
    const { key, total, status, held } = student;
    const grade = total ?? (status === "unmarked" ? `${student.points} + ?` : "");
    const state = total === null ? status : held ? "held" : "";
    const link = element("a", { className: student.flags ? "flagged" : "", href: this.address(student) },
      element("span", { className: "name" }, student.name),
      element("span", { className: "number" }, `${grade}`),
      element("span", { className: "faint" }, student.details),
      element("span", { className: held ? "number status" : "number faint" }, state));
    link.dataset.student = key;
    link.ariaCurrent = key === this.chosen ? "true" : null;
    return link;
  }
}

export const list = new List();

finder.addEventListener("input", () => {
  list.show();
  box.scrollTop = 0;
});
box.addEventListener("scroll", () => {
  if (box.scrollTop + 2 * box.clientHeight > box.scrollHeight) list.showMore();
});
