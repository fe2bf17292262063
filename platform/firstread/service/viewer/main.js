// Starts the viewer, and joins the worklist to the open study.

import { connection, isTroubled } from "./api.js";
import { openStudy, showStudy, tryAgain } from "./desk.js";
import { addFiles, droppedStudies, filesOf, retryDropped } from "./dropped.js";
import { listenForKeys } from "./keys.js";
import "./labels.js";
import { pictureOf } from "./lightbox.js";
import { byId, say } from "./page.js";
import { loadSetup, setup } from "./setup.js";
import { lengthenList, refreshStored, storedStudies } from "./stored.js";
import { studies } from "./study.js";
import { query, showWorklist, studyList } from "./worklist.js";

const REFRESH_MILLISECONDS = 10_000;
const tabs = [...document.querySelectorAll("[role=tab]")];

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

function show(study = openStudy()?.joined ?? openStudy()) {
  if (study) showStudy(study);
  showWorklist(study);
}

async function open(study) {
  if (!study) return;
  say("done-problem", "");
  show(study);
  studyList.reveal();
  await study.load();
  const next = studyList.neighbour(1);
  if (study !== openStudy() || !next || next === study) return;
  await next.load();
  if (next.firstFilm) pictureOf(next.firstFilm);
}

function openFiles(files) {
  if (!files.length) return;
  showTab(byId("film-tab"));
  open(addFiles(files));
}

async function toggleDone() {
  const study = openStudy();
  const next = [studyList.neighbour(1), studyList.neighbour(-Infinity)].find((each) => each !== study);
  try {
    await study.setDone(!study.done);
    if (study.done && study === openStudy()) open(next);
  } catch (error) {
    if (study === openStudy()) say("done-problem", error.message);
  }
  refreshList();
}

async function refreshList() {
  if (!setup.has_store) return;
  await refreshStored(query(), openStudy);
  if (storedStudies().includes(openStudy())) openStudy().load();
}

async function refresh() {
  if (!setup.model || isTroubled()) await loadSetup();
  await refreshList();
}

for (const tab of tabs) tab.addEventListener("click", () => showTab(tab));
studies.addEventListener("change", () => show());
studyList.onChoice(open);
listenForKeys((steps) => open(studyList.neighbour(steps)));
byId("help").addEventListener("click", () => byId("keys-dialog").showModal());
byId("done").addEventListener("click", toggleDone);
byId("list-toggle").addEventListener("click", ({ currentTarget: button }) => {
  button.ariaPressed = String(button.ariaPressed === "false");
  show();
});
byId("list-controls").addEventListener("input", () => {
  show();
  refreshList();
});
byId("more").addEventListener("click", () => {
  lengthenList();
  refreshList();
});

byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  openFiles([...target.files]);
  target.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") filesOf(event.dataTransfer).then(openFiles);
  });
}

window.addEventListener("beforeunload", (event) => {
  if ([...droppedStudies(), ...storedStudies()].some((study) => study.hasUncopiedEdits)) event.preventDefault();
});
connection.addEventListener("restored", () => {
  if (!setup.model) refresh();
  retryDropped();
  tryAgain();
});
setInterval(() => document.hidden || refresh(), REFRESH_MILLISECONDS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
