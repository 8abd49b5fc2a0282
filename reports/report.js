"use strict";
// Sorting and filtering. The page is whole without them.
const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  const text = cell.dataset.key ?? cell.textContent.trim();
  return cell.matches(".number") ? Number(text.replaceAll(",", "")) : text;
}

function sortBy(table, heading) {
  const order = heading.ariaSort ? heading.ariaSort === "descending" : !heading.matches(".number");
  const keyed = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
  keyed.sort(([a], [b]) => (order ? 1 : -1) * (typeof a === "number" ? a - b : collator.compare(a, b)));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = order ? "ascending" : "descending";
}

function addFilter(table) {
  const bar = Object.assign(document.createElement("div"), { className: "filter" });
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const count = document.createElement("output");
  const texts = new Map([...table.tBodies[0].rows].map((row) => [row, [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase()]));
  const matches = (row, word) => (/^cause:\d+$/.test(word) ? word === `cause:${row.dataset.cause}` : texts.get(row).includes(word));
  const filter = (text) => {
    box.value = text;
    const words = text.toLowerCase().split(/\s+/);
    const rows = [...texts.keys()];
    for (const row of rows) row.hidden = !words.every((word) => matches(row, word));
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  box.addEventListener("input", () => filter(box.value));
  bar.append(box, count);
  (table.closest(".scroll") ?? table).before(bar);
  filter("");
  return filter;
}

for (const table of document.querySelectorAll(".sortable")) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = Object.assign(document.createElement("button"), { textContent: heading.textContent.trim() });
    button.addEventListener("click", () => sortBy(table, heading));
    heading.replaceChildren(button);
  }
}

for (const table of document.querySelectorAll(".filterable")) {
  const filter = addFilter(table);
  if (!table.matches(".findings")) continue;
  for (const link of document.querySelectorAll("#causes a")) {
    link.addEventListener("click", () => filter(link.dataset.cause ? `cause:${link.dataset.cause}` : ""));
  }
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));
