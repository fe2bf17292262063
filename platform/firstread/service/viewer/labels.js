// The second tab: a pasted report, with its labels highlighted.

import { call } from "./api.js";
import { byId, element, words } from "./page.js";

const form = byId("report-form");
const PRECEDENCE = ["present", "uncertain", "absent"];
let underway = new AbortController();

/** The text cut at every edge of a mention, since mentions may share words. Spans count code points. */
function highlight(report, mentions) {
  const characters = [...report];
  const edges = [...new Set([0, characters.length, ...mentions.flatMap(({ span }) => span)])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const text = characters.slice(edges[index], end).join("");
    const covering = mentions.filter(({ span }) => span[0] < end && end <= span[1]);
    const className = PRECEDENCE.find((status) => covering.some((mention) => mention.status === status));
    const title = covering.map(({ finding, status }) => `${words(finding)}: ${status}`).join("\n");
    return className ? element("mark", { className, title }, text) : text;
  });
}

function row({ finding, status, modifiers = {} }) {
  return element(
    "tr",
    { className: status },
    element("td", {}, words(finding)),
    element("td", { className: "call" }, status),
    element("td", {}, Object.values(modifiers).join(", ").replaceAll("_", " ")),
  );
}

function show(status, report = "", mentions = []) {
  byId("label-status").textContent = status;
  byId("highlighted").replaceChildren(...highlight(report, mentions));
  byId("mentions").tBodies[0].replaceChildren(...mentions.map(row));
  byId("mentions").hidden = !mentions.length;
}

async function label() {
  underway.abort();
  const { signal } = (underway = new AbortController());
  const report = byId("report").value;
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ report }) };
  try {
    const { status, reason, findings = [] } = await (await call("v1/label", { ...request, signal })).json();
    if (status !== "ok") show(`Unlabelled: ${reason}`);
    else show(findings.length ? "" : "The report mentions no finding.", report, findings);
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
form.addEventListener("input", (event) => {
  if (event.inputType === "insertFromPaste") label();
});
