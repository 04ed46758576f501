// Draws one chart of the trend page, and lets a reader pick a run with the pointer or the keyboard.
//
// The cursor follows the pointer until a click or a key pins it. Otherwise the link to a run's commit would
// change on the pointer's way there.

import { find } from "../page/dom.js";

/**
 * @typedef {{name: string, commit: string | null, url: string | null}} Run
 * @typedef {{run: number, tone: string, text: string}} Mark
 * @typedef {[run: number, value: number]} Point
 * @typedef {{unit: string, suite: number, values: (number | null)[], line: [Point, Point][], marks: Mark[]}} Series
 */

const HEIGHT = 146;
const MARGIN = { top: 18, right: 8, bottom: 6, left: 50 };
/** A value this many times above or below every level is drawn at the edge, so as not to flatten the rest. */
const FARTHEST = 3;
/** The least that the vertical axis spans, as a share of its top, so that steady runs look steady. */
const LEAST_SPAN = 0.1;
/** The most pixels that a letter of a label takes on average. */
const LETTER_WIDTH = 7;
/** @type {Record<string, number>} How many points each key moves the cursor by. */
const MOVES = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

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

export class Chart {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.figure = figure;
    this.plot = find(figure, ".plot", HTMLElement);
    this.readout = find(figure, ".readout", HTMLElement);
    this.ends = find(figure, ".ends", HTMLElement);
    this.series = allSeries[Number(figure.dataset.chart)];
    this.cursor = shape("circle", { class: "cursor", r: 0 });
    /** @type {Point[]} The points in the span that is shown. */
    this.points = [];
    /** An index into the points. */
    this.picked = 0;
    this.isPinned = false;
    this.scale = { width: 0, firstRun: 0, low: 0, high: 1 };

    this.plot.tabIndex = 0;
    this.plot.role = "slider";
    this.plot.ariaLabel = `The runs of ${find(figure, "strong", HTMLElement).textContent}`;
    this.plot.addEventListener("pointermove", (event) => {
      const isDragging = event.buttons !== 0;
      if (!this.isPinned || isDragging) this.pick(this.pointNear(event.clientX));
    });
    this.plot.addEventListener("pointerdown", (event) => {
      const point = this.pointNear(event.clientX);
      this.isPinned = !this.isPinned || point !== this.picked;
      this.pick(point);
    });
    this.plot.addEventListener("keydown", (event) => this.pressKey(event));
    this.plot.addEventListener("focus", () => this.pick(this.picked));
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

  /**
   * Draws the chart, unless it is already drawn for this width and span.
   * @param {number} span How many of the latest runs to show, or 0 for all.
   */
  draw(span) {
    const width = this.plot.clientWidth;
    const firstRun = Math.max(0, runs.length - (span || runs.length));
    if (width === 0 || (width === this.scale.width && firstRun === this.scale.firstRun)) return;
    const pinnedRun = this.isPinned ? this.points[this.picked]?.[0] : undefined;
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
    // The names of runs may be long, so they are text that wraps and no part of the drawing.
    this.ends.children[0].textContent = runs[firstRun].name;
    this.ends.children[1].textContent = runs[runs.length - 1].name;
    this.picked = this.points.length - 1;
    this.cursor.setAttribute("r", "0");
    this.readout.textContent = this.points.length ? "" : "It has no value in these runs.";
    this.plot.setAttribute("aria-valuemax", String(Math.max(0, this.picked)));
    this.plot.setAttribute("aria-valuenow", String(Math.max(0, this.picked)));
    const pinned = this.points.findIndex(([run]) => run === pinnedRun);
    this.isPinned = pinned >= 0;
    if (this.isPinned) this.pick(pinned);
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
    const { width, low, high } = this.scale;
    const values = ticks(low, high);
    const rules = values.map((value) => `M${MARGIN.left} ${this.y(value)}H${width - MARGIN.right}`).join("");
    const labels = values.map((value) => {
      const place = { x: MARGIN.left - 5, y: this.y(value) + 4, "text-anchor": "end" };
      return shape("text", { class: "axis", ...place }, COMPACT.format(value));
    });
    return [shape("path", { class: "rules", d: rules }), ...labels];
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
    let freeUpTo = Infinity;
    for (const mark of this.series.marks.filter(({ run }) => run > this.scale.firstRun).reverse()) {
      const x = this.x(mark.run - 0.5);
      shapes.push(shape("path", { class: `step ${mark.tone}`, d: `M${x} ${MARGIN.top - 4}V${HEIGHT - MARGIN.bottom}` }));
      const half = (LETTER_WIDTH * mark.text.length) / 2;
      const centre = clamp(x, half, this.scale.width - half);
      if (centre + half > freeUpTo) continue;
      shapes.push(shape("text", { class: mark.tone, x: centre, y: 10, "text-anchor": "middle" }, mark.text));
      freeUpTo = centre - half - LETTER_WIDTH;
    }
    return shapes;
  }

  /** @param {number} clientX */
  pointNear(clientX) {
    const x = clientX - this.plot.getBoundingClientRect().left;
    const distances = this.points.map(([run]) => Math.abs(this.x(run) - x));
    return distances.indexOf(Math.min(...distances));
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    const isMove = event.key in MOVES;
    if (!(isMove || event.key === "Escape") || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.isPinned = isMove;
    this.pick(this.picked + (MOVES[event.key] ?? 0));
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
    if (this.isPinned) this.readout.append(" (pinned)");
    this.cursor.classList.toggle("pinned", this.isPinned);
    for (const [key, number] of Object.entries({ cx: this.x(run), cy: this.y(value), r: 4.5 })) {
      this.cursor.setAttribute(key, String(number));
    }
    this.plot.setAttribute("aria-valuenow", String(this.picked));
    this.plot.setAttribute("aria-valuetext", this.readout.textContent ?? "");
  }
}
