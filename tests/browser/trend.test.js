// Drives the trend page of `history` as a reader would.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, outOfSight, ROOT, report, scrollsSideways } from "./support.js";

const address = report(["history", join(ROOT, "data/history"), "--gate"]);

const SHOWN_CHARTS = ".trend:not([hidden])";

/**
 * Opens the page with only the chart of a benchmark that changed, and waits until that is drawn.
 * @param {number} [width]
 */
async function openOneChart(width) {
  const page = await open(address, { width });
  await page.fill("#trend-filter", "shop.Catalog.ingest size=200");
  const chart = page.locator(SHOWN_CHARTS);
  await chart.scrollIntoViewIfNeeded();
  await chart.locator(".plot svg").waitFor();
  return { page, chart };
}

test("a chart shows its levels and its step, on a phone as on a laptop", async () => {
  for (const width of [390, 768, 1280]) {
    const { page, chart } = await openOneChart(width);
    for (const line of ["path.level", "path.step"]) assert.ok((await chart.locator(line).count()) > 0, line);
    assert.deepEqual(await outOfSight(page, `${SHOWN_CHARTS} svg`), []);
    assert.equal(await scrollsSideways(page), false, `at ${width} px`);
  }
});

test("each run's value can be read with the pointer and with the keyboard", async () => {
  const { page, chart } = await openOneChart();
  const readout = chart.locator(".readout");
  await chart.locator(".plot").hover();
  assert.match(await readout.innerText(), /^2026-\d\d-\d\d: [\d.]+ us\/op, commit [0-9a-f]+/);
  await chart.locator(".plot").focus();
  for (const [key, date] of [
    ["End", "2026-03-01"],
    ["Home", "2026-01-01"],
    ["ArrowRight", "2026-01-02"],
  ]) {
    await page.keyboard.press(key);
    assert.ok((await readout.innerText()).startsWith(date), key);
  }
});

test("the filter still applies after leaving the page", async () => {
  const { page } = await openOneChart();
  await page.goto("about:blank");
  await page.goBack();
  await page.locator("#trend-count", { hasText: "1 of 8" }).waitFor();
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 1);
});

test("one control shows only the benchmarks that changed", async () => {
  const page = await open(address);
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 8);
  await page.check("#trend-changed");
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 5);
});

test("a finding's link leads to its chart even where the filter hid it", async () => {
  const page = await open(address);
  await page.fill("#trend-filter", "no such benchmark");
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 0);
  await page.getByRole("link", { name: "chart", exact: true }).first().click();
  await page.locator(".trend:target .plot svg").waitFor();
});
