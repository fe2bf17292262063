// The dialog in which a radiologist describes a finding that the model was not trained on.

import { byId } from "./page.js";

const [dialog, form, problem] = ["describe-dialog", "describe-form", "describe-problem"].map(byId);
let underway = new AbortController();

/** Adds the finding to the study's reading, and gives its name. */
async function lookFor(study, signal) {
  const { name, ...description } = Object.fromEntries(new FormData(form));
  const { reading, described } = study;
  const { findings, model } = await study.readWith({ describe: JSON.stringify({ [name]: description }) }, signal);
  signal.throwIfAborted();
  if (model !== reading.model) throw new Error("The service now has another model than the one that read this film.");
  const added = Object.keys(findings).find((each) => described.has(each) || !Object.hasOwn(reading.findings, each));
  if (!added) throw new Error("The model already has a finding of that name.");
  reading.findings[added] = findings[added];
  described.add(added);
  return added;
}

function showBusy(busy) {
  problem.textContent = "";
  Object.assign(byId("describe-submit"), { disabled: busy, textContent: busy ? "Looking…" : "Look for it" });
}

export function closeDescribing() {
  underway.abort();
  dialog.close();
}

/** The description stays in the form, to be tried on the next film. */
export function onDescribed(currentStudy, show) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { signal } = (underway = new AbortController());
    showBusy(true);
    try {
      const added = await lookFor(currentStudy(), signal);
      dialog.close();
      show(added);
    } catch (error) {
      if (signal.aborted) return;
      showBusy(false);
      problem.textContent = error.message;
    }
  });
}

byId("describe").addEventListener("click", () => {
  showBusy(false);
  dialog.showModal();
});
byId("describe-cancel").addEventListener("click", closeDescribing);
dialog.addEventListener("cancel", closeDescribing);
