// Single keys for everything. They rest while a text box has the focus, and Esc leaves the box.

import { choose, nextFilm } from "./desk.js";
import { findingList } from "./findings.js";
import { byId } from "./page.js";
import { zoom } from "./viewport.js";

const TYPED_IN = "textarea, select, input[type=search]";
const press = (id) => () => byId(id).hidden || byId(id).click();
const focus = (id) => () => byId(id).focus();
const addSuggestion = (index) => () => byId("suggestions").querySelectorAll(".add")[index]?.click();

export function listenForKeys(stepStudy) {
  const repeating = {
    n: () => stepStudy(1),
    p: () => stepStudy(-1),
    j: () => choose(findingList.neighbour(1)),
    k: () => choose(findingList.neighbour(-1)),
    "+": () => zoom(1.25),
    "=": () => zoom(1.25),
    "-": () => zoom(0.8),
  };
  const once = {
    o: press("open"),
    w: press("list-toggle"),
    s: focus("search"),
    d: press("done"),
    v: nextFilm,
    h: press("overlay"),
    i: press("invert"),
    0: press("reset"),
    "/": focus("filter"),
    e: focus("draft"),
    f: press("next-field"),
    c: press("copy"),
    "?": press("help"),
    ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, addSuggestion(index)])),
  };
  document.addEventListener("keydown", (event) => {
    if (byId("film-page").hidden || document.querySelector("dialog[open]")) return;
    if (event.target.matches(TYPED_IN)) return leaveBox(event);
    const key = event.key.toLowerCase();
    const action = repeating[key] ?? (event.repeat ? null : once[key]);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** From a search box, Enter and the down arrow go on to the list that it narrows. */
function leaveBox(event) {
  const list = byId(event.target.getAttribute("aria-controls"));
  if (event.key === "Escape") byId("stage").focus({ preventScroll: true });
  if (!list || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  list.focus();
  list.querySelector("[role=option]")?.click();
}
