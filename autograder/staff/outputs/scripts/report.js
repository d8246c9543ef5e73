// The search above the list of students in report.html. That is one file, so this module can import
// only types. It reaches finder.js through the element that finder.js defines.

/** @import { StudentFinder } from "./finder.js" */
/** @import { Student } from "./types.js" */

const finder = /** @type {StudentFinder} */ (document.getElementById("finder"));
const list = /** @type {HTMLElement} */ (document.getElementById("list"));
const count = /** @type {HTMLElement} */ (document.getElementById("found"));

/** @type {(Student & {item: HTMLDetailsElement})[]} */
const students = [];
for (const item of list.querySelectorAll("details")) {
  if (item.dataset.entry) students.push({ ...JSON.parse(item.dataset.entry), item });
}

function showStudents() {
  const found = finder.find(students);
  if (found.length === 1) found[0].item.open = true;
  list.replaceChildren(...found.map((student) => student.item));
  count.textContent = `${found.length} of ${students.length}`;
}

finder.offerFilters(students);
finder.addEventListener("input", showStudents);

// A link to a student must work even if the search has hidden them.
for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => {
    finder.search.value = "";
    finder.filter.value = link.getAttribute("data-filter") ?? "";
    showStudents();
  });
}
