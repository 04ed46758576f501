// Decides which benchmarks a search finds. Each word of the search must fit:
//
// - `size=20` fits that parameter with that value, and neither `batchsize=20` nor `size=200`.
// - A word with dots is a name, or a run of its parts. JMH's tables drop packages or cut them to their
//   initials, so `c.a.Parser.parse` and `com.acme.Parser.parse` fit each other, whichever of them is typed.
// - Any other word may stand anywhere.

/**
 * @typedef {object} Terms What a benchmark is known by.
 * @property {string[]} name The parts of its name, such as `com`, `acme`, `Parser` and `parse`.
 * @property {string[]} details Its other words in lower case, such as `size=20` and `avgt`.
 */

/**
 * The words of a text, which may be pasted from JMH's log as in `a.B.c (size = 1000, kind = x)`.
 * @param {string} text
 */
function wordsOf(text) {
  return text.replace(/\s+=\s*/g, "=").match(/[^\s,:·()"]+/g) ?? [];
}

/**
 * @param {string} text A benchmark's name, and then its details.
 * @returns {Terms}
 */
export function termsOf(text) {
  const [name = "", ...details] = wordsOf(text);
  return { name: name.split("."), details: details.map((word) => word.toLowerCase()) };
}

/**
 * Whether a typed package or class is this one. Only a package, which has no capitals, goes by its initial.
 * @param {string} typed
 * @param {string} own
 */
function isSamePart(typed, own) {
  const lower = own.toLowerCase();
  return typed === lower || typed === "" || (own === lower && (typed === own[0] || own === typed[0]));
}

/**
 * Whether both name the same method, as far back as the shorter one reaches.
 * @param {string[]} typed
 * @param {string[]} name
 */
function isWholeName(typed, name) {
  const offset = name.length - typed.length;
  const isSameOwner = typed.every((part, index) => index < -offset || isSamePart(part, name[offset + index]));
  return isSameOwner && typed.at(-1) === name.at(-1)?.toLowerCase();
}

/**
 * Whether the typed parts occur in a row in the name. The last may be unfinished.
 * @param {string[]} typed
 * @param {string[]} name
 */
function isPartOfName(typed, name) {
  const last = typed.length - 1;
  return name.some(
    (_, start) =>
      name[start + last]?.toLowerCase().startsWith(typed[last]) &&
      typed.slice(0, last).every((part, index) => isSamePart(part, name[start + index])),
  );
}

/**
 * @param {string} word
 * @param {Terms[]} all
 * @returns {(terms: Terms) => boolean}
 */
function testOf(word, all) {
  if (word.endsWith("=")) return ({ details }) => details.some((detail) => detail.startsWith(word));
  if (word.includes("=")) return ({ details }) => details.includes(word);
  /** @param {string} text */
  const hasWord = (text) => text.toLowerCase().includes(word);
  if (!word.includes(".")) return ({ name, details }) => name.some(hasWord) || details.some(hasWord);
  const typed = word.split(".");
  // Where `Parser.parse` exists, the reader does not mean `Parser.parseLazily`.
  if (all.some(({ name }) => isWholeName(typed, name))) return ({ name }) => isWholeName(typed, name);
  return ({ name, details }) => isPartOfName(typed, name) || details.some(hasWord);
}

/**
 * @param {string} search
 * @param {Terms[]} all The terms of every benchmark on the page.
 * @returns {(terms: Terms) => boolean}
 */
export function matcherOf(search, all) {
  const tests = wordsOf(search.toLowerCase()).map((word) => testOf(word, all));
  return (terms) => tests.every((test) => test(terms));
}
