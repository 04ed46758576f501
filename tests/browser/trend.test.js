// Drives the trend page of `history` as a reader would.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  JENKINS_POLICY,
  open,
  openServed,
  outOfSight,
  PHONE_WIDTH,
  ROOT,
  report,
  result,
  SCREEN_HEIGHT,
  scrollsSideways,
  settled,
  topOf,
} from "./support.js";

const address = report(["history", join(ROOT, "data/history"), "--gate"]);

const SHOWN_CHARTS = ".trend:not([hidden])";

/**
 * Opens the page with only the chart of a benchmark that changed, and waits until that is drawn.
 * @param {Parameters<typeof open>[1]} [options]
 */
async function openOneChart(options) {
  const page = await open(address, options);
  await page.fill("#trend-filter", "shop.Catalog.ingest size=200");
  const chart = page.locator(SHOWN_CHARTS);
  await chart.scrollIntoViewIfNeeded();
  await chart.locator(".plot svg").waitFor();
  return { page, chart };
}

/**
 * Opens the history of one steady benchmark on a phone, and waits until its chart is drawn.
 * @param {string[]} names Those of the runs.
 */
async function openRuns(names) {
  const files = Object.fromEntries(names.map((name) => [`runs/${name}.json`, [result("a.B.c", 10)]]));
  const page = await open(report(["history", "runs"], files), { width: PHONE_WIDTH });
  await page.locator(".plot").focus();
  return page;
}

