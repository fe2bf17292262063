// The draft as editable text, each sentence tied to the findings that it rests on.

import { byId, element } from "./page.js";
import { showRemarks } from "./remarks.js";

const draft = byId("draft");
let drafted = null;

// A fine label reads type|status|finding|modifier|...
const findingOf = (label) => label.split("|")[2];
const findingsOf = (sentence) => sentence.dataset.findings.split(" ");

function sentenceSpan({ section, text, labels }, findings) {
  const names = labels.map(findingOf).filter((name) => Object.hasOwn(findings, name));
  const aside = text.startsWith("Not assessed:") ? "aside" : text.startsWith("[") ? "field" : "";
  const span = element("span", { className: names.length ? findings[names[0]].call : aside }, text);
  if (names.length) span.dataset.findings = names.join(" ");
  span.dataset.section = section;
  return span;
}

/** What lies between sentences: spaces, line breaks and the sections' headings. */
function between(text) {
  return text.split(/^([A-Z][A-Z ]+:)/m).map((part, index) => (index % 2 ? element("span", { className: "section" }, part) : part));
}

/** Show a reading's draft, or with null, none. Until it is edited, the text is exactly the reading's `report`. */
export function showDraft(reading) {
  drafted = reading;
  let rest = reading?.report ?? "";
  draft.replaceChildren();
  for (const sentence of reading?.sentences ?? []) {
    const start = rest.indexOf(sentence.text);
    if (start < 0) continue;
    draft.append(...between(rest.slice(0, start)), sentenceSpan(sentence, reading.findings));
    rest = rest.slice(start + sentence.text.length);
  }
  draft.append(rest);
  draft.contentEditable = reading?.report ? "plaintext-only" : "false";
  byId("copy").disabled = !reading?.report;
  byId("revert").disabled = true;
  byId("copied").textContent = "";
  byId("notice").textContent = reading?.notice ?? "";
  showRemarks(reading, addSentence);
}

/** At the end of the findings: on a line of its own where those have headings, so that it falls under none. */
function addSentence({ finding, sentence }) {
  const findings = [...draft.querySelectorAll("[data-section=findings]")];
  const span = element("span", { className: "present" }, sentence);
  Object.assign(span.dataset, { findings: finding, section: "findings" });
  const gap = /findings:?\s*\n/i.test(drafted.report) ? "\n" : " ";
  if (findings.length) findings.at(-1).after(gap, span);
  else draft.append(gap, span);
  draft.dispatchEvent(new Event("input"));
}

export const isEdited = () => !byId("revert").disabled;

export function markSentences(name) {
  for (const sentence of draft.querySelectorAll("[data-findings]")) {
    sentence.ariaCurrent = String(findingsOf(sentence).includes(name));
  }
}

/** The caret chooses the finding of the sentence that it enters, by mouse or by keyboard. */
export function onSentence(choose) {
  document.addEventListener("selectionchange", () => {
    const sentence = getSelection().focusNode?.parentElement?.closest("#draft [data-findings]");
    if (sentence && sentence.ariaCurrent !== "true") choose(findingsOf(sentence)[0]);
  });
}

draft.addEventListener("input", () => {
  byId("revert").disabled = false;
  byId("copied").textContent = "";
});
byId("revert").addEventListener("click", () => showDraft(drafted));
byId("copy").addEventListener("click", () => {
  // navigator.clipboard is missing from a page served over plain HTTP to another machine.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", draft.innerText);
    event.preventDefault();
  }, { once: true });
  byId("copied").textContent = document.execCommand("copy") ? "Copied" : "Not copied";
});
