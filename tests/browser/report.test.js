// Drives the HTML report of `gate` as a reader would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  gate,
  JENKINS_POLICY,
  metric,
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

/** @typedef {import("playwright-core").Page} Page */

/** The width of A4 paper within its margins, in CSS pixels. */
const PAPER_WIDTH = 718;

const LONG_NAME = "org.example.storage.SegmentCompactionBenchmark.compactOverlappingSegmentsWithTombstones";
const THREE_PARAMS = {
  compression: "ZSTANDARD_LEVEL_19",
  distribution: "ZIPFIAN_WITH_HOTSPOTS",
  size: "1000",
};

function longNames() {
  return gate((factor) => [
    result(LONG_NAME, 100 * factor, { params: THREE_PARAMS }),
    result(LONG_NAME, 100, { params: { compression: "NONE", distribution: "UNIFORM", size: "10000" } }),
    result("net.other.Reader.scan", 100, { mode: "thrpt" }, "ops/s"),
  ]);
}

/** 500 rows, of which three far down the input regress. */
function manyRows() {
  const indices = [...Array(500).keys()];
  return gate((factor) =>
    indices.map((index) => result(`a.B.m${index}`, index % 150 === 149 ? 9 * factor : 9)),
  );
}

/**
 * @param {Page} page
 * @param {string} [cell]
 */
function shown(page, cell = "td.name a") {
  return page.locator(`#rows tbody tr:visible ${cell}`).allTextContents();
}

/**
 * @param {Page} page
 * @param {string} name
 */
function sortBy(page, name) {
  return page.locator("#rows thead").getByRole("button", { name }).click();
}

test("names, plots and verdicts are in sight on a phone, a tablet, a laptop and paper", async () => {
  const nmt = join(ROOT, "data/runs/nmt-classes-rerun");
  const addresses = [
    longNames(),
    report(["gate", join(ROOT, "data/nmt-table.txt")]),
    report(["gate", `${nmt}.json`, "--against", `${nmt}.log`]),
  ];
  for (const address of addresses) {
    const page = await open(address);
    for (const width of [390, 768, 1201, 1280, PAPER_WIDTH]) {
      await page.setViewportSize({ width, height: SCREEN_HEIGHT });
      await page.emulateMedia({ media: width === PAPER_WIDTH ? "print" : "screen" });
      assert.deepEqual(await outOfSight(page, "#rows td, #rows .marker, figure"), [], `at ${width} px`);
      assert.equal(await scrollsSideways(page), false, `at ${width} px`);
      for (const part of [".marker", ".verdict b"]) {
        assert.ok(await page.locator(`#rows tbody ${part}`).first().isVisible());
      }
    }
  }
});

test("a name with three parameters stands whole beside its plot", async () => {
  const page = await open(longNames(), { width: 390 });
  const name = page.locator("#rows td.name").first();
  const params = Object.entries(THREE_PARAMS).map((pair) => pair.join("="));
  assert.equal(await name.innerText(), `${LONG_NAME} ${params.join(" ")} avgt`);
  assert.ok(await name.evaluate((cell) => cell.scrollWidth <= cell.clientWidth));
});

test("the filter finds a full name and a parameter, even those that every row shares", async () => {
  const page = await open(
    gate(() => [
      result("com.acme.Parser.parse", 10, { params: { kind: "json", size: "1000" } }),
      result("com.acme.Parser.parse", 10, { params: { kind: "json", size: "10000" } }),
      result("com.acme.Parser.parseLazily", 10, { params: { kind: "json", size: "1000" } }),
    ]),
  );
  /** @type {[string, string[]][]} */
  const searches = [
    ["com.acme.Parser.parse", ["parse size=1000", "parse size=10000"]],
    ["size=1000", ["parse size=1000", "parseLazily size=1000"]],
    ["c.a.Parser.parse (kind = json, size = 10000)", ["parse size=10000"]],
    ["LAZ", ["parseLazily size=1000"]],
    ["size=7", []],
  ];
  for (const [search, names] of searches) {
    await page.fill("#search", search);
    assert.deepEqual(await shown(page, "td.name"), names, search);
  }
});

