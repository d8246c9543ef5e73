// The list of students, with its search, filter and order.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const PAGE_SIZE = 100; // more are added as the list is scrolled
const NEEDS_ATTENTION = "Status|Needs attention";
const [search, filter, order] = $$("#finder > *");

const list = {
  students: new Map(), // by key, in order of name
  found: [],
  tab: "students",
  chosen: "", // the key of the student who is shown

  /** Take in the students whom the server says have changed. */
  update(state) {
    if (state.isWhole) this.students.clear();
    for (const student of state.students) this.students.set(student.key, student);
    const everyone = [...this.students.values()];
    $("#flagged").textContent = everyone.filter((student) => student.flags).length;
    offerFilters(filter, everyone);
    this.show($("#list").children.length);
  },

  setFilter(tag) {
    search.value = "";
    offerFilters(filter, [...this.students.values()], tag);
  },

  show(atLeast = 0) {
    const find = (tag) => findStudents(this.students.values(), search.value, tag, order.value);
    this.found = find(filter.value);
    $("#list").replaceChildren();
    if (!this.found.length) {
      this.found = search.value.trim() ? find("") : [];
      const text = this.found.length ? "Nobody with this filter. Without it:" : "Nobody.";
      $("#list").append(element("p", "empty", text));
    }
    this.showMore(Math.max(atLeast, PAGE_SIZE));
    $("#for-all").textContent = `Decide for all ${this.found.length}…`;
    $("#for-all").hidden = this.found.length < 2;
  },

  showMore(count = PAGE_SIZE) {
    const shown = $$("#list a").length;
    $("#list").append(...this.found.slice(shown, shown + Math.max(count, 0)).map((each) => this.link(each)));
  },

  choose(key) {
    this.chosen = key;
    this.showMore(this.place() + 1 - $$("#list a").length);
    for (const link of $$("#list a")) link.ariaCurrent = link.dataset.student === key ? "true" : null;
    $("#list [aria-current]")?.scrollIntoView({ block: "nearest" });
  },

  place() {
    return this.found.findIndex((student) => student.key === this.chosen);
  },

  address(student) {
    return student ? `#${this.tab}?${new URLSearchParams({ key: student.key })}` : `#${this.tab}`;
  },

  link(student) {
    const link = element("a", student.flags ? "flagged" : "");
    link.href = this.address(student);
    link.dataset.student = student.key;
    link.ariaCurrent = student.key === this.chosen ? "true" : null;
    const state = student.total === null ? student.status : student.held ? "held" : "";
    link.append(
      element("span", "name", student.name),
      element("span", "number", student.total ?? (student.status === "unmarked" ? `${student.points} + ?` : "")),
      element("span", "faint", student.details),
      element("span", student.held ? "number status" : "number faint", state),
    );
    return link;
  },
};

function element(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

offerOrders(order);
$("#finder").addEventListener("input", () => {
  list.show();
  $("#list").scrollTop = 0;
});
$("#list").addEventListener("scroll", ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) list.showMore();
});
