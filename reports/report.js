"use strict";
// Sorting and filtering. The page is whole without them.
const collator = new Intl.Collator("en", { numeric: true });
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const number = (count) => count.toLocaleString("en");
const quoted = (word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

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

// Whole words, so that u1 does not find u10.
const wordsOf = (text) => ` ${text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? ""} `;
const textOf = (node) => (node.nodeValue ?? [...node.childNodes].map(textOf).join(" "));

// `choices` are lists that filter exactly, by `fits`. `leftOut` tells of the rows that the page lacks.
function addFilter(table, choices = [], fits = () => true, leftOut = () => []) {
  const bar = make("form", { className: "filter", onsubmit: () => false });
  const search = make("input", { type: "search", name: "words", placeholder: "Whole words", ariaLabel: "Filter by whole words" });
  const told = make("output");
  const texts = new Map([...table.tBodies[0].rows].map((row) => [row, wordsOf(textOf(row))]));
  function apply() {
    const view = Object.fromEntries(new FormData(bar));
    const phrases = search.value.split(/\s+/).map(wordsOf).filter((phrase) => phrase.trim());
    for (const [row, text] of texts) row.hidden = !(fits(row.dataset, view) && phrases.every((phrase) => text.includes(phrase)));
    const shown = [...texts.keys()].filter((row) => !row.hidden).length;
    const filters = choices.filter((list) => list.value).map((list) => `${list.name} ${list.selectedOptions[0].text}`);
    if (phrases.length) filters.push(`the words “${search.value}”`);
    const count = filters.length ? `Filtered by ${filters.join(", ")}: ${number(shown)} of ${number(texts.size)} rows. ` : "";
    told.replaceChildren(count, ...leftOut(view));
  }
  bar.addEventListener("input", apply);
  bar.append(...choices, search, told);
  (table.closest(".scroll") ?? table).before(bar);
  apply();
  return (view) => {
    for (const control of [...choices, search]) control.value = view.get(control.name) ?? "";
    apply();
  };
}

function faultFits(fault, view) {
  const statuses = view.status === "open" ? ["new", "known"] : [view.status];
  return (
    ["cause", "user", "account"].every((name) => !view[name] || view[name] === fault[name]) &&
    (!view.check || fault.check.split(" ").includes(view.check)) &&
    (!view.status || statuses.includes(fault.status))
  );
}

function commandFor(table, causes, view) {
  const command = [table.dataset.command];
  const statuses = { "": ["new", "known", "waived", "resolved"], open: [] }[view.status] ?? [view.status];
  const options = [["-u", view.user], ["-A", view.account], causes[view.cause]?.option ?? [], ["--check", view.check]];
  // A command takes real names, not pseudonyms.
  const usable = command[0].includes("--anonymize") ? options.slice(2) : options;
  for (const [option, value] of [...usable, ...statuses.map((status) => ["--status", status])]) {
    if (value) command.push(option, quoted(value));
  }
  return command.join(" ");
}

function addFaultFilter(table) {
  const [groups, causes] = [table.dataset.leftOut, table.dataset.causes].map((text) => JSON.parse(text));
  const leftOut = groups.map(([cause, status, check, user, account, hasOwner, count]) => ({ cause, status, check, user, account, hasOwner, count }));
  const faults = [...[...table.tBodies[0].rows].map((row) => row.dataset), ...leftOut];
  const every = (valuesOf) => [...new Set(faults.flatMap(valuesOf))].filter(Boolean).sort(collator.compare).map((value) => [value, value]);
  const lists = {
    status: ["open", "new", "known", "waived", "resolved"].map((status) => [status, status]),
    cause: Object.entries(causes).map(([place, cause]) => [cause.text, place]),
    check: every((fault) => fault.check.split(" ")),
    user: every((fault) => fault.user),
    account: every((fault) => fault.account),
  };
  const choices = Object.entries(lists).map(([name, options]) => {
    const list = make("select", { name, ariaLabel: `Filter by ${name}` });
    list.append(new Option(`Any ${name}`, ""), ...options.map(([text, value]) => new Option(text, value)));
    return list;
  });
  const total = (some) => some.reduce((sum, group) => sum + group.count, 0);
  return addFilter(table, choices, faultFits, (view) => {
    const surely = total(leftOut.filter((group) => faultFits(group, view)));
    const perhaps = total(leftOut.filter((group) => faultFits(group, group.hasOwner ? view : { ...view, user: "", account: "" })));
    if (!perhaps) return [];
    const count = view.words || surely < perhaps ? `Up to ${number(perhaps)}` : number(surely);
    return [`${count} more left out of this page. To list all, run `, make("code", { textContent: commandFor(table, causes, view) })];
  });
}

for (const table of document.querySelectorAll(".sortable")) {
  for (const heading of table.tHead.rows[0].cells) {
    const textContent = heading.textContent.trim();
    heading.replaceChildren(make("button", { textContent, onclick: () => sortBy(table, heading) }), make("span", { textContent }));
  }
}
for (const table of document.querySelectorAll(".filterable")) addFilter(table);
const faultTable = document.querySelector(".findings");
const showFaults = faultTable && addFaultFilter(faultTable);

function reveal(hash) {
  const [id, notice] = [hash.slice(1), document.getElementById("absent")];
  const target = document.getElementById(id);
  notice.hidden = Boolean(target) || !/^[0-9a-f]{20}$/.test(id);
  if (!notice.hidden) {
    notice.querySelector("span")?.replaceChildren(id);
    notice.focus();
  }
  if (target?.closest("tr[hidden]")) showFaults(new URLSearchParams());
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView();
}

addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link?.dataset.view) showFaults(new URLSearchParams(link.dataset.view));
  if (link) reveal(link.hash);
});
for (const event of ["load", "hashchange"]) addEventListener(event, () => reveal(location.hash));
addEventListener("beforeprint", () => document.querySelectorAll("details.panel").forEach((part) => (part.open = true)));