test("the filter takes names and parameters for what they say, and knows JMH's short names", async () => {
  const page = await open(
    gate(() => [
      result("com.acme.codec.Bench.op", 10, { params: { size: "200" } }),
      result("com.acme.codec.JsonBench.run", 10, { params: { batchsize: "1000" } }),
      result("o.e.Cut.op", 10),
    ]),
  );
  const [bench, json, cut] = ["com.acme.codec.Bench.op", "com.acme.codec.JsonBench.run", "o.e.Cut.op"];
  /** @type {[string, string[]][]} */
  const searches = [
    ["com.acme.codec.Gone.op", []],
    ["com.other.codec.Bench.op", []],
    ["Bench.run", []],
    ["size=1000", []],
    ["size=20", []],
    ["size=", [bench]],
    ["c.a.c.Bench.op", [bench]],
    ["c.a.c.Json", [json]],
    ["acme.codec.", [bench, json]],
    ["org.example.Cut.op", [cut]],
    [".op", [bench, cut]],
  ];
  for (const [search, names] of searches) {
    await page.fill("#search", search);
    assert.deepEqual((await shown(page)).sort(), names, search);
  }
});

test("the count says how many rows are shown", async () => {
  const page = await open(manyRows());
  for (const [search, count] of [
    ["", "Showing 200 of 500 rows"],
    ["ok", "Showing 200 of 500 rows (497 match)"],
    ["regressed", "Showing 3 of 500 rows"],
  ]) {
    await page.fill("#search", search);
    assert.equal(await page.innerText("#count"), count);
  }
});

test("more rows appear where the button stood, and the keyboard goes on from the first of them", async () => {
  const page = await open(manyRows());
  const more = page.locator("#more");
  await more.evaluate((button) => button.scrollIntoView({ block: "center" }));
  const lastRow = page.locator("#rows tbody tr").nth(199);
  const before = await topOf(lastRow);
  await more.press("Enter");
  await settled(page);
  assert.equal(await topOf(lastRow), before);
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").innerText(), (await shown(page))[200]);
});

test("sorting keeps the rows that were asked for, the window's place and the focus", async () => {
  const page = await open(manyRows());
  await page.click("#more");
  await page.locator("#rows thead").getByRole("button", { name: "benchmark" }).focus();
  await page.locator("#rows tbody tr").nth(300).scrollIntoViewIfNeeded();
  const before = await page.evaluate(() => scrollY);
  for (const first of ["m0", "m499"]) {
    await page.keyboard.press("Enter");
    await settled(page);
    const names = await shown(page);
    assert.deepEqual([names[0], names.length, await page.evaluate(() => scrollY)], [first, 400, before]);
    assert.equal(await page.locator(":focus").innerText(), "benchmark");
  }
});

test("Back returns to the link that was followed, and to the place where the page was left", async () => {
  const page = await open(manyRows());
  await page.click("#more");
  await sortBy(page, "benchmark");
  const link = page.getByRole("link", { name: "m350", exact: true });
  await link.scrollIntoViewIfNeeded();
  const before = await topOf(link);
  await link.press("Enter");
  await settled(page);
  assert.ok((await topOf(link)) < 0);
  await page.goBack();
  await settled(page);
  assert.deepEqual([await topOf(link), await page.locator(":focus").innerText()], [before, "m350"]);

  await page.evaluate(() => scrollBy(0, 300));
  await page.goto("about:blank");
  await page.goBack();
  await settled(page);
  assert.equal(await topOf(link), before - 300);
});

test("the first sort by overhead puts the worst first, even a throughput that fell to nothing", async () => {
  const page = await open(
    gate((factor) => [
      result("a.B.faster", 10 / factor),
      result("a.B.slower", 10 * factor),
      result("a.B.stopped", factor > 1 ? 0 : 10, { mode: "thrpt" }, "ops/s"),
    ]),
  );
  await sortBy(page, "overhead");
  assert.deepEqual(await shown(page), ["stopped", "slower", "faster"]);
});

test("every row can be read where a server blocks scripts, or styles too as Jenkins does", async () => {
  const address = gate((factor) =>
    Array.from({ length: 2000 }, (_, index) => result(`a.B.m${index}`, factor)),
  );
  const styled = await openServed(address, "script-src 'none'");
  assert.equal((await shown(styled)).length, 2000);
  assert.equal(await styled.isVisible(".unstyled"), false);

  const bare = await openServed(address, JENKINS_POLICY);
  assert.equal((await shown(bare)).length, 2000);
  assert.equal(await bare.locator("svg:visible, button:visible, input:visible").count(), 0);
  assert.match(await bare.innerText(".unstyled"), /save the file/);
});

