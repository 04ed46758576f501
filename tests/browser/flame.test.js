// Drives the flame graphs of a report as a reader would.

import assert from "node:assert/strict";
import { test } from "node:test";
import { JENKINS_POLICY, open, openServed, PHONE_WIDTH, report, result, scrollsSideways } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * The report on a benchmark in which the method `Skus.canonical` became four times as slow.
 * @param {string[][]} callers The stacks that lead to it, which share its samples equally.
 */
function slowedUnder(callers) {
  /** @param {number} samples */
  const profile = (samples) => {
    const steady = ["Parser.parse", "Prices.rank", "Index.find"].map((method) => `com.acme.${method} 60000`);
    const slowed = callers.map(
      (stack) => `${[...stack, "com.acme.Skus.canonical"].join(";")} ${samples / callers.length}`,
    );
    return [...steady, ...slowed].map((stack) => `com.acme.Bench.ingest;${stack}\n`).join("");
  };
  return report(["gate", "old=old.json", "old=old.txt", "new=new.json", "new=new.txt"], {
    "old.json": [result("com.acme.Bench.ingest", 189e6)],
    "new.json": [result("com.acme.Bench.ingest", 216e6)],
    "old.txt": profile(9000),
    "new.txt": profile(36000),
  });
}

/** @param {number} count */
function methods(count) {
  return Array.from({ length: count }, (_, index) => `com.acme.Step.m${index}`);
}

const manyCallers = slowedUnder(methods(60).map((method) => [method]));

/**
 * The box that has the focus, and its part of its graph's width in percent.
 * @param {Page} page
 */
function focusedBox(page) {
  return page.locator(".flames span:focus").evaluate((box) => {
    const percent = (100 * box.clientWidth) / (box.closest(".flames")?.clientWidth ?? 0);
    return `${box.textContent?.split(" ")[0]} ${Math.round(percent)}%`;
  });
}

test("the blamed method and its callers are drawn however deep the stack is", async () => {
  for (const depth of [3, 47, 55, 2000]) {
    const page = await open(slowedUnder([methods(depth)]));
    assert.match(await page.innerText(".banner"), /Skus\.canonical/);
    assert.deepEqual(await page.locator(".calls .blamed:visible").allInnerTexts(), ["Skus.canonical +27.0"]);
    assert.equal(
      await page.locator(".calls .summed", { hasText: "further calls" }).count(),
      Number(depth > 3),
    );
    const nearest = (await page.locator(".callers li > span").allInnerTexts()).slice(0, 3);
    const names = ["Skus.canonical", `Step.m${depth - 1}`, `Step.m${depth - 2}`];
    assert.deepEqual(
      nearest,
      names.map((name) => `${name} +27.0`),
    );
  }
});

test("a method with many narrow callers is drawn in one piece, and each caller is named", async () => {
  const page = await open(manyCallers);
  assert.equal(await page.innerText(".calls .summed"), "60 narrow calls +27.0");
  await page.locator(".calls .readout").getByRole("button", { name: "Bench.ingest" }).click();
  await page.keyboard.press("ArrowDown");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await focusedBox(page), "Skus.canonical 17%");
  assert.equal(await page.locator(".callers .readout button", { hasText: /^Step\.m\d+/ }).count(), 60);
  assert.match(await page.innerText("#flames"), /profiler cut off[\s\S]*Blank space/);
});

test("the keyboard enters a graph once, walks through its boxes and zooms", async () => {
  const page = await open(manyCallers);
  await page.focus(".calls summary");
  for (const [key, box] of [
    ["Tab", "all 100%"],
    ["ArrowDown", "Bench.ingest 100%"],
    ["ArrowDown", "Parser.parse 28%"],
    ["Enter", "Parser.parse 100%"],
    ["ArrowRight", "Prices.rank 100%"],
    ["Escape", "all 100%"],
    ["ArrowDown", "Bench.ingest 100%"],
    ["ArrowDown", "Parser.parse 28%"],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await focusedBox(page), box, key);
  }
  assert.equal(await page.innerText(".calls .readout"), "com.acme.Parser.parse: from 60.0 to 60.0 ms/op");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(".flames :focus").count(), 0);
});

test("on a phone a tap reads a box and zooms, even for one too narrow to touch", async () => {
  const page = await open(manyCallers, { width: PHONE_WIDTH, hasTouch: true });
  await page.locator(".calls .blamed").tap();
  assert.equal(await focusedBox(page), "Skus.canonical 100%");
  assert.equal(await page.innerText(".calls .readout"), "com.acme.Skus.canonical: from 9.00 to 36.0 ms/op");
  await page.locator(".calls li > span").first().tap();
  assert.ok(await page.locator(".calls span", { hasText: "Parser.parse" }).isVisible());

  await page.locator(".callers .readout button", { hasText: "Step.m59" }).tap();
  assert.equal(await focusedBox(page), "Step.m59 100%");
  assert.equal(await scrollsSideways(page), false);
});

test("under Jenkins's policy a graph reads as a tree of calls", async () => {
  const page = await openServed(slowedUnder([methods(1)]), JENKINS_POLICY);
  assert.equal(
    await page.innerText(".callers ul"),
    "Skus.canonical +27.0\nStep.m0 +27.0\nBench.ingest +27.0",
  );
});
