// Sorting and filtering the runs. The address holds both, so the way back from a run's page finds them as they were.

const body = document.querySelector("#runs tbody");
const rows = [...body.rows];
const heads = [...document.querySelectorAll("#runs thead th")];
const groups = [...document.querySelectorAll("#filters button")];
const CHOICES = ["policy", "tag"];
const DEFAULTS = { show: "all", search: "", policy: "", tag: "", sort: "started", order: "descending" };
let view;

const valuesOf = (row, choice) => [...row.querySelectorAll(`[data-${choice}]`)].map((it) => it.textContent);
const isIn = (row, group) => group === "all" || row.classList.contains(group);

function fits(row) {
  const text = row.textContent.toLowerCase();
  const hasWords = view.search.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  return hasWords && CHOICES.every((choice) => !view[choice] || valuesOf(row, choice).includes(view[choice]));
}

function sort() {
  const column = Math.max(0, heads.findIndex((head) => head.dataset.sort === view.sort));
  const keyOf = (row) => row.cells[column].dataset.key ?? row.cells[column].textContent.trim();
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const sorted = rows.toSorted((a, b) => compare(keyOf(a), keyOf(b)));
  body.replaceChildren(...(view.order === "descending" ? sorted.reverse() : sorted));
  heads.forEach((head, at) => head.setAttribute("aria-sort", at === column ? view.order : "none"));
}

function show() {
  const fitting = new Set(rows.filter(fits));
  rows.forEach((row) => (row.hidden = !fitting.has(row) || !isIn(row, view.show)));
  for (const button of groups) {
    button.setAttribute("aria-pressed", button.value === view.show);
    button.querySelector("span").textContent = [...fitting].filter((row) => isIn(row, button.value)).length;
  }
  byId("none").hidden = rows.some((row) => !row.hidden);
  sort();
}

function change(changes) {
  view = { ...view, ...changes };
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(view).filter(([name, it]) => it !== DEFAULTS[name]))}`);
  show();
}

function followAddress() {
  view = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  ["search", ...CHOICES].forEach((id) => (byId(id).value = view[id]));
  show();
}

for (const choice of CHOICES) {
  const values = [...new Set(rows.flatMap((row) => valuesOf(row, choice)))].sort();
  byId(choice).append(...values.map((value) => make("option", { value }, value)));
  byId(choice).hidden = !values.length;
}
["search", ...CHOICES].forEach((id) => (byId(id).oninput = () => change({ [id]: byId(id).value })));
groups.forEach((button) => (button.onclick = () => change({ show: button.value })));
for (const head of heads) {
  head.querySelector("button").onclick = () => {
    const isTurned = view.sort === head.dataset.sort && view.order === "ascending";
    change({ sort: head.dataset.sort, order: isTurned ? "descending" : "ascending" });
  };
}
addEventListener("hashchange", followAddress);
followAddress();
