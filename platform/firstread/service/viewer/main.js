// Opens a film, and keeps the lightbox, the findings and the draft on the same film and the same finding.

import { call, upload } from "./api.js";
import { isEdited, markSentences, onSentence, showDraft } from "./draft.js";
import { clearFindings, neighbour, onChoice, showEvidence, showFindings } from "./findings.js";
import "./labels.js";
import { clearFilm, showFilm, showHeat, zoom } from "./lightbox.js";
import { byId, showProblem, words } from "./page.js";
import { onSuggestion } from "./remarks.js";

let study = { underway: new AbortController() };

function choose(name) {
  const score = study.reading?.findings[name];
  if (!score) return;
  showEvidence(name, score);
  markSentences(name);
  showHeat(score, study.reading.size, `${words(name)}, ${score.call.replace("_", " ")}: where the model looked`);
}

function showStatus(text, refused = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("refused", refused);
}

function showModel(id, synthetic) {
  byId("model").textContent = `Model ${id}`;
  byId("synthetic").hidden = !synthetic;
}

function showReading(reading) {
  study.reading = reading;
  const count = (wanted) => Object.values(reading.findings).filter((score) => score.call === wanted).length;
  const calls = ["present", "indeterminate", "absent", "not_assessed"].filter(count);
  showStatus(calls.map((each) => `${count(each)} ${each.replace("_", " ")}`).join(" · "));
  showModel(reading.model, reading.synthetic);
  showFindings(reading.findings, study.described);
  showDraft(reading);
  byId("film-name").append(`\n${reading.size.join(" × ")}`);
  byId("describe").disabled = false;
  // A film with nothing stated or suggested opens bare.
  if (count("present") || reading.suggestions?.length) choose(neighbour(1));
}

async function openFilm(file) {
  if (!file || (isEdited() && !confirm("Discard your edits to the draft?"))) return;
  // Nothing of the last patient stays on screen, or arrives late.
  study.underway.abort();
  study = { file, described: new Set(), underway: new AbortController() };
  const { signal } = study.underway;
  showTab(byId("film-tab"));
  showProblem("");
  clearFilm(file.name);
  clearFindings();
  showDraft(null);
  byId("describe").disabled = true;
  showStatus("Reading…");
  const [picture, reading] = await Promise.allSettled([
    upload("v1/preview", { image: file }, signal).then((response) => response.blob()),
    upload("v1/read", { image: file, heat_maps: true }, signal).then((response) => response.json()),
  ]);
  if (signal.aborted) return;
  if (picture.value) showFilm(picture.value);
  if (reading.value) showReading(reading.value);
  else showStatus(`${reading.reason.refused ? "Refused" : "Not read"}. ${reading.reason.message}`, true);
  if (reading.value && !picture.value) showProblem(`The film cannot be shown. ${picture.reason.message}`);
}

async function lookFor(event) {
  event.preventDefault();
  const { name, ...description } = Object.fromEntries(new FormData(event.target));
  const { file, reading, described, underway } = study;
  const fields = { image: file, heat_maps: true, describe: JSON.stringify({ [name]: description }) };
  const known = new Set(Object.keys(reading.findings).filter((each) => !described.has(each)));
  byId("describe-problem").textContent = "";
  event.submitter.disabled = true;
  try {
    const { findings, model } = await (await upload("v1/read", fields, underway.signal)).json();
    if (model !== reading.model) throw new Error("The service has a new model. Open the film again.");
    const added = Object.keys(findings).find((each) => !known.has(each));
    if (!added) throw new Error("The model already has a finding of that name.");
    reading.findings[added] = findings[added];
    described.add(added);
    showFindings(reading.findings, described);
    byId("describe-dialog").close();
    choose(added);
  } catch (error) {
    byId("describe-problem").textContent = error.message;
  }
  event.submitter.disabled = false;
}

const tabs = [...document.querySelectorAll("[role=tab]")];

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

const press = (id) => () => byId(id).click();
const SHORTCUTS = {
  o: press("open"),
  h: press("overlay"),
  i: press("invert"),
  0: press("reset"),
  j: () => choose(neighbour(1)),
  k: () => choose(neighbour(-1)),
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
};

for (const tab of tabs) tab.addEventListener("click", () => showTab(tab));
onChoice(choose);
onSentence(choose);
onSuggestion(choose);
byId("open").addEventListener("click", press("file"));
byId("file").addEventListener("change", ({ target }) => {
  openFilm(target.files[0]);
  target.value = "";
});
byId("describe").addEventListener("click", () => byId("describe-dialog").showModal());
byId("describe-cancel").addEventListener("click", () => byId("describe-dialog").close());
byId("describe-form").addEventListener("submit", lookFor);

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("dialog, textarea, #draft, #filter");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || byId("film-page").hidden) return;
  SHORTCUTS[event.key.toLowerCase()]?.();
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFilm(event.dataTransfer.files[0]);
  });
}

call("v1/model")
  .then((response) => response.json())
  .then((model) => showModel(model.id, model.synthetic), (error) => showProblem(error.message));
