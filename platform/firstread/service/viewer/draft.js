// The draft: its edits, its open fields, and each sentence's tie to the findings that it rests on.

import { box, changeText, copyText, selectMark, showMarks, startEditing } from "./editor.js";
import { byId, counted, say } from "./page.js";
import { markAdded } from "./remarks.js";
import { announce } from "./study.js";
import { piecesOf, withSuggestion } from "./wording.js";

const TONES = { yes: "present", maybe: "indeterminate" };
let study = null;
let pieces = [];
let chosen = null;

const report = () => study?.reading?.report ?? "";
const fields = () => pieces.filter((piece) => piece.isField);
const restsOn = (piece, name) => piece.labels.some((label) => label.finding === name);

function refresh() {
  const edited = box().value !== report();
  pieces = piecesOf(box().value, study?.reading ?? {});
  showMarks(
    pieces.map((piece) => {
      const className = piece.isField ? "field" : (TONES[piece.labels[0]?.status] ?? "");
      return { ...piece, properties: { className, ariaCurrent: String(restsOn(piece, chosen)) } };
    }),
  );
  markAdded((sentence) => pieces.some((piece) => piece.text === sentence));
  byId("copy").disabled = !box().value;
  byId("revert").disabled = !edited && (study?.reverted ?? null) === null;
  byId("revert").textContent = edited || byId("revert").disabled ? "Revert" : "Undo revert";
  byId("fields").hidden = !fields().length;
  byId("next-field").textContent = counted(fields().length, "open field");
  byId("read-again").hidden = !edited || study.editedReading.report === report();
  const stillOpen = fields().length ? `, with ${counted(fields().length, "open field")}` : "";
  say("copied", study?.copied === box().value ? `Copied${stillOpen}` : "");
}

/** The study's edits if it has any, and otherwise exactly its reading's `report`. */
export function showDraft(shown) {
  const isSame = shown === study;
  [study, chosen] = [shown, null];
  const text = study.edits ?? report();
  if (!isSame || text !== box().value) startEditing(text, Boolean(text || report()));
  say("notice", study.reading?.notice ?? "");
  refresh();
}

export function markSentences(name) {
  chosen = name;
  refresh();
}

export function addSuggestion(suggestion) {
  if (!pieces.some((piece) => piece.text === suggestion.sentence)) {
    changeText(withSuggestion(box().value, study.reading, suggestion));
  }
}

function selectField(field) {
  if (field) selectMark(field, pieces.indexOf(field));
  return Boolean(field);
}

const fieldAhead = () => fields().find((field) => field.end > box().selectionEnd);
const fieldBehind = () => fields().findLast((field) => field.end <= box().selectionStart);

/** Keeps the selected field's words, without their brackets. A blank such as [***] has none to keep. */
function confirmField() {
  const field = fields().find(({ start, end }) => start === box().selectionStart && end === box().selectionEnd);
  if (!field) return false;
  if (/[\p{L}\p{N}]/u.test(field.text)) {
    changeText(box().value.slice(0, field.start) + field.text.slice(1, -1) + box().value.slice(field.end));
  }
  selectField(fieldAhead());
  return true;
}

/** Whether the key was used. Past the last field, Tab leaves the draft as usual. */
function useKey({ key, shiftKey, ctrlKey, metaKey, isComposing }) {
  if (key === "Tab") return selectField(shiftKey ? fieldBehind() : fieldAhead());
  if (key !== "Enter" || isComposing) return false;
  if (!ctrlKey && !metaKey) return confirmField();
  byId("copy").click();
  return true;
}

/** The caret chooses the finding of the sentence that it enters, by mouse or by keyboard. */
export function onSentence(choose) {
  document.addEventListener("selectionchange", () => {
    if (document.activeElement !== box()) return;
    const caret = box().selectionStart;
    const piece = pieces.find(({ start, end }) => start <= caret && caret <= end);
    if (piece?.labels.length && !restsOn(piece, chosen)) choose(piece.labels[0].finding);
  });
}

byId("editor").addEventListener("input", () => {
  const wasAtRisk = study.hasUncopiedEdits;
  if (study.edits === null) study.editedReading = study.reading;
  study.edits = box().value === report() ? null : box().value;
  refresh();
  if (study.hasUncopiedEdits !== wasAtRisk) announce();
});
byId("editor").addEventListener("keydown", (event) => useKey(event) && event.preventDefault());
byId("next-field").addEventListener("click", () => selectField(fieldAhead() ?? fields()[0]));
byId("revert").addEventListener("click", () => {
  const restored = study.edits === null ? study.reverted : report();
  study.reverted = study.edits;
  changeText(restored);
});
byId("copy").addEventListener("click", () => {
  if (!copyText()) return say("copied", "Not copied");
  study.copied = box().value;
  refresh();
  announce();
});
