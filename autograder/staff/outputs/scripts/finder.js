// <student-finder>: a search, a filter and an order, for report.html and for the review page.
// report.html holds this module's text, so it must import nothing.

/** @import { Student } from "./types.js" */

export const BY_NAME = "By name";
export const BY_URGENCY = "Most urgent first";

const HEADINGS = ["Status", "Flag", "Lost points in", "Mistake", "Section"];

/**
 * Letters that have no form without their stroke, and that people type as plain ones.
 * @type {Record<string, string>}
 */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", æ: "ae", œ: "oe", þ: "th" };

/** @type {Record<string, (a: Student, b: Student) => number>} */
const ORDERS = {
  [BY_NAME]: () => 0, // they come in that order
  "Lowest grade first": (a, b) => (a.points ?? -1) - (b.points ?? -1),
  "Highest grade first": (a, b) => (b.points ?? -1) - (a.points ?? -1),
  "Held grades first": (a, b) => Number(b.held) - Number(a.held) || b.flags - a.flags,
  [BY_URGENCY]: (a, b) => a.urgency - b.urgency || ORDERS["Held grades first"](a, b),
};

/** It holds an <input> and two <select>s. */
export class StudentFinder extends HTMLElement {
  search = this.querySelectorAll("input")[0];
  filter = this.querySelectorAll("select")[0];
  order = this.querySelectorAll("select")[1];

  /** @type {WeakMap<Student, string>} */
  #searchTexts = new WeakMap();

  connectedCallback() {
    this.order.replaceChildren(...Object.keys(ORDERS).map((order) => new Option(order)));
  }

  /**
   * Return the students who fit. Those who have each word whole come first.
   * @template {Student} S
   * @param {Iterable<S>} students
   */
  find(students, tag = this.filter.value) {
    const words = wordsOf(this.search.value);
    const whole = [];
    const partial = [];
    for (const student of students) {
      if (tag && !student.tags.includes(tag)) continue;
      const text = this.#searchTexts.get(student) ?? searchText(student);
      this.#searchTexts.set(student, text);
      if (words.every((word) => text.includes(` ${word} `))) whole.push(student);
      else if (words.every((word) => text.includes(word))) partial.push(student);
    }
    const compare = ORDERS[this.order.value];
    return [...whole.sort(compare), ...partial.sort(compare)];
  }

  /**
   * Offer each filter that some student passes, with their number. The choice is kept.
   * @param {Student[]} students
   */
  offerFilters(students, chosen = this.filter.value) {
    const counts = chosen ? { [chosen]: 0 } : {};
    for (const student of students) {
      for (const tag of student.tags) counts[tag] = (counts[tag] ?? 0) + 1;
    }
    this.filter.replaceChildren(new Option(`Everyone (${students.length})`, ""));
    for (const heading of HEADINGS) {
      const tags = Object.keys(counts).filter((tag) => tag.startsWith(`${heading}|`)).sort();
      if (heading === "Mistake") tags.sort((a, b) => counts[b] - counts[a]);
      const group = Object.assign(document.createElement("optgroup"), { label: heading });
      for (const tag of tags) {
        group.append(new Option(`${tag.slice(heading.length + 1, 100)} (${counts[tag]})`, tag));
      }
      if (tags.length) this.filter.append(group);
    }
    this.filter.value = chosen;
  }
}

/**
 * Split a name into words, ignoring letter case, accents, punctuation and leading zeros.
 * @param {string} text
 */
function wordsOf(text) {
  const plain = text
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toUpperCase()
    .toLowerCase()
    .replace(/[øłđðæœþ]/g, (letter) => PLAIN_LETTERS[letter]);
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/^0+(?=\d+$)/, ""));
}

/**
 * Return a student's words, with each name also run together in every order, as in chengita.
 * @param {Student} student
 */
function searchText(student) {
  const forms = [];
  for (const words of student.names.map(wordsOf)) {
    forms.push(...words);
    for (let cut = 0; cut < words.length; cut++) {
      forms.push([...words.slice(cut), ...words.slice(0, cut)].join(""));
    }
  }
  return ` ${forms.join(" ")} `;
}

customElements.define("student-finder", StudentFinder);
