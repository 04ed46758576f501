// Lets a reader walk through a flame graph and zoom into it, by pointer, touch or keyboard.
//
// A graph is a nested list, in which each item holds a box and the list of those under it. Zooming only
// marks an item and those above it, and the style sheet then gives them the whole width.

import { button, find, findAll } from "../page/dom.js";

/** @type {Record<string, (item: Element) => Element | null | undefined>} The item that each key leads to. */
const FLAME_MOVES = {
  ArrowUp: (item) => item.parentElement?.closest("li"),
  ArrowDown: (item) => item.querySelector(".zoomed") ?? item.querySelector("li"),
  ArrowLeft: (item) => item.previousElementSibling,
  ArrowRight: (item) => item.nextElementSibling,
};

/** @param {Element} item */
function boxOf(item) {
  return find(item, "span", HTMLElement);
}

class FlameGraph {
  /** @param {HTMLElement} graph */
  constructor(graph) {
    this.graph = graph;
    this.readout = graph.appendChild(document.createElement("div"));
    this.readout.className = "readout";
    /** @type {Element} */
    this.root = find(graph, "li", HTMLElement);
    this.picked = this.root;
    for (const item of findAll(graph, "li")) {
      const box = boxOf(item);
      box.role = "button";
      box.addEventListener("click", () => this.zoomTo(item));
    }
    this.root.addEventListener("keydown", (event) => event instanceof KeyboardEvent && this.pressKey(event));
    this.pick(this.root);
  }

  /**
   * Makes an item the graph's one stop for the Tab key, and spells it out. Those under it are listed as
   * buttons, since their boxes may be too narrow to read or to touch.
   * @param {Element} item
   */
  pick(item) {
    boxOf(this.picked).removeAttribute("tabindex");
    this.picked = item;
    boxOf(item).tabIndex = 0;
    const description = document.createElement("p");
    description.textContent = boxOf(item).title;
    const buttons = findAll(item, ":scope > ul > li").map((next) => {
      const made = button(boxOf(next).textContent ?? "", () => this.zoomTo(next));
      // The arrow keys lead to the same boxes.
      made.tabIndex = -1;
      return made;
    });
    this.readout.replaceChildren(description, ...(buttons.length ? ["Under it: ", ...buttons] : []));
  }

  /** @param {Element} item */
  moveTo(item) {
    this.pick(item);
    boxOf(item).focus();
  }

  /** @param {Element} item */
  zoomTo(item) {
    for (const each of findAll(this.graph, "li")) each.classList.toggle("zoomed", each.contains(item));
    this.moveTo(item);
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") {
      this.zoomTo(this.picked);
    } else if (event.key === "Escape") {
      this.zoomTo(this.root);
    } else if (event.key in FLAME_MOVES) {
      const next = FLAME_MOVES[event.key](this.picked) ?? this.picked;
      const isZoomedAway = next.getClientRects().length === 0;
      if (isZoomedAway) this.zoomTo(next);
      else this.moveTo(next);
    } else {
      return;
    }
    event.preventDefault();
  }
}

for (const graph of findAll(document, ".flames")) new FlameGraph(graph);
