// What stands beside the draft: warnings, suggestions, and the critical findings that the model cannot judge.

import { byId, element, percent, words } from "./page.js";

function suggestionItem(suggestion, add) {
  const { finding, probability, sentence } = suggestion;
  const look = element("button", { className: "look", title: "Show where the model looked" }, sentence);
  look.dataset.finding = finding;
  const button = element("button", { ariaLabel: `Add to the draft: ${sentence}` }, "Add");
  button.addEventListener("click", () => {
    button.disabled = true;
    add(suggestion);
  });
  return element("li", {}, look, element("span", { className: "number" }, percent(probability)), button);
}

/** For a reading, or with null, none. `add` puts a suggestion's sentence in the draft. */
export function showRemarks(reading, add) {
  const { warnings = [], suggestions = [], not_assessed: unassessed = [] } = reading ?? {};
  byId("warnings").replaceChildren(...warnings.map((warning) => element("p", {}, warning)));
  byId("suggestions").querySelector("ul").replaceChildren(...suggestions.map((each) => suggestionItem(each, add)));
  byId("suggestions").hidden = !suggestions.length;
  const [summary, names] = byId("unassessed").children;
  summary.textContent = `Critical findings that this model cannot judge: ${unassessed.length}`;
  names.textContent = unassessed.map(words).join(", ");
  byId("unassessed").hidden = !unassessed.length;
}

export function onSuggestion(choose) {
  byId("suggestions").addEventListener("click", (event) => choose(event.target.dataset.finding));
}
