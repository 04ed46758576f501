// Draws the charts of the trend page, each only while it is near the screen, and lets a reader pick a run
// with the pointer or the keyboard.
// @ts-check
"use strict";

/**
 * @typedef {{name: string, commit: string | null, url: string | null}} Run
 * @typedef {{run: number, tone: string, text: string}} Mark
 * @typedef {[run: number, value: number]} Point
 * @typedef {{unit: string, suite: number, values: (number | null)[], line: [Point, Point][], marks: Mark[]}} Series
 */

const HEIGHT = 160;
const MARGIN = { top: 18, right: 8, bottom: 20, left: 50 };
/** A value this many times above or below every level is drawn at the edge, so as not to flatten the rest. */
const FARTHEST = 3;
/** The least that the vertical axis spans, as a share of its top, so that steady runs look steady. */
const LEAST_SPAN = 0.1;
/** How many pixels the label of a change needs. */
const LABEL_WIDTH = 84;
/** @type {Record<string, number>} How many points each key moves the cursor by. */
const MOVES = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return element;
}

/** @type {(value: number, low: number, high: number) => number} */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Round values between two bounds, for the vertical axis.
 * @param {number} low
 * @param {number} high
 */
function ticks(low, high) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** @type {{runs: Run[], suites: Record<number, number[]>, charts: Series[]}} */
const { runs, suites, charts: allSeries } = JSON.parse(find(document, "#history-data", HTMLScriptElement).text);
const filterBox = find(document, "#trend-filter", HTMLInputElement);
const changedBox = find(document, "#trend-changed", HTMLInputElement);
const spanBox = find(document, "#trend-span", HTMLSelectElement);

class Chart {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.figure = figure;
    this.plot = find(figure, ".plot", HTMLElement);
    this.readout = find(figure, ".readout", HTMLElement);
    this.series = allSeries[Number(figure.dataset.chart)];
    this.cursor = shape("circle", { class: "cursor", r: 0 });
    /** @type {Point[]} The points in the span that is shown. */
    this.points = [];
    /** An index into the points. */
    this.picked = 0;
    this.scale = { width: 0, firstRun: 0, low: 0, high: 1 };
    this.isNear = false;

