// The draft as plain text: where its sentences and open fields lie, and what a suggestion changes in it.

import { parseLabel } from "./reading.js";
import { phrase } from "./setup.js";

const FIELD = String.raw`\[[^\[\]\n]*\]`;
const SENTENCE_START = String.raw`(?<=^|[.:!?\]\n)*•-]\s*)`;
const AFTER_FINDINGS = /\n\s*(impression|conclusion|opinion|summary|recommendation|not assessed)s?\b/i;
const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** The open fields of a text, and those of the reading's sentences that still stand in it word for word. */
export function piecesOf(text, { sentences = [], suggestions = [] }) {
  const known = new Map([
    ...suggestions.map(({ sentence, finding }) => [sentence, { labels: [{ status: "yes", finding }] }]),
    ...sentences.map((each) => [each.text, { labels: each.labels.map(parseLabel), section: each.section }]),
  ]);
  const longestFirst = [...known.keys()].sort((a, b) => b.length - a.length);
  const pattern = [FIELD, ...longestFirst.map((sentence) => SENTENCE_START + escaped(sentence))].join("|");
  return [...text.matchAll(new RegExp(pattern, "g"))].map(({ 0: text, index: start }) => {
    return { text, start, end: start + text.length, isField: text.startsWith("["), labels: [], ...known.get(text) };
  });
}

/** Whether a piece says nothing but that this finding is doubtful, or is not there. */
function givesWayTo(piece, finding) {
  if (piece.isField)
    return new RegExp(String.raw`^\[(there is )?no (focal )?${escaped(phrase(finding))}( is \w+)?\.\]$`, "i").test(
      piece.text,
    );
  return piece.labels.length === 1 && piece.labels[0].finding === finding && piece.labels[0].status === "maybe";
}

/** Such as "None of the assessed findings is detected", which a further finding may make untrue. */
function isAllClear({ text, isField, labels, section }) {
  if (isField || text.startsWith("Not assessed:")) return false;
  return section === "impression" ? labels.every((label) => label.status === "no") : !labels.length;
}

/** On a line of its own where the findings have headings, so that it falls under none of them. */
function appendedToFindings(text, sentence) {
  const start = Math.max(0, text.search(/^\s*findings\b/im));
  const [findings] = text.slice(start).split(AFTER_FINDINGS);
  const end = start + findings.trimEnd().length;
  const gap = !end ? "" : findings.trim().includes("\n") ? "\n" : " ";
  return text.slice(0, end) + gap + sentence + text.slice(end);
}

/** The sentence replaces the finding's hedge or open denial, or else ends the findings. An all-clear reopens as a field. */
export function withSuggestion(text, reading, { finding, sentence }) {
  const pieces = piecesOf(text, reading);
  for (const piece of pieces.toReversed()) {
    const replacement = givesWayTo(piece, finding) ? sentence : isAllClear(piece) ? `[${piece.text}]` : piece.text;
    text = text.slice(0, piece.start) + replacement + text.slice(piece.end);
  }
  return pieces.some((piece) => givesWayTo(piece, finding)) ? text : appendedToFindings(text, sentence);
}
