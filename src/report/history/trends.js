// Ties the trend page together: it links each chart to its findings, filters both, and has a chart drawn
// only while that is near the screen.

import { find, findAll } from "../page/dom.js";
import { keptView } from "../page/place.js";
import { matcherOf, termsOf } from "../page/search.js";
import { Chart } from "./chart.js";

const filterBox = find(document, "#trend-filter", HTMLInputElement);
const changedBox = find(document, "#trend-changed", HTMLInputElement);
const spanBox = find(document, "#trend-span", HTMLSelectElement);
const view = keptView({ search: "", onlyChanged: false, span: "0" });

/** Each benchmark by the id of its chart, with the lines of the findings that name it. */
const trends = new Map(
  findAll(document, ".trend").map((figure) => [
    figure.id,
    {
      chart: new Chart(figure),
      terms: termsOf(figure.dataset.search ?? ""),
      lines: /** @type {HTMLElement[]} */ ([]),
      isNear: false,
    },
  ]),
);

/** Answers each link from a finding to a chart with a link back, which is named after the finding's section. */
function linkChartsToFindings() {
  /** @type {Map<string, number>} How many links each chart has to each section. */
  const counts = new Map();
  for (const section of findAll(document, ".findings")) {
    const title = find(section, "h2", HTMLElement).textContent;
    for (const link of findAll(section, "li > a[href^='#']")) {
      const id = link.getAttribute("href")?.slice(1) ?? "";
      const trend = trends.get(id);
      const line = link.parentElement;
      if (!trend || !line) continue;
      line.id = `${id}-finding-${trend.lines.push(line)}`;
      const count = (counts.get(id + title) ?? 0) + 1;
      counts.set(id + title, count);
      const back = document.createElement("a");
      back.href = `#${line.id}`;
      back.textContent = count > 1 ? `${title} (${count})` : title;
      find(trend.chart.figure, "figcaption", HTMLElement).append(trend.lines.length > 1 ? " · " : "Findings: ", back);
    }
  }
}

function drawNearCharts() {
  for (const { chart, isNear } of trends.values()) if (isNear) chart.draw(Number(view.span));
}

/**
 * Hides each finding, fold and section that the filter has left empty. One that is about no single benchmark,
 * such as a slowdown of the whole suite, concerns them all and stays.
 */
function hideEmptyFindings() {
  for (const finding of findAll(document, ".finding:has(li)")) {
    finding.hidden = !finding.querySelector("li:not([hidden])");
  }
  for (const fold of document.querySelectorAll("details")) {
    const left = fold.querySelectorAll(":scope > .finding:not([hidden]), :scope > ul > li:not([hidden])").length;
    if (fold.matches(".findings")) {
      fold.hidden = !fold.querySelector(".finding:not([hidden])");
    } else {
      fold.hidden = left === 0;
      fold.open ||= view.search !== "" && left > 0;
      find(fold, "summary", HTMLElement).textContent = `${left} more`;
    }
  }
}

function applyView() {
  const isMatch = matcherOf(view.search, Array.from(trends.values(), ({ terms }) => terms));
  let shown = 0;
  for (const { chart, terms, lines } of trends.values()) {
    const isShown = isMatch(terms) && (!view.onlyChanged || lines.length > 0);
    for (const element of [chart.figure, ...lines]) element.hidden = !isShown;
    if (isShown) shown += 1;
  }
  hideEmptyFindings();
  find(document, "#trend-count", HTMLElement).textContent = `${shown} of ${trends.size} charts`;
  drawNearCharts();
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) {
      const trend = trends.get(entry.target.id);
      if (trend) trend.isNear = entry.isIntersecting;
    }
    drawNearCharts();
  },
  { rootMargin: "600px" },
);
for (const { chart } of trends.values()) {
  watcher.observe(chart.figure);
  // The Tab key can outrun the watcher.
  chart.figure.addEventListener("focus", () => chart.draw(Number(view.span)), { capture: true });
}

for (const control of [filterBox, changedBox, spanBox]) {
  control.addEventListener("input", () => {
    Object.assign(view, { search: filterBox.value, onlyChanged: changedBox.checked, span: spanBox.value });
    applyView();
  });
}
addEventListener("resize", drawNearCharts);
addEventListener("beforeprint", () => {
  for (const { chart } of trends.values()) chart.draw(Number(view.span));
});

filterBox.value = view.search;
changedBox.checked = view.onlyChanged;
spanBox.value = view.span;
for (const controls of findAll(document, ".trend-controls")) controls.hidden = false;
linkChartsToFindings();
applyView();
