// What the browser tests share: making a page with the jmhstat under test, and opening it in Chromium.
//
// JMHSTAT names the binary, and defaults to the debug build. CHROMIUM names the browser, and defaults to
// the `chromium` on the path.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, afterEach, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BINARY =
  process.env.JMHSTAT ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/jmhstat");
const SCRATCH = mkdtempSync(join(tmpdir(), "jmhstat-browser-"));

/** The height of the window, which is that of a small laptop. */
export const SCREEN_HEIGHT = 800;

export const PHONE_WIDTH = 390;

/** What Jenkins sends with an archived file. It blocks the page's scripts and its styles. */
export const JENKINS_POLICY =
  "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'";

/** @type {import("playwright-core").Browser} */
let browser;

/** @type {string[]} Errors in the pages' scripts, and requests that left the machine. */
let faults = [];

before(async () => {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = folders.map((folder) => join(folder, "chromium")).find((path) => existsSync(path));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath });
});

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const found = faults;
  faults = [];
  if (found.length > 0) throw new Error(found.join("\n"));
});

after(async () => {
  await browser.close();
  rmSync(SCRATCH, { recursive: true });
});

/**
 * A record of JMH's JSON, with five forks within 1% of `level`.
 * @param {string} benchmark
 * @param {number} level
 * @param {object} [more] Further fields, such as `params`.
 * @param {string} [unit]
 */
export function result(benchmark, level, more = {}, unit = "ns/op") {
  return { benchmark, mode: "avgt", threads: 1, forks: 5, primaryMetric: metric(level, unit), ...more };
}

/**
 * @param {number} level
 * @param {string} unit
 */
export function metric(level, unit) {
  const forks = [0.99, 1.01, 1, 0.995, 1.005];
  const rawData = forks.map((fork) => [0.999, 1.001, 1].map((iteration) => level * fork * iteration));
  return { score: level, scoreUnit: unit, rawData };
}

/**
 * The report on two sides that `side` makes, given the factor by which it is slower.
 * @param {(factor: number) => object[]} side
 * @param {string[]} [flags]
 */
export function gate(side, flags = []) {
  return report(["gate", "main.json", "pr.json", ...flags], { "main.json": side(1), "pr.json": side(1.5) });
}

/**
 * Writes `files`, as JSON unless they are text, into a new folder, runs jmhstat there, and gives the address of its HTML report.
 * @param {string[]} args
 * @param {Record<string, object[] | string>} [files]
 * @returns {string}
 */
export function report(args, files = {}) {
  const folder = mkdtempSync(join(SCRATCH, "report-"));
  for (const [name, records] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof records === "string" ? records : JSON.stringify(records));
  }
  const ran = spawnSync(BINARY, [...args, "--report", "page.html"], {
    cwd: folder,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (ran.status !== 0 && ran.status !== 1) throw new Error(`jmhstat failed: ${ran.error ?? ran.stderr}`);
  return pathToFileURL(join(folder, "page.html")).href;
}

/**
 * @param {string} address
 * @param {{ width?: number } & import("playwright-core").BrowserContextOptions} [options]
 * @returns {Promise<Page>}
 */
export async function open(address, { width = 1280, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width, height: SCREEN_HEIGHT }, ...options });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (!request.url().startsWith(address)) faults.push(`a request for ${request.url()}`);
  });
  await page.goto(address);
  return page;
}

/**
 * Opens a report as a server on this machine sends it, under a content security policy.
 * @param {string} address
 * @param {string} policy
 */
export async function openServed(address, policy) {
  const server = createServer((_, response) => {
    response.writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": policy });
    response.end(readFileSync(new URL(address)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  try {
    return await open(`http://127.0.0.1:${port}/`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/**
 * Waits until the page has dealt with what just happened, and has been drawn.
 * @param {Page} page
 */
export function settled(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * How far down the window an element stands, in whole pixels.
 * @param {import("playwright-core").Locator} element
 */
export function topOf(element) {
  return element.evaluate((found) => Math.round(found.getBoundingClientRect().top));
}

/**
 * The shown elements that match `selector` and reach beyond a side of the window.
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<string[]>}
 */
export function outOfSight(page, selector) {
  return page.locator(selector).evaluateAll((elements) => {
    if (elements.length === 0) throw new Error("Nothing matches the selector.");
    const outside = elements.filter((element) => {
      const box = element.getBoundingClientRect();
      return box.left < 0 || box.right > document.documentElement.clientWidth;
    });
    return outside.map((element) => element.outerHTML.slice(0, 100));
  });
}

/**
 * @param {Page} page
 * @returns {Promise<boolean>}
 */
export function scrollsSideways(page) {
  return page.evaluate(() => document.documentElement.scrollWidth > document.documentElement.clientWidth);
}
