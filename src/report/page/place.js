// Keeps the reader's place: what they chose on the page, and the link by which they left it.
//
// Both are stored in the browser's history entry, so they survive a reload and a visit to another page.

/**
 * @typedef {object} Departure The link that the reader followed.
 * @property {string} address
 * @property {number} index Its place among the links to that address.
 * @property {number} top How far down the window it stood.
 */

/** @param {object} change */
function remember(change) {
  history.replaceState({ ...history.state, ...change }, "");
}

/**
 * What the reader last chose, or else `defaults`. Whatever a control's handler changes in it is stored.
 * @template {object} T
 * @param {T} defaults
 * @returns {T}
 */
export function keptView(defaults) {
  const view = { ...defaults, ...history.state?.view };
  for (const type of ["input", "click", "popstate"]) addEventListener(type, () => remember({ view }));
  return view;
}

/** @param {string} address */
function linksTo(address) {
  return [...document.links].filter((link) => link.href === address);
}

/** @param {Element} element */
function unfoldAround(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
}

/** @param {MouseEvent} event */
function depart(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || opensElsewhere || link.href === location.href) return;
  const index = linksTo(link.href).indexOf(link);
  remember({ departure: { address: link.href, index, top: link.getBoundingClientRect().top } });
}

/** Returns to the link by which the reader left, or on a first visit shows what the address points to. */
function arrive() {
  /** @type {{departure?: Departure, isVisited?: boolean}} */
  const { departure, isVisited } = history.state ?? {};
  remember({ departure: undefined, isVisited: true });
  const link = departure && linksTo(departure.address)[departure.index];
  const target = link ?? document.getElementById(location.hash.slice(1));
  if (!target) return;
  unfoldAround(target);
  // This follows the browser's own jump, which misses where folds and plots have changed their heights.
  requestAnimationFrame(() => {
    if (link) {
      link.focus({ preventScroll: true });
      scrollBy(0, link.getBoundingClientRect().top - departure.top);
    } else if (!isVisited) {
      target.scrollIntoView();
    }
  });
}

addEventListener("click", depart);
for (const type of ["pageshow", "popstate"]) addEventListener(type, arrive);
