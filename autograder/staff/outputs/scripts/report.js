// The search above the list of students in report.html.

const [search, filter, order] = document.querySelectorAll("#finder input, #finder select");
const list = document.querySelector("#list");
const students = [...list.children].map((item) => ({ ...JSON.parse(item.dataset.entry), item }));

function showStudents() {
  const found = findStudents(students, search.value, filter.value, order.value);
  if (found.length === 1) found[0].item.open = true;
  list.replaceChildren(...found.map((student) => student.item));
  document.querySelector("#found").textContent = `${found.length} of ${students.length}`;
}

offerFilters(filter, students);
offerOrders(order);
document.querySelector("#finder").addEventListener("input", showStudents);

// A link to a student must work even if the search has hidden them.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-filter]");
  if (!link) return;
  search.value = "";
  filter.value = link.dataset.filter;
  showStudents();
});
