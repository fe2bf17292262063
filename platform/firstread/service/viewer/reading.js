// What the viewer works out from a reading.

import { mostCriticalFirst } from "./setup.js";

const SIDES = ["left", "right", "bilateral"];

/** A fine label reads type|status|finding|modifier|... */
export function parseLabel(label) {
  const [, status, finding, ...modifiers] = label.split("|");
  return { status, finding, side: modifiers.find((modifier) => SIDES.includes(modifier)) };
}

const labelsOf = ({ labels = [], sentences = [] }) =>
  [...labels, ...sentences.flatMap((each) => each.labels)].map(parseLabel);

/** The findings that the draft states or hedges, the most critical first. */
export function drafted(reading) {
  const labels = labelsOf(reading);
  const names = ["yes", "maybe"].flatMap((status) => labels.filter((label) => label.status === status));
  return mostCriticalFirst(new Set(names.map((label) => label.finding)));
}

/** What a radiologist should look at, in order: what the draft names, then the suggestions. */
export function concerns(reading) {
  const suggested = (reading.suggestions ?? []).map((each) => each.finding);
  return [...new Set([...drafted(reading), ...suggested])];
}

export function sideOf(reading, name) {
  const stated = labelsOf(reading).find((label) => label.finding === name && label.status !== "no")?.side;
  const sentence = reading.suggestions?.find((each) => each.finding === name)?.sentence.toLowerCase() ?? "";
  return stated ?? SIDES.find((side) => new RegExp(`\\b${side}\\b`).test(sentence));
}
