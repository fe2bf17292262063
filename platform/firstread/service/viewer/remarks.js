// What stands beside the draft: warnings, the study's two overall probabilities, what they miss, and suggestions.

import { bar, byId, element, percent } from "./page.js";
import { mostCriticalFirst, phrase } from "./setup.js";

const OVERALL = { urgency: "Any critical finding", abnormal: "Any finding" };
const NAMED_AT_ONCE = 4;
const list = byId("suggestions").querySelector("ol");
const suggestionOf = new WeakMap();

/** Names the most critical in a <details>' summary, and the rest inside it. */
export function showNames(details, opening, names) {
  const phrases = mostCriticalFirst(names).map(phrase);
  const rest = phrases.splice(NAMED_AT_ONCE);
  const more = rest.length ? ` and ${rest.length} more` : "";
  const [summary, body] = details.children;
  summary.textContent = `${opening} ${phrases.join(", ")}${more}.`;
  body.textContent = rest.length ? `The others: ${rest.join(", ")}.` : "";
  details.classList.toggle("complete", !rest.length);
  details.hidden = !phrases.length;
}

function overall(title, probability) {
  const figure = element("strong", { className: "number" }, percent(probability));
  return element("div", {}, element("span", {}, title), figure, bar(probability));
}

function suggestionItem(suggestion, index) {
  const { probability, sentence } = suggestion;
  const key = index < 9 ? String(index + 1) : "";
  const made = element(
    "li",
    {},
    element("kbd", { ariaHidden: "true" }, key),
    element("button", { className: "look", title: "Show where the model looked" }, sentence),
    element("span", { className: "number" }, percent(probability)),
    element("button", { className: "add", ariaLabel: `Add to the draft: ${sentence}`, ariaKeyShortcuts: key }, "Add"),
  );
  suggestionOf.set(made, suggestion);
  return made;
}

/** For a reading, or with null, none. */
export function showRemarks(reading) {
  const { warnings = [], suggestions = [], not_assessed: unassessed = [], unchecked = [] } = reading ?? {};
  const given = Object.keys(OVERALL).filter((name) => reading?.[name] !== undefined);
  byId("warnings").replaceChildren(...warnings.map((warning) => element("p", {}, warning)));
  byId("overall").replaceChildren(
    ...given.map((name) =>
      overall(OVERALL[name] + (unchecked.includes(name) ? " (not checked at this site)" : ""), reading[name]),
    ),
  );
  const opening = given.length
    ? "These leave out critical findings that the model cannot judge:"
    : "Critical findings that the model cannot judge:";
  showNames(byId("unassessed"), opening, unassessed);
  showNames(
    byId("unchecked"),
    "Not checked on this site's patients:",
    unchecked.filter((name) => !OVERALL[name]),
  );
  list.replaceChildren(...suggestions.map(suggestionItem));
  byId("suggestions").hidden = !suggestions.length;
}

export function markAdded(isInDraft) {
  for (const item of list.children) {
    const added = isInDraft(suggestionOf.get(item).sentence);
    Object.assign(item.querySelector(".add"), { textContent: added ? "Added" : "Add", ariaDisabled: String(added) });
  }
}

export function onSuggestion(choose, add) {
  list.addEventListener("click", ({ target }) => {
    const suggestion = suggestionOf.get(target.closest("li"));
    if (!suggestion) return;
    if (target.matches(".add")) add(suggestion);
    choose(suggestion.finding);
  });
}