test("a chart shows its levels and its step, on a phone as on a laptop", async () => {
  for (const width of [390, 768, 1280]) {
    const { page, chart } = await openOneChart({ width });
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

test("one control shows only the benchmarks that have findings", async () => {
  const page = await open(address);
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 8);
  await page.check("#trend-changed");
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 6);
  assert.equal(await page.locator(SHOWN_CHARTS, { hasText: "Findings:" }).count(), 6);
});

test("the filter applies to the findings as it does to the charts", async () => {
  const page = await open(address);
  const lines = page.locator(".finding li:visible");
  const all = await lines.count();
  await page.fill("#trend-filter", "s.Catalog.ingest size=20");
  assert.equal(await page.locator(SHOWN_CHARTS).count(), 1);
  const names = (await lines.allInnerTexts()).map((line) => line.split(":")[0]);
  assert.deepEqual([...new Set(names)], ["Catalog.ingest (size=20)"]);
  assert.deepEqual(await page.locator(".findings:visible h2").allInnerTexts(), [
    "Slowdowns that are still in effect",
  ]);
  await page.fill("#trend-filter", "");
  assert.equal(await lines.count(), all);
});

test("the filter brings a finding out of the fold of a long list", async () => {
  const nights = Array.from({ length: 28 }, (_, night) => {
    const level = (night < 14 ? 10 : 15) * (1 + (night % 3) / 200);
    const records = Array.from({ length: 40 }, (_, index) =>
      result(`a.B.m${index}`, index < 12 ? level : 10 + (night % 3) / 20),
    );
    return [`runs/build-${night}.json`, records];
  });
  const page = await open(report(["history", "runs"], Object.fromEntries(nights)));
  const line = page.locator(".finding").first().locator("li").last();
  assert.equal(await line.isVisible(), false);
  await page.fill("#trend-filter", (await line.textContent())?.split(":")[0] ?? "");
  assert.equal(await line.isVisible(), true);
  assert.equal(await page.locator(".finding summary").first().innerText(), "1 more");
});

test("a chart and its finding link to each other, even through a fold, and Back returns", async () => {
  const page = await open(address, { width: PHONE_WIDTH });
  const link = page
    .locator(".trend", { hasText: "Search.query" })
    .getByRole("link", { name: "Improvements" });
  await link.scrollIntoViewIfNeeded();
  await settled(page);
  const before = await topOf(link);
  await link.click();
  await settled(page);
  const finding = page.locator("li:target");
  assert.match(await finding.innerText(), /^Search.query: /);
  const top = await topOf(finding);
  assert.ok(top > 50 && top < SCREEN_HEIGHT, `at ${top} px`);
  await page.goBack();
  await settled(page);
  assert.deepEqual([await topOf(link), await page.locator(":focus").innerText()], [before, "Improvements"]);

  await page.locator("li", { hasText: "Search.query" }).getByRole("link").click();
  await page.locator(".trend:target", { hasText: "Search.query" }).locator("svg").waitFor();
});

test("a click pins a run while the pointer moves on, until a second click or Esc", async () => {
  const { page, chart } = await openOneChart();
  const [plot, readout] = [chart.locator(".plot"), chart.locator(".readout")];
  const [here, there] = [100, 300].map((x) => ({ position: { x, y: 60 } }));
  for (const release of [() => plot.click(here), () => page.keyboard.press("Escape")]) {
    await plot.click(here);
    const pinned = await readout.innerText();
    assert.match(pinned, /commit .* \(pinned\)$/);
    await plot.hover(there);
    assert.equal(await readout.innerText(), pinned);
    await release();
    await plot.hover(there);
    assert.notEqual((await readout.innerText()).slice(0, 10), pinned.slice(0, 10));
  }
});

test("a tap pins a run, which stays when the phone is turned", async () => {
  const { page, chart } = await openOneChart({ width: PHONE_WIDTH, hasTouch: true });
  await chart.locator(".plot").tap();
  const pinned = await chart.locator(".readout").innerText();
  assert.match(pinned, /\(pinned\)$/);
  await page.setViewportSize({ width: SCREEN_HEIGHT, height: SCREEN_HEIGHT });
  await settled(page);
  assert.equal(await chart.locator(".readout").innerText(), pinned);
});

test("runs of one day are told apart by their times", async () => {
  const page = await openRuns(
    ["01T09-00-00", "02T09-30-00", "02T17-05-10", "02T17-05-40"].map((end) => `2026-01-${end}`),
  );
  await page.keyboard.press("Home");
  for (const name of ["2026-01-01", "2026-01-02 09:30", "2026-01-02 17:05:10", "2026-01-02 17:05:40"]) {
    assert.equal((await page.innerText(".readout")).split(": ")[0], name);
    await page.keyboard.press("ArrowRight");
  }
});

test("long names of runs stand whole and apart on a phone", async () => {
  const names = [1, 2, 3].map((number) => `nightly_benchmarks_on_the_large_linux_runner_build_${number}`);
  const page = await openRuns(names);
  const ends = page.locator(".ends span");
  assert.deepEqual(await ends.allInnerTexts(), [names[0], names[2]]);
  const [first, last] = [await ends.first().boundingBox(), await ends.last().boundingBox()];
  assert.ok(first && last && first.x + first.width < last.x);
  assert.ok(await ends.evaluateAll((all) => all.every((end) => end.scrollWidth <= end.clientWidth)));
  assert.equal(await scrollsSideways(page), false);
});

test("the keyboard reaches a button that copies each command, even without the clipboard's API", async () => {
  const page = await open(address);
  const commands = await page.locator("code:visible").allTextContents();
  assert.ok(commands.length > 1);
  for (const [index, command] of commands.entries()) {
    if (index > 0) await page.evaluate(() => Reflect.deleteProperty(Navigator.prototype, "clipboard"));
    await page.focus("#trend-filter");
    for (let passed = 0; passed <= index; ) {
      await page.keyboard.press("Tab");
      if ((await page.locator(":focus").textContent()) === "Copy") passed += 1;
    }
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Copied" }).waitFor();
    await page.locator("#trend-filter").press("ControlOrMeta+v");
    assert.equal(await page.inputValue("#trend-filter"), command);
    await page.fill("#trend-filter", "");
  }
});

test("under Jenkins's policy the findings can be read, and no control is dead", async () => {
  const page = await openServed(address, JENKINS_POLICY);
  assert.match(await page.locator("code").first().innerText(), /^jmhstat bisect /);
  assert.equal(await page.locator("button:visible, input:visible, select:visible, [tabindex]").count(), 0);
});
