"use strict";
const form = document.getElementById("filter");
const fields = form.elements;
const rows = Array.from(document.getElementById("rows").rows);
const choices = ["rule", "tree", "kind"];

function filter() {
  const search = fields.search.value.toLowerCase();
  const severities = fields.severity.value;
  let shown = 0;
  for (const row of rows) {
    row.hidden = !(
      (severities === "" || severities.includes(row.dataset.severity)) &&
      choices.every((name) => ["", row.dataset[name]].includes(fields[name].value)) &&
      row.textContent.toLowerCase().includes(search)
    );
    if (!row.hidden) shown++;
  }
  fields.shown.value = `${shown} of ${rows.length} shown`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The event comes before the fields are reset.
form.addEventListener("reset", () => setTimeout(filter));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href='#findings']");
  if (!link) return;
  fields.search.value = fields.severity.value = "";
  for (const name of choices) fields[name].value = link.dataset[name] ?? "";
  filter();
});
filter();