    this.plot.addEventListener("pointermove", (event) => this.pickNear(event.clientX));
    this.plot.addEventListener("pointerdown", (event) => this.pickNear(event.clientX));
    this.plot.addEventListener("keydown", (event) => this.pressKey(event));
    this.plot.addEventListener("focus", () => {
      this.draw();
      this.pick(this.picked);
    });
  }

  /** @param {number} run */
  x(run) {
    const { width, firstRun } = this.scale;
    const share = (run - firstRun + 0.5) / (runs.length - firstRun);
    return MARGIN.left + share * (width - MARGIN.left - MARGIN.right);
  }

  /** @param {number} value */
  y(value) {
    const { low, high } = this.scale;
    return MARGIN.top + clamp((high - value) / (high - low), 0, 1) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  }

  /** @param {Point} point */
  place([run, value]) {
    return `${this.x(run).toFixed(1)} ${this.y(value).toFixed(1)}`;
  }

  /** Draws the chart, unless it is already drawn for this width and span. */
  draw() {
    const width = this.plot.clientWidth;
    const firstRun = Math.max(0, runs.length - (Number(spanBox.value) || runs.length));
    if (width === 0 || (width === this.scale.width && firstRun === this.scale.firstRun)) return;
    this.points = [];
    this.series.values.forEach((value, column) => {
      const run = suites[this.series.suite][column];
      if (value !== null && run >= firstRun) this.points.push([run, value]);
    });
    const line = this.lineFrom(firstRun);
    this.scale = { width, firstRun, ...this.bounds(line) };

    const svg = shape("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, "aria-hidden": "true" });
    const levels = line.map(([start, end]) => `M${this.place(start)}L${this.place(end)}`).join("");
    svg.append(...this.axes(), ...this.dots(), shape("path", { class: "level", d: levels }));
    svg.append(...this.marks(), this.cursor);
    this.plot.replaceChildren(svg);
    this.picked = this.points.length - 1;
    this.cursor.setAttribute("r", "0");
    this.readout.textContent = this.points.length ? "" : "It has no value in these runs.";
    this.plot.setAttribute("aria-valuemax", String(Math.max(0, this.picked)));
    this.plot.setAttribute("aria-valuenow", String(Math.max(0, this.picked)));
  }

  /**
   * The pieces of the level's line, cut off before a run.
   * @param {number} firstRun
   * @returns {[Point, Point][]}
   */
  lineFrom(firstRun) {
    return this.series.line.filter(([, end]) => end[0] >= firstRun).map(([start, end]) => {
      if (start[0] >= firstRun) return [start, end];
      const share = (firstRun - start[0]) / (end[0] - start[0]);
      return [[firstRun, start[1] + share * (end[1] - start[1])], end];
    });
  }

  /** @param {[Point, Point][]} line */
  bounds(line) {
    const levels = line.flat().map(([, value]) => value);
    const values = this.points.map(([, value]) => value);
    const [floor, ceiling] = levels.length
      ? [Math.min(...levels) / FARTHEST, Math.max(...levels) * FARTHEST]
      : [0, Infinity];
    // The latest values are never far outliers: they may be the start of a new level.
    const shown = [...values.filter((value) => floor <= value && value <= ceiling), ...levels, ...values.slice(-2)];
    const [low, high] = shown.length ? [Math.min(...shown), Math.max(...shown)] : [0, 0];
    const padding = Math.max((LEAST_SPAN * high - (high - low)) / 2, 0.04 * (high - low)) || 1;
    return { low: Math.max(0, low - padding), high: high + padding };
  }

  axes() {
    const { width, firstRun, low, high } = this.scale;
    const values = ticks(low, high);
    const rules = values.map((value) => `M${MARGIN.left} ${this.y(value)}H${width - MARGIN.right}`).join("");
    const labels = values.map((value) => {
      const place = { x: MARGIN.left - 5, y: this.y(value) + 4, "text-anchor": "end" };
      return shape("text", { class: "axis", ...place }, COMPACT.format(value));
    });
    const bottom = { class: "axis", y: HEIGHT - 4 };
    return [
      shape("path", { class: "rules", d: rules }),
      ...labels,
      shape("text", { ...bottom, x: MARGIN.left }, runs[firstRun].name),
      shape("text", { ...bottom, x: width - MARGIN.right, "text-anchor": "end" }, runs[runs.length - 1].name),
    ];
  }

  /** One path holds all the dots, and another the arrowheads for values beyond the edge. */
  dots() {
    const { width, low, high } = this.scale;
    let [dots, arrows] = ["", ""];
    for (const point of this.points) {
      if (point[1] > high) arrows += `M${this.place(point)}m-3 4l3 -4l3 4`;
      else if (point[1] < low) arrows += `M${this.place(point)}m-3 -4l3 4l3 -4`;
      else dots += `M${this.place(point)}h0`;
    }
    const size = clamp((1.5 * width) / this.points.length, 2, 5);
    return [shape("path", { class: "runs", d: dots, "stroke-width": size }), shape("path", { class: "beyond", d: arrows })];
  }

  /** A dashed line for each change. The latest are labelled first, as far as there is room. */
  marks() {
    const shapes = [];
    let labelled = Infinity;
    for (const mark of this.series.marks.filter(({ run }) => run > this.scale.firstRun).reverse()) {
      const x = this.x(mark.run - 0.5);
      shapes.push(shape("path", { class: `step ${mark.tone}`, d: `M${x} ${MARGIN.top - 4}V${HEIGHT - MARGIN.bottom}` }));
      const centre = Math.min(x, this.scale.width - LABEL_WIDTH / 2);
      if (labelled - centre < LABEL_WIDTH) continue;
      shapes.push(shape("text", { class: mark.tone, x: centre, y: 10, "text-anchor": "middle" }, mark.text));
      labelled = centre;
    }
    return shapes;
  }

  /** @param {number} clientX */
  pickNear(clientX) {
    const x = clientX - this.plot.getBoundingClientRect().left;
    const distances = this.points.map(([run]) => Math.abs(this.x(run) - x));
    this.pick(distances.indexOf(Math.min(...distances)));
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    if (!(event.key in MOVES) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.pick(this.picked + MOVES[event.key]);
  }

  /**
   * Moves the cursor to a point, and shows its date, value and commit.
   * @param {number} index
   */
  pick(index) {
    if (this.points.length === 0) return;
    this.picked = clamp(index, 0, this.points.length - 1);
    const [run, value] = this.points[this.picked];
    const { name, commit, url } = runs[run];
    const mark = this.series.marks.find((each) => each.run === run);
    this.readout.replaceChildren(`${name}: ${value} ${this.series.unit}`);
    if (commit) {
      const link = document.createElement(url ? "a" : "span");
      if (url) link.setAttribute("href", url);
      link.textContent = commit.slice(0, 12);
      this.readout.append(", commit ", link);
    }
    if (mark) this.readout.append(`, ${mark.text}`);
    for (const [key, number] of Object.entries({ cx: this.x(run), cy: this.y(value), r: 4.5 })) {
      this.cursor.setAttribute(key, String(number));
    }
    this.plot.setAttribute("aria-valuenow", String(this.picked));
    this.plot.setAttribute("aria-valuetext", this.readout.textContent ?? "");
  }
}

/** @type {Map<Element, Chart>} */
const charts = new Map();
for (const figure of document.querySelectorAll(".trend")) {
  if (figure instanceof HTMLElement) charts.set(figure, new Chart(figure));
}

function drawNearCharts() {
  for (const chart of charts.values()) if (chart.isNear) chart.draw();
}

/** Shows the charts whose names have every word of the filter. */
function applyFilter() {
  const words = filterBox.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { figure } of charts.values()) {
    const name = (figure.dataset.name ?? "").toLowerCase();
    const isWanted = !changedBox.checked || "changed" in figure.dataset;
    figure.hidden = !(isWanted && words.every((word) => name.includes(word)));
    if (!figure.hidden) shown += 1;
  }
  find(document, "#trend-count", HTMLElement).textContent = `${shown} of ${charts.size}`;
  drawNearCharts();
}

/**
 * A link to a chart must lead somewhere, even if the filter hides that chart.
 * @param {MouseEvent} event
 */
function revealLinkedChart(event) {
  const link = event.target;
  if (link instanceof HTMLAnchorElement && document.getElementById(link.hash.slice(1))?.hidden) {
    filterBox.value = "";
    changedBox.checked = false;
    applyFilter();
  }
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) {
      const chart = charts.get(entry.target);
      if (chart) chart.isNear = entry.isIntersecting;
    }
    drawNearCharts();
  },
  { rootMargin: "600px" },
);
for (const figure of charts.keys()) watcher.observe(figure);

for (const control of [filterBox, changedBox, spanBox]) control.addEventListener("input", applyFilter);
document.addEventListener("click", revealLinkedChart);
window.addEventListener("resize", drawNearCharts);
window.addEventListener("beforeprint", () => {
  for (const chart of charts.values()) chart.draw();
});
// A browser restores the controls when the reader comes back, but only after this script has run.
window.addEventListener("pageshow", () => setTimeout(applyFilter));
applyFilter();