test("no column of a listing is off a phone's screen, and each cell there has its head", async () => {
  const table = readFileSync(join(ROOT, "data/nmt-table.txt"), "utf8");
  const files = { "jdk17.txt": table, "jdk25.txt": table };
  const page = await open(report(["gate", ...Object.keys(files), "--by", "nmt"], files), {
    width: PHONE_WIDTH,
  });
  assert.deepEqual(await outOfSight(page, ".listing td"), []);
  const heads = await page
    .locator(".listing tbody tr:first-child td")
    .evaluateAll((cells) => cells.map((cell) => getComputedStyle(cell, "::before").content));
  for (const head of ['"jdk25, 4 threads"', '"verdict"']) assert.ok(heads.includes(head), head);
});

test("each series has a colour of its own, which is the same in every plot", async () => {
  const variants = ["main", ..."abcdefgh"];
  const files = variants.map((variant, index) => {
    const benchmarks = variant === "a" ? ["a.B.first"] : ["a.B.first", "a.B.second"];
    const records = benchmarks.flatMap((name) =>
      [1, 2].map((threads) => result(name, 10 + index, { threads })),
    );
    return [`${variant}.json`, records];
  });
  const page = await open(
    report(["compare", ...files.map(([name]) => `${name}`)], Object.fromEntries(files)),
  );
  const looks = await page
    .locator("#threads .values li")
    .evaluateAll((keys) =>
      keys.map((key) => [key.children[1].textContent, getComputedStyle(key.children[0]).color]),
    );
  const distinct = [looks.map(([name]) => name), looks.map(([, colour]) => colour), looks.map(String)];
  assert.deepEqual([looks.length, ...distinct.map((all) => new Set(all).size)], [15, 8, 8, 8]);
});

test("the filter still applies after leaving the page, following a link, or reloading", async () => {
  const page = await open(manyRows());
  await page.fill("#search", "a.B.m299");
  await page.goto("about:blank");
  await page.goBack();
  assert.deepEqual([await page.inputValue("#search"), await shown(page)], ["a.B.m299", ["m299"]]);
  await page.getByRole("link", { name: "m299" }).click();
  await page.waitForFunction(() => location.hash !== "" && history.state !== null);
  await page.reload();
  assert.deepEqual(await shown(page), ["m299"]);
});

test("columns sort by value, whatever the unit and the rounding", async () => {
  const page = await open(
    gate((factor) => [
      result("a.B.micros", factor > 1 ? 2.0008 : 2, {}, "us/op"),
      result("a.B.millis", factor > 1 ? 0.50005 : 0.5, {}, "ms/op"),
      result("a.B.nanos", factor > 1 ? 900.18 : 900, {}, "ns/op"),
    ]),
  );
  await sortBy(page, "main");
  assert.deepEqual(await shown(page), ["nanos", "micros", "millis"]);
  assert.deepEqual(await shown(page, "td.overhead"), ["+0.0%", "+0.0%", "+0.0%"]);
  await sortBy(page, "overhead");
  assert.deepEqual(await shown(page), ["micros", "nanos", "millis"]);
  await sortBy(page, "overhead");
  assert.deepEqual(await shown(page), ["millis", "nanos", "micros"]);
});

test("names sort by the values of their parameters", async () => {
  const loads = ["10", "0.5", "9", "0.25"];
  const page = await open(gate(() => loads.map((load) => result("a.B.c", 1, { params: { load } }))));
  await sortBy(page, "benchmark");
  assert.deepEqual(await shown(page, "td.name small"), ["load=0.25", "load=0.5", "load=9", "load=10"]);
});

test("a few regressed rows among many are on the first screen, and one control shows only them", async () => {
  const page = await open(manyRows());
  const last = await page.locator("#rows tr[data-verdict=regressed]").nth(2).boundingBox();
  assert.ok(last && last.y + last.height <= SCREEN_HEIGHT);
  await page.getByLabel("Only rows that need attention").check();
  assert.deepEqual((await shown(page)).sort(), ["m149", "m299", "m449"]);
});

