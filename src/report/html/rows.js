// Sorts and filters the table of comparisons. The page is whole without this script.
//
// Only one page of rows is shown at a time, because layout is what makes a long table slow.

import { button, find } from "../page/dom.js";
import { keptView } from "../page/place.js";
import { matcherOf, termsOf } from "../page/search.js";

/**
 * @typedef {object} View What the reader has chosen.
 * @property {string} search
 * @property {string} verdict
 * @property {boolean} attention
 * @property {number} column The sorted column, or -1 for the report's own order.
 * @property {number} direction 1 for ascending and -1 for descending.
 * @property {number} shown The most rows that are shown.
 */

/** @typedef {(string | number)[]} SortKey */

const table = find(document, "#rows", HTMLTableElement);
const searchBox = find(document, "#search", HTMLInputElement);
const verdictList = find(document, "#verdict", HTMLSelectElement);
const attentionBox = find(document, "#attention", HTMLInputElement);
const moreButton = find(document, "#more", HTMLButtonElement);
const heads = [...table.rows[0].cells];
const pageSize = Number(table.dataset.page);
const collator = new Intl.Collator("en");

/** The rows in the report's own order. */
const entries = [...table.tBodies[0].rows].map((row) => ({
  row,
  terms: termsOf(`${row.dataset.search} ${row.dataset.verdict}`),
}));

/** The same in the chosen order. */
let sorted = entries;

/** @type {View} */
const view = keptView({ search: "", verdict: "", attention: false, column: -1, direction: 1, shown: pageSize });

/** Shows the first rows that match, and returns them. */
function showRows() {
  const isFound = matcherOf(view.search, entries.map(({ terms }) => terms));
  const matches = sorted.filter(
    ({ row, terms }) =>
      (!view.attention || row.hasAttribute("data-attention")) &&
      (view.verdict === "" || row.dataset.verdict === view.verdict) &&
      isFound(terms),
  );
  const shown = new Set(matches.slice(0, view.shown).map(({ row }) => row));
  for (const { row } of entries) row.toggleAttribute("hidden", !shown.has(row));

  const rest = matches.length - shown.size;
  const isFilteredAndCut = rest > 0 && matches.length < entries.length;
  find(document, "#count", HTMLElement).textContent =
    `Showing ${shown.size} of ${entries.length} rows${isFilteredAndCut ? ` (${matches.length} match)` : ""}`;
  moreButton.hidden = rest === 0;
  moreButton.textContent = `Show ${Math.min(rest, view.shown)} more rows`;
  return [...shown];
}

/** The new rows appear where the button stood, and the first of them takes over its focus. */
function showMore() {
  const before = view.shown;
  view.shown *= 2;
  const firstNew = showRows()[before];
  firstNew.tabIndex = -1;
  firstNew.focus();
}

/**
 * A number's cell sorts by its value, and a text by its words and the numbers in it. An empty key goes last.
 * @param {HTMLTableCellElement} cell
 * @returns {SortKey}
 */
function sortKey(cell) {
  if (cell.dataset.value !== undefined) return [Number(cell.dataset.value)];
  const text = cell.firstChild?.textContent ?? "";
  if (text === "" || cell.classList.contains("number")) return [];
  return text.split(/(\d+(?:\.\d+)?)/).map((part, index) => (index % 2 === 1 ? Number(part) : part));
}

/**
 * @param {SortKey} first
 * @param {SortKey} second
 * @returns {number}
 */
function compareKeys(first, second) {
  if (first.length === 0 || second.length === 0) return second.length - first.length;
  for (let index = 0; index < Math.min(first.length, second.length); index += 1) {
    const [a, b] = [first[index], second[index]];
    if (a === b) continue;
    const order = typeof a === "number" ? Math.sign(a - Number(b)) : collator.compare(a, String(b));
    if (order !== 0) return view.direction * order;
  }
  return view.direction * (first.length - second.length);
}

function sortRows() {
  for (const head of heads) head.removeAttribute("aria-sort");
  heads[view.column].setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
  const keyed = entries.map((entry) => ({ entry, key: sortKey(entry.row.cells[view.column]) }));
  keyed.sort((a, b) => compareKeys(a.key, b.key));
  sorted = keyed.map(({ entry }) => entry);
  // Emptying the body first spares the browser a search for each row's old place.
  const body = table.tBodies[0];
  body.replaceChildren();
  for (const { row } of sorted) body.append(row);
}

/** @param {number} column */
function sortBy(column) {
  const worstFirst = heads[column].matches(".overhead, .range") ? -1 : 1;
  view.direction = view.column === column ? -view.direction : worstFirst;
  view.column = column;
  sortRows();
  showRows();
}

function filterRows() {
  view.search = searchBox.value;
  view.verdict = verdictList.value;
  view.attention = attentionBox.checked;
  view.shown = pageSize;
  showRows();
}

function restoreView() {
  searchBox.value = view.search;
  verdictList.value = view.verdict;
  attentionBox.checked = view.attention;
  // The report may have been written anew since, with other verdicts or fewer columns.
  view.verdict = verdictList.value;
  if (view.column >= 0 && view.column < heads.length) sortRows();
  showRows();
}

for (const control of [searchBox, verdictList, attentionBox]) control.addEventListener("input", filterRows);
moreButton.addEventListener("click", showMore);
for (const [column, head] of heads.entries()) {
  if (!head.matches(".plot")) head.replaceChildren(button(head.textContent ?? "", () => sortBy(column)));
}

find(document, "#filters", HTMLElement).hidden = false;
restoreView();
table.classList.add("paged");
