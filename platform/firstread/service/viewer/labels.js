// The second tab: a pasted report, with its findings, sides, negations and unknown phrases marked on their words.

import { ask } from "./api.js";
import { byId, counted, element, say, words } from "./page.js";
import { setup } from "./setup.js";

const form = byId("report-form");
const PRECEDENCE = ["present", "uncertain", "absent", "unmatched", "side", "negation", "hedge"];
const PAUSE_MILLISECONDS = 300;
let underway = new AbortController();
let pause = 0;

function marksOf({ findings = [], unmatched = [], cue_words: cues = [] }) {
  return [
    ...findings.map(({ span, finding, status }) => ({ span, kind: status, title: `${words(finding)}: ${status}` })),
    ...unmatched.map(({ span }) => ({ span, kind: "unmatched", title: "Not in the lexicon" })),
    ...cues.map(({ span, kind }) => ({ span, kind, title: words(kind) })),
  ];
}

/** The text cut at every edge of a mark, since marks may share words. Spans count code points. */
function highlight(report, marks) {
  const characters = [...report];
  const edges = [...new Set([0, characters.length, ...marks.flatMap(({ span }) => span)])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const text = characters.slice(edges[index], end).join("");
    const covering = marks.filter(({ span }) => span[0] < end && end <= span[1]);
    const className = PRECEDENCE.find((kind) => covering.some((mark) => mark.kind === kind));
    return className
      ? element("mark", { className, title: covering.map((mark) => mark.title).join("\n") }, text)
      : text;
  });
}

function row({ finding, status, hedge, modifiers: { laterality = "", ...others } = {} }) {
  return element(
    "tr",
    { className: status },
    element("td", {}, words(finding)),
    element("td", { className: "call" }, hedge ? `${status} (${hedge})` : status),
    element("td", {}, laterality),
    element("td", {}, Object.values(others).join(", ").replaceAll("_", " ")),
  );
}

function show(status, labelled = {}) {
  const { findings = [], unmatched = [] } = labelled;
  say("label-status", status);
  byId("highlighted").replaceChildren(...highlight(byId("report").value, marksOf(labelled)));
  byId("mentions").tBodies[0].replaceChildren(...findings.map(row));
  byId("mentions").hidden = !findings.length;
  byId("unmatched")
    .querySelector("ul")
    .replaceChildren(...unmatched.map(({ text }) => element("li", {}, text)));
  byId("unmatched").hidden = !unmatched.length;
}

function verdict({ status, reason, complete, findings = [] }) {
  if (status !== "ok") return `Unlabelled. ${reason}`;
  if (!complete) return `${reason} Findings that it does not mention are unknown, not absent.`;
  return findings.length ? "" : "The report mentions no finding.";
}

function dropLabels() {
  clearTimeout(pause);
  underway.abort();
  show("");
}

async function label() {
  dropLabels();
  const { signal } = (underway = new AbortController());
  const report = byId("report").value;
  const [length, limit] = [[...report].length, setup.limits.report_characters];
  if (!report.trim()) return;
  if (length > limit)
    return show(`This report has ${counted(length, "character")}, and the limit is ${limit.toLocaleString("en")}.`);
  try {
    const labelled = await ask("v1/label", { report, cue_words: true }, signal);
    if (!signal.aborted) show(verdict(labelled), labelled);
  } catch (error) {
    if (!signal.aborted) show(error.message);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  label();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) label();
});
form.addEventListener("input", () => {
  dropLabels();
  pause = setTimeout(label, PAUSE_MILLISECONDS);
});
