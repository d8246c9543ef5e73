// Searching, filtering and sorting students, for report.html and for the review page.
"use strict";

const HEADINGS = ["Status", "Flag", "Lost points in", "Mistake", "Section"];
// Letters that have no form without their stroke, and that people type as plain ones.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", æ: "ae", œ: "oe", þ: "th" };

const BY_URGENCY = "Most urgent first";
const ORDERS = {
  "By name": () => 0, // they come in that order
  "Lowest grade first": (a, b) => (a.points ?? -1) - (b.points ?? -1),
  "Highest grade first": (a, b) => (b.points ?? -1) - (a.points ?? -1),
  "Held grades first": (a, b) => b.held - a.held || b.flags - a.flags,
  [BY_URGENCY]: (a, b) =>
    (a.urgency ?? Infinity) - (b.urgency ?? Infinity) || ORDERS["Held grades first"](a, b),
};

/** Split a name into words, ignoring letter case, accents, punctuation and leading zeros. */
function wordsOf(text) {
  const plain = text
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toUpperCase()
    .toLowerCase()
    .replace(/[øłđðæœþ]/g, (letter) => PLAIN_LETTERS[letter]);
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/^0+(?=\d+$)/, ""));
}

/** Return a student's words, with each name also run together in every order, as in chengita. */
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

/** Return the students who fit. Those who have each word whole come first. */
function findStudents(students, query, tag, order) {
  const words = wordsOf(query);
  const whole = [];
  const partial = [];
  for (const student of students) {
    if (tag && !student.tags.includes(tag)) continue;
    const text = (student.searchText ??= searchText(student));
    if (words.every((word) => text.includes(` ${word} `))) whole.push(student);
    else if (words.every((word) => text.includes(word))) partial.push(student);
  }
  return [...whole.sort(ORDERS[order]), ...partial.sort(ORDERS[order])];
}

/** Offer each filter that some student passes, with their number. The choice is kept. */
function offerFilters(select, students, chosen = select.value) {
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  for (const student of students) {
    for (const tag of student.tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  }
  select.replaceChildren(new Option(`Everyone (${students.length})`, ""));
  for (const heading of HEADINGS) {
    const tags = [...counts.keys()].filter((tag) => tag.startsWith(`${heading}|`)).sort();
    if (heading === "Mistake") tags.sort((a, b) => counts.get(b) - counts.get(a));
    const group = Object.assign(document.createElement("optgroup"), { label: heading });
    for (const tag of tags) {
      group.append(new Option(`${tag.slice(heading.length + 1, 100)} (${counts.get(tag)})`, tag));
    }
    if (tags.length) select.append(group);
  }
  select.value = chosen;
}

function offerOrders(select) {
  for (const order of Object.keys(ORDERS)) select.append(new Option(order));
}
