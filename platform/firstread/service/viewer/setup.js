// What the service says of itself: its model, its limits, and the lexicon's words and weights for the findings.

import { ask, showTrouble } from "./api.js";
import { byId, words } from "./page.js";

export const setup = { findings: {}, limits: {}, has_store: false };

export function showModel(id, synthetic) {
  byId("model").textContent = `Model ${id}`;
  byId("synthetic").hidden = !synthetic;
}

export async function loadSetup() {
  try {
    const first = !setup.model;
    Object.assign(setup, await ask("v1/viewer"));
    if (first) showModel(setup.model.id, setup.model.synthetic);
    byId("welcome-store").hidden = !setup.has_store;
    byId("keeping").textContent = setup.has_store
      ? "They are kept in the service's store."
      : "They are read and not kept.";
  } catch (error) {
    showTrouble(error.message);
  }
}

export const criticality = (name) => setup.findings[name]?.criticality ?? 0;

export const mostCriticalFirst = (names) => [...names].sort((a, b) => criticality(b) - criticality(a));

/** As a draft words it: "pulmonary edema" for edema. */
export const phrase = (name) => setup.findings[name]?.phrase ?? words(name).toLowerCase();
