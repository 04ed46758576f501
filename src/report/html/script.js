// @ts-check
"use strict";

/**
 * What a cell sorts by. A factor such as `x12.0` counts as its percentage.
 * @param {HTMLTableCellElement} cell
 * @returns {number | string}
 */
function sortKey(cell) {
  const text = cell.dataset.rank ?? cell.firstChild?.textContent ?? "";
  if (!cell.dataset.rank && !cell.classList.contains("number")) return text;
  const value = parseFloat(text.replace(/^[[~<x]+/, ""));
  if (Number.isNaN(value)) return -Infinity;
  return /^\[?x/.test(text) ? 100 * (value - 1) : text.startsWith("<") ? value / 2 : value;
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
  const heads = [...table.querySelectorAll("th")];
  const collator = new Intl.Collator("en", { numeric: true });
  heads.forEach((head, column) => head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = table.tBodies[0];
    const keyed = [...body.rows].map((row) => ({ row, key: sortKey(row.cells[column]) }));
    keyed.sort((a, b) => sign * (typeof a.key === "string"
      ? collator.compare(a.key, String(b.key))
      : a.key - Number(b.key) || 0));
    body.replaceChildren();
    keyed.forEach(({ row }) => body.append(row));
  }));
}

function makeFilterable() {
  const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const verdict = /** @type {HTMLSelectElement} */ (document.getElementById("verdict"));
  const count = /** @type {HTMLElement} */ (document.getElementById("count"));
  const table = /** @type {HTMLTableElement} */ (document.getElementById("rows"));
  const rows = [...table.tBodies[0].rows].map((row) => ({
    row,
    text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  }));
  const apply = () => {
    const words = search.value.toLowerCase().split(" ");
    for (const { row, text } of rows) {
      const isWanted = !verdict.value || row.dataset.verdict === verdict.value;
      row.hidden = !(isWanted && words.every((word) => text.includes(word)));
    }
    count.textContent = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows`;
  };
  search.addEventListener("input", apply);
  verdict.addEventListener("change", apply);
  document.getElementById("filters")?.removeAttribute("hidden");
  apply();
}

document.querySelectorAll("table").forEach((table) => table.classList.contains("sortable") && makeSortable(table));
makeFilterable();
