// Checks that every text on the pages stands out from its background, in light and in dark mode.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, ROOT, report } from "./support.js";

/** What WCAG 2 asks of ordinary text at level AA. */
const LEAST_CONTRAST = 4.5;

/**
 * Runs in the page, and gives the contrast of each element that has a text or a placeholder.
 * @returns {{text: string, contrast: number}[]}
 */
function contrasts() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) throw new Error("There is no canvas.");
  /** @param {string[]} layers Colours that are painted over each other. */
  const luminance = (layers) => {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const channels = [...canvas.getImageData(0, 0, 1, 1).data].map((channel) => channel / 255);
    const [red, green, blue] = channels.map((value) =>
      value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  /** @type {(element: Element | null) => string[]} */
  const backgrounds = (element) =>
    element ? [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor] : [];

  return [...document.querySelectorAll("body :not(script, option)")].flatMap((element) => {
    const placeholder = element.getAttribute("placeholder");
    const text = placeholder ?? [...element.childNodes].find((node) => node instanceof Text)?.textContent;
    if (!text) return [];
    const behind = backgrounds(element);
    const colour = getComputedStyle(element, placeholder ? "::placeholder" : null).color;
    const [dark, light] = [luminance(behind), luminance([...behind, colour])].sort((a, b) => a - b);
    return [{ text, contrast: (light + 0.05) / (dark + 0.05) }];
  });
}

test("all text has enough contrast, a filter's placeholder included", async () => {
  const profiles = ["before", "after"].map((side) => join(ROOT, `data/runs/profilers/async-${side}.log`));
  const addresses = [
    report(["gate", join(ROOT, "data/nmt-table.txt")]),
    report(["gate", ...profiles]),
    report(["history", join(ROOT, "data/history"), "--gate"]),
  ];
  for (const address of addresses) {
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      const found = await (await open(address, { colorScheme })).evaluate(contrasts);
      assert.ok(found.some(({ text }) => text === "Name or size=1000"));
      assert.deepEqual(
        found.filter(({ contrast }) => contrast < LEAST_CONTRAST),
        [],
        colorScheme,
      );
    }
  }
});