test("a long table is shown a page at a time, and whole where scripts are off", async () => {
  const address = manyRows();
  const page = await open(address);
  assert.equal((await shown(page)).length, 200);
  await page.click("#more");
  await page.click("#more");
  assert.deepEqual([(await shown(page)).length, await page.isVisible("#more")], [500, false]);
  assert.equal((await shown(await open(address, { javaScriptEnabled: false }))).length, 500);
});

test("the banner names a benchmark that crashed, and the exception is beside its row", async () => {
  const runs = join(ROOT, "data/runs");
  const page = await open(report(["gate", join(runs, "mixed.log"), join(runs, "mixed-de.json")]));
  const exception = /throwsAlways[\s\S]*IllegalStateException: planted failure/;
  assert.match(await page.innerText(".banner"), exception);
  assert.match(await page.locator("#rows tr", { hasText: "throwsAlways" }).innerText(), exception);
});

test("a row links to the plot of its forks, whose values can be read", async () => {
  const page = await open(manyRows());
  await page.getByRole("link", { name: "m100", exact: true }).click();
  const card = page.locator("figure:target");
  await card.waitFor();
  assert.match(await card.innerText(), /^m100 ns\/op[\s\S]*main 9.0000; forks: 8.9100, 9.0900, 9.0000/);
  await page.waitForFunction((height) => {
    const top = document.querySelector("figure:target")?.getBoundingClientRect().top ?? -1;
    return top > -1 && top < height;
  }, SCREEN_HEIGHT);
});

test("allocation that differs by less than a byte looks unchanged", async () => {
  const name = "gc.alloc.rate.norm";
  const address = gate(
    (factor) => [
      result("a.B.c", 10, { secondaryMetrics: { [name]: metric(factor > 1 ? 0.02 : 0.01, "B/op") } }),
    ],
    ["--metric", name],
  );
  const page = await open(address);
  const row = page.locator("#rows tbody tr", { hasText: name });
  assert.equal(await row.locator(".overhead").innerText(), "none");
  const [marker, zero] = [row.locator("svg svg"), row.locator(".zero")];
  assert.equal(await marker.getAttribute("x"), await zero.getAttribute("x1"));
  const scores = page.locator("figure", { hasText: name }).locator(".score");
  const heights = await scores.evaluateAll((lines) => lines.map((line) => line.getBoundingClientRect().top));
  assert.ok(heights.length === 2 && Math.abs(heights[0] - heights[1]) < 1);
});

test("what differs in the environment is marked, and nothing else is", async () => {
  const page = await open(
    gate((factor) => {
      const jvmArgs = ["-Xmx1g", factor > 1 ? "-XX:+UseZGC" : "-XX:+UseG1GC", "-Dsame=1"];
      return [result("a.B.c", 10, { jvmArgs, jdkVersion: "17.0.9", jmhVersion: "1.37" })];
    }),
  );
  assert.deepEqual(await page.locator("#environment mark").allTextContents(), [
    "-XX:+UseG1GC",
    "-XX:+UseZGC",
  ]);
  assert.deepEqual(await page.locator(".differs dt").allTextContents(), ["VM options"]);
});

test("the overhead is plotted against the number of threads", async () => {
  const counts = [1, 2, 4];
  const page = await open(
    gate((factor) => counts.map((threads) => result("a.B.c", factor ** threads, { threads }))),
  );
  const plot = page.locator("#threads figure");
  assert.match(await plot.innerText(), /pr \+50% at 1, \+125% at 2, \+406% at 4/);
  const path = (await plot.locator("g .line").getAttribute("d")) ?? "";
  const heights = path.split("L").map((corner) => Number(corner.split(" ")[1]));
  assert.ok(heights[0] > heights[1] && heights[1] > heights[2], path);
});

test("a name stays text, with its control characters spelled out", async () => {
  const label = "</script><img src=x>\u202e##[error]";
  const page = await open(
    gate(() => [label, "plain"].map((text) => result("a.B.c", 1, { params: { text } }))),
  );
  assert.deepEqual(await shown(page, "td.name small"), [
    "text=</script><img src=x>\\u{202e}##[error]",
    "text=plain",
  ]);
});
