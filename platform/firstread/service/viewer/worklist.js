// The worklist: the files opened here, then the store's studies. Those that could not be read lead each group.

import { droppedStudies } from "./dropped.js";
import { Listbox } from "./listbox.js";
import { byId, counted, element, percent, say } from "./page.js";
import { drafted, sideOf } from "./reading.js";
import { showNames } from "./remarks.js";
import { mostCriticalFirst, phrase, setup } from "./setup.js";
import { isLongest, storedStudies, unlistedCount } from "./stored.js";

export const studyList = new Listbox(byId("studies"));
const TIME = new Intl.DateTimeFormat([], { timeStyle: "short" });
const DAY_AND_TIME = new Intl.DateTimeFormat([], {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
let drawn = "";

export const query = () => ({
  order: byId("order").value,
  search: byId("search").value.trim(),
  include_done: byId("show-done").checked,
});

function sorted(list, order) {
  const urgency = ({ summary }) => (order === "urgency" ? (summary?.urgency ?? summary?.abnormal ?? -1) : 0);
  return list.toSorted((a, b) => !!b.failure - !!a.failure || urgency(b) - urgency(a) || b.time - a.time);
}

function gist({ summary, failure }) {
  if (!summary) return failure?.reason ?? "Reading…";
  const named = (names) =>
    names.map((name) => [sideOf(summary, name), phrase(name)].filter(Boolean).join(" ")).join(", ");
  const suggested = mostCriticalFirst((summary.suggestions ?? []).map((each) => each.finding));
  const parts = [named(drafted({ labels: summary.labels })), suggested.length && `possibly ${named(suggested)}`];
  return parts.filter(Boolean).join("; ") || "Nothing stated or suggested";
}

const when = (time) => (time.toDateString() === new Date().toDateString() ? TIME : DAY_AND_TIME).format(time);

function rowOf(study) {
  const { summary, failure } = study;
  const notes = [
    when(study.time),
    study.filmCount > 1 && counted(study.filmCount, "film"),
    summary?.warnings?.length && counted(summary.warnings.length, "warning"),
    study.hasUncopiedEdits && "edits not copied",
    study.done && "done",
  ];
  return {
    id: study.id,
    className: failure ? "unread" : study.done ? "done" : "",
    title: study.title,
    figure: failure ? "Not read" : summary?.urgency === undefined ? "" : `urgency ${percent(summary.urgency)}`,
    gist: gist(study),
    notes: notes.filter(Boolean).join(" · "),
  };
}

function option(study) {
  const { id, className, title, figure, gist, notes } = rowOf(study);
  return studyList.option(
    study,
    { id, className },
    element("span", { className: "name", title }, title),
    element("span", { className: "number" }, figure),
    element("span", { className: "gist", title: gist }, gist),
    element("span", { className: "notes" }, notes),
  );
}

function showUrgencyNote(summaries) {
  const hasUrgency = summaries.some((summary) => summary.urgency !== undefined);
  const unassessed = new Set(summaries.flatMap((summary) => summary.not_assessed ?? []));
  byId("urgency-note").hidden = !summaries.length;
  say(
    "urgency-meaning",
    hasUrgency ? "Urgency is the probability of a critical finding." : "This model gives no urgency.",
  );
  byId("urgency-unchecked").hidden = !summaries.some((summary) => summary.unchecked?.includes("urgency"));
  showNames(byId("uncovered"), hasUrgency ? "It leaves out" : "It cannot judge", unassessed);
}

export function showWorklist(open) {
  const { order, search, include_done: includeDone } = query();
  const isWanted = (study) =>
    study.matches(search.toLowerCase()) && (includeDone || !study.done || study === open || study.hasUncopiedEdits);
  // With a store, a dropped file is kept there too.
  const droppedIds = new Set(droppedStudies().map((study) => study.storeId));
  const isTwin = (study) => droppedIds.has(study.storeId) && study !== open && !study.hasUncopiedEdits;
  const groups = [
    ["Opened here", sorted(droppedStudies().filter(isWanted), order)],
    ["Received", storedStudies(open).filter((study) => isWanted(study) && !isTwin(study))],
  ];
  const listed = groups.flatMap(([, members]) => members);
  // Most refreshes change nothing, and a row must not be replaced under a click.
  const rows = JSON.stringify(listed.map(rowOf));
  if (rows !== drawn) studyList.show(groups.map(([title, members]) => [title, members.map(option)]));
  drawn = rows;
  studyList.select(open);

  showUrgencyNote(listed.map((study) => study.summary).filter(Boolean));
  say("no-studies", listed.length ? "" : search ? "No study has that accession number." : "No study is waiting.");
  say(
    "more",
    unlistedCount() ? `${isLongest() ? "Search for" : "Show"} ${unlistedCount().toLocaleString("en")} more` : "",
  );
  byId("more").disabled = isLongest();
  byId("list-toggle").hidden = !setup.has_store && droppedStudies().length < 2;
  byId("worklist").hidden = byId("list-toggle").hidden || byId("list-toggle").ariaPressed === "false";
  Object.assign(byId("done"), {
    hidden: byId("list-toggle").hidden,
    disabled: !open,
    ariaPressed: String(Boolean(open?.done)),
  });
}
