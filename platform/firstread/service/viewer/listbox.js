// What the list of findings and the worklist do alike: groups of options, of which one is selected.

import { element } from "./page.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

export class Listbox {
  #list;
  #values = new WeakMap();

  constructor(list) {
    this.#list = list;
  }

  option(value, properties, ...children) {
    const made = element("div", { role: "option", ariaSelected: "false", ...properties }, ...children);
    this.#values.set(made, value);
    return made;
  }

  /** `groups` holds each group's title and options. Those with no option are left out. */
  show(groups) {
    const group = ([title, options]) =>
      element(
        "div",
        { role: "group", ariaLabel: title },
        element("div", { className: "group-name", ariaHidden: "true" }, title),
        ...options,
      );
    this.#list.replaceChildren(...groups.filter(([, options]) => options.length).map(group));
  }

  select(value) {
    for (const option of this.#options) option.ariaSelected = String(this.#values.get(option) === value);
    this.#list.setAttribute("aria-activedescendant", this.#selected?.id ?? "");
  }

  /** Scrolls the list alone. `scrollIntoView` would also move the page, and the draft with it. */
  reveal() {
    if (!this.#selected) return;
    const [list, option] = [this.#list, this.#selected].map((each) => each.getBoundingClientRect());
    const heading = this.#selected.parentElement.firstChild.offsetHeight;
    this.#list.scrollTop += Math.min(option.top - list.top - heading, Math.max(0, option.bottom - list.bottom));
  }

  /** The value that lies `steps` below the selected one, stopping at either end of the list. */
  neighbour(steps) {
    const options = this.#options;
    const index = options.indexOf(this.#selected) + steps;
    return this.#values.get(options[Math.min(options.length - 1, Math.max(0, index))]);
  }

  onChoice(choose) {
    const chooseTarget = ({ target }) => choose(this.#values.get(target.closest("[role=option]")));
    // The list may be redrawn before the button comes up again. A click without a count comes from no mouse.
    this.#list.addEventListener("mousedown", (event) => event.button || chooseTarget(event));
    this.#list.addEventListener("click", (event) => event.detail || chooseTarget(event));
    this.#list.addEventListener("keydown", (event) => {
      if (!STEPS[event.key]) return;
      event.preventDefault();
      choose(this.neighbour(STEPS[event.key]));
    });
  }

  get #options() {
    return [...this.#list.querySelectorAll("[role=option]")];
  }

  get #selected() {
    return this.#list.querySelector("[aria-selected=true]");
  }
}
