"use strict";
// The filters live in the address, as in #cluster=fleet/prod&kind=Machine, and the form and the rows
// are set from it. So Back, a reload and a shared link all show the same.
const form = document.getElementById("filter");
const { search, cluster } = form.elements;
const selects = Array.from(form.querySelectorAll("select"));
const fields = [search, ...selects];
const rows = Array.from(document.getElementById("rows").rows);
const firstView = "severity=problem";

// Like --cluster, choosing a Cluster also gives the findings on CRDs and whole kinds. Copies follow its own.
const managementCluster = "/";
const shared = document.getElementById("shared");
const sharedRows = rows.filter((row) => row.dataset.cluster === managementCluster).map((row) => row.cloneNode(true));
shared.append(...sharedRows);

const textOf = (row) => `${row.textContent} ${row.dataset.aliases}`.toLowerCase();
const texts = new Map([...rows, ...sharedRows].map((row) => [row, textOf(row)]));

// A row's attribute is one value, or several with spaces between them.
const has = (row, select) => ` ${row.dataset[select.name]} `.includes(` ${select.value} `);

// Hides the rows that do not match, and returns how many do.
function filter(rows, chosen, words) {
  for (const row of rows) {
    row.hidden = !chosen.every((select) => has(row, select)) || !words.every((word) => texts.get(row).includes(word));
  }
  return rows.filter((row) => !row.hidden).length;
}

function showRows() {
  const words = search.value.toLowerCase().match(/\S+/g) ?? [];
  const chosen = selects.filter((select) => select.value !== "");
  let shown = filter(rows, chosen, words);

  const sharedShown = filter(sharedRows, chosen.filter((select) => select !== cluster), words);
  shared.hidden = sharedShown === 0 || ["", managementCluster].includes(cluster.value);
  if (!shared.hidden) shown += sharedShown;

  // A printout has no form, so this line names the filters.
  const filters = chosen.map((select) => `${select.getAttribute("aria-label")}: ${select.selectedOptions[0].text}`);
  if (words.length > 0) filters.push(`Search: ${search.value.trim()}`);
  document.getElementById("shown").textContent =
    filters.length > 0 ? `Filtered: ${shown} of ${rows.length} shown. ${filters.join("; ")}.` : `All ${shown} shown.`;
}

function readAddress() {
  const filters = new URLSearchParams(location.hash.slice(1) || firstView);
  for (const field of fields) field.value = filters.get(field.name) ?? "";
  // An address from another audit may name a choice that this one lacks.
  for (const select of selects) select.selectedIndex = Math.max(0, select.selectedIndex);
  showRows();
}

function writeAddress() {
  showRows();
  const filters = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  history.replaceState(null, "", `#${filters.toString() || "all"}`);
}

function scrollToRows() {
  document.getElementById("findings").scrollIntoView();
}

// The page holds each fix's commands once, and a row gets them when they are first opened.
function fillCommands(details) {
  if (details.querySelector("pre")) return;
  details.append(document.getElementById(`commands-${details.dataset.commands}`).content.cloneNode(true));
}

// A printout gives each fix's commands once.
function openCommands() {
  const seen = new Set();
  for (const details of document.querySelectorAll("[data-commands]")) {
    if (details.closest("[hidden]") || seen.has(details.dataset.commands)) continue;
    seen.add(details.dataset.commands);
    fillCommands(details);
    details.open = true;
  }
}

async function copy(button) {
  const commands = button.previousElementSibling;
  getSelection().selectAllChildren(commands);
  try {
    await navigator.clipboard.writeText(commands.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    button.textContent = "Selected";
  }
}

form.addEventListener("input", writeAddress);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  for (const field of fields) field.value = "";
  writeAddress();
});
document.addEventListener("click", (event) => {
  if (event.target.matches(".commands button")) copy(event.target);
  if (event.target.matches("[data-commands] summary")) fillCommands(event.target.parentElement);
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  location.hash = link.hash;
  readAddress();
  scrollToRows();
});
addEventListener("beforeprint", openCommands);
addEventListener("hashchange", readAddress);
addEventListener("pageshow", readAddress);
readAddress();
if (location.hash) scrollToRows();
