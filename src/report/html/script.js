// Sorts and filters the table of comparisons. The page is whole without this script.
//
// What the reader has chosen is kept in the browser's history entry, so it survives a reload and a visit
// to another page. Only one page of rows is shown at a time, because layout is what makes a long table slow.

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

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no #${id}.`);
  return found;
}

const table = element("rows", HTMLTableElement);
const searchBox = element("search", HTMLInputElement);
const verdictList = element("verdict", HTMLSelectElement);
const attentionBox = element("attention", HTMLInputElement);
const moreButton = element("more", HTMLButtonElement);
const heads = [...table.rows[0].cells];
const pageSize = Number(table.dataset.page);
const collator = new Intl.Collator("en");

/** The rows in the report's own order, each with its search terms between spaces. */
const entries = [...table.tBodies[0].rows].map((row) => ({
  row,
  terms: ` ${row.dataset.search} ${row.dataset.verdict} `.toLowerCase(),
}));

/** The same in the chosen order. */
let sorted = entries;

/** @type {View} */
const view = { search: "", verdict: "", attention: false, column: -1, direction: 1, shown: pageSize };

/**
 * The words of a search, which may be pasted from JMH's log as in `a.B.c (size = 1000, kind = x)`.
 * @param {string} search
 * @returns {string[]}
 */
function wordsOf(search) {
  const words = search
    .toLowerCase()
    .replace(/\s*=\s*/g, "=")
    .split(/\s+/);
  return words.map((word) => word.replace(/^\(|[,)]+$/g, "")).filter((word) => word !== "");
}

/**
 * The strictest reading of a word that some row matches. So `size=10` does not find `size=100` where both
 * exist, and a full name still finds a row whose name a table has shortened.
 * @param {string} word
 * @returns {string}
 */
function readingOf(word) {
  const method = word.slice(word.lastIndexOf(".") + 1);
  let readings = [word];
  if (word.includes("=")) readings = [` ${word} `, word];
  else if (word.includes(".")) readings = [` ${word} `, word, `.${method} `, ` ${method} `];
  return readings.find((reading) => entries.some(({ terms }) => terms.includes(reading))) ?? word;
}

function showRows() {
  const readings = wordsOf(view.search).map(readingOf);
  let matches = 0;
  for (const { row, terms } of sorted) {
    const isMatch =
      (!view.attention || row.hasAttribute("data-attention")) &&
      (view.verdict === "" || row.dataset.verdict === view.verdict) &&
      readings.every((reading) => terms.includes(reading));
    if (isMatch) matches += 1;
    const isHidden = !isMatch || matches > view.shown;
    if (row.hidden !== isHidden) row.hidden = isHidden;
  }
  const rest = Math.max(0, matches - view.shown);
  element("count", HTMLElement).textContent = `${matches} of ${entries.length} rows`;
  moreButton.hidden = rest === 0;
  moreButton.textContent = `Show more (${rest} rows are not shown)`;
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

function rememberView() {
  history.replaceState(view, "");
}

/** @param {Partial<View>} change */
function changeView(change) {
  Object.assign(view, { shown: pageSize }, change);
  if (change.column !== undefined) sortRows();
  showRows();
  rememberView();
}

function restoreView() {
  Object.assign(view, history.state);
  searchBox.value = view.search;
  verdictList.value = view.verdict;
  attentionBox.checked = view.attention;
  // The report may have been written anew since, with other verdicts or fewer columns.
  view.verdict = verdictList.value;
  if (view.column >= 0 && view.column < heads.length) sortRows();
  showRows();
}

/** Not every browser unfolds the plot that a link leads to. */
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const fold = target?.closest("details");
  if (target && fold) {
    fold.open = true;
    // Plots out of sight have only a guessed height, so the browser's own jump can fall short.
    requestAnimationFrame(() => target.scrollIntoView());
  }
}

searchBox.addEventListener("input", () => changeView({ search: searchBox.value }));
verdictList.addEventListener("change", () => changeView({ verdict: verdictList.value }));
attentionBox.addEventListener("change", () => changeView({ attention: attentionBox.checked }));
moreButton.addEventListener("click", () => changeView({ shown: 2 * view.shown }));
for (const [column, head] of heads.entries()) {
  head.querySelector("button")?.addEventListener("click", () => {
    changeView({ column, direction: view.column === column ? -view.direction : 1 });
  });
}
addEventListener("hashchange", () => {
  rememberView();
  revealTarget();
});

element("filters", HTMLElement).hidden = false;
restoreView();
revealTarget();
