// The list of findings: what the draft names comes first, and percentages are kept apart from scores that only rank.

import { Listbox } from "./listbox.js";
import { bar, byId, element, percent, say, words } from "./page.js";
import { concerns, drafted, parseLabel, sideOf } from "./reading.js";
import { phrase } from "./setup.js";

export const findingList = new Listbox(byId("findings"));
const GROUPS = {
  described: "Described by you. The number is not a probability: use it only to compare films",
  drafted: "Present or hedged, most critical first",
  suggested: "Worth a look",
  indeterminate: "Neither stated nor ruled out",
  absent: "Ruled out",
  not_assessed: "Not assessed",
  ranked: "Not assessed. These numbers are not probabilities: use them only to compare films",
};
let reading = null;
let described = new Set();
let chosen = null;

function groupOf(name, score, stated, leading) {
  if (described.has(name)) return "described";
  if (stated.includes(name) || score.call === "present") return "drafted";
  if (leading.includes(name)) return "suggested";
  return score.call === "not_assessed" && !score.calibrated ? "ranked" : score.call;
}

function option({ name, score, group }) {
  // A parent may follow its kinds' calls, with no probability of its own.
  const rank = ["described", "ranked"].includes(group) ? score.probability.toFixed(2) : "";
  const call = group !== "drafted" ? "" : score.call === "present" ? "present" : "hedged";
  const side = sideOf(reading, name);
  const made = findingList.option(
    name,
    { id: `finding-${name}`, className: `${score.call} ${group}` },
    element(
      "span",
      { className: "name" },
      words(name),
      side ? element("span", { className: "side" }, `, ${side}`) : "",
    ),
    element("span", { className: "call" }, call),
    element("span", { className: "number" }, score.calibrated ? percent(score.probability) : rank),
    score.calibrated ? bar(score.probability) : "",
  );
  made.dataset.finding = name;
  return made;
}

/** Its name, and the draft's words for it. A shared sentence lends all its words but the other findings' names. */
function searchText(name) {
  const { sentences = [], suggestions = [] } = reading;
  const own = sentences.flatMap(({ text, labels }) => {
    const names = labels.map((label) => parseLabel(label).finding);
    const others = names.filter((each) => each !== name).flatMap((each) => phrase(each).split(" "));
    return names.includes(name)
      ? text
          .toLowerCase()
          .split(/\W+/)
          .filter((word) => !others.includes(word))
      : [];
  });
  const suggested = suggestions.filter((each) => each.finding === name).map((each) => each.sentence);
  return [words(name), phrase(name), ...own, ...suggested].join(" ").toLowerCase();
}

function showList() {
  const [stated, leading] = reading ? [drafted(reading), concerns(reading)] : [];
  const wanted =
    byId("filter")
      .value.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const place = ({ name }) => (leading.includes(name) ? leading.indexOf(name) : leading.length);
  const rows = Object.entries(reading?.findings ?? {})
    .filter(([name]) => wanted.every((word) => searchText(name).includes(word)))
    .map(([name, score]) => ({ name, score, group: groupOf(name, score, stated, leading) }))
    .sort(
      (a, b) =>
        place(a) - place(b) || b.score.calibrated - a.score.calibrated || b.score.probability - a.score.probability,
    );
  const optionsOf = (group) => rows.filter((row) => row.group === group).map(option);
  findingList.show(Object.entries(GROUPS).map(([group, title]) => [title, optionsOf(group)]));
  findingList.select(chosen);
  say("no-findings", reading && !rows.length ? "No finding has those words." : "");
}

export function showFindings(shown, describedNames) {
  [reading, described, chosen] = [shown, describedNames, null];
  byId("filter").value = "";
  byId("findings").hidden = byId("filter").hidden = !reading;
  showList();
  byId("findings").scrollTop = 0;
}

export function markFinding(name) {
  findingList.select((chosen = name));
  findingList.reveal();
}

byId("filter").addEventListener("input", showList);
