// The chosen finding's call in words, and each aspect's share of its score.

import { bar, byId, element, percent, say, words } from "./page.js";
import { sideOf } from "./reading.js";

const VERDICTS = {
  present: "Called present.",
  indeterminate: "Neither stated nor ruled out.",
  absent: "Ruled out.",
  not_assessed: "Not assessed: the draft neither claims nor denies it.",
};

function aspectRow(aspect, share, greatest) {
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, words(aspect)),
    element("td", {}, bar(share / greatest)),
    element("td", { className: "number" }, percent(share)),
  );
}

export function titleOf(reading, name) {
  return [words(name), sideOf(reading, name)].filter(Boolean).join(", ");
}

/** For a finding of a reading, or with no name, for none. */
export function showEvidence(reading, name) {
  byId("evidence").hidden = !name;
  if (!name) return;
  const { call, calibrated, probability, seen, places, aspects = {} } = reading.findings[name];
  const amount = calibrated
    ? `Probability ${percent(probability)}.`
    : `Score ${probability.toFixed(2)}, not a probability.`;
  const shares = Object.entries(aspects).sort(([, a], [, b]) => b - a);
  byId("evidence-title").textContent = titleOf(reading, name);
  byId("verdict").textContent = `${VERDICTS[call]} ${amount}${seen ? "" : " Training had no case of it."}`;
  say("places", places ? `Left side ${percent(places.left)}, right side ${percent(places.right)}.` : "");
  byId("aspects").tBodies[0].replaceChildren(
    ...shares.map(([aspect, share]) => aspectRow(aspect, share, shares[0][1])),
  );
  byId("aspects").hidden = !shares.length;
}
