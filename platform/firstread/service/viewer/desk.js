// The open study. Keeps the film, the findings and the draft on the same study and the same finding.

import { closeDescribing, onDescribed } from "./describe.js";
import { addSuggestion, markSentences, onSentence, showDraft } from "./draft.js";
import { showEvidence, titleOf } from "./evidence.js";
import { findingList, markFinding, showFindings } from "./findings.js";
import { clearHeat, showHeat } from "./heat.js";
import { showPicture } from "./lightbox.js";
import { byId, element, say } from "./page.js";
import { concerns } from "./reading.js";
import { onSuggestion, showRemarks } from "./remarks.js";
import { showModel } from "./setup.js";

let study = null;
let shown = {};

export const openStudy = () => study;

/** The findings are those of the film on show where it has its own, and otherwise the study's. */
function showChosen() {
  const { scores, film, finding } = shown;
  clearHeat();
  showEvidence(scores, finding);
  if (!finding || !(film?.isRead || film?.ownReading)) return;
  const score = scores.findings[finding];
  const warm = score.call === "present" || concerns(scores).includes(finding);
  showHeat(
    score,
    scores.size,
    warm,
    `${titleOf(scores, finding)} (${score.call.replace("_", " ")}): where the model looked`,
  );
}

export function choose(name) {
  if (!shown.scores?.findings[name]) return;
  shown.finding = name;
  markFinding(name);
  markSentences(name);
  showChosen();
}

function showReading(reading) {
  shown.reading = reading;
  showRemarks(reading);
  showDraft(study);
  if (reading) showModel(reading.model, reading.synthetic);
}

function showScores(scores) {
  Object.assign(shown, { scores, finding: null });
  showFindings(scores, study.described);
  byId("describe").disabled = !scores || scores !== study.reading;
  // A film with nothing stated or suggested opens bare.
  if (scores)
    choose(
      concerns(scores)[0] ?? Object.keys(scores.findings).find((name) => scores.findings[name].call === "present"),
    );
}

function showFilm(film) {
  Object.assign(shown, { film, pictureFailure: null });
  showPicture(film).catch((error) => {
    if (shown.film !== film) return;
    shown.pictureFailure = { reason: error.message, refused: error.answer?.status === "refused" };
    showFailure();
  });
}

function showFailure() {
  const { reason, refused } = study.failure ?? shown.pictureFailure ?? {};
  const opening = !study.failure ? "The film cannot be shown." : refused ? "Refused." : "Not read.";
  const isNews = reason && byId("failure").hidden;
  say("failure-text", reason ? `${opening} ${reason}` : "");
  byId("failure").hidden = !reason;
  byId("try-again").hidden = refused;
  if (isNews) byId("failure").scrollIntoView({ block: "nearest" });
}

function remarkOn(film) {
  if (!film || !study.reading) return "";
  if (film.ownReading) return "The findings are this film's, but the draft is another's.";
  return film.isRead ? "" : (film.reason ?? "The model did not read this film.");
}

function showFilmNames() {
  const { film } = shown;
  say("film-name", `${[...new Set([study.title, film?.name])].filter(Boolean).join(" · ")}\n${remarkOn(film)}`.trim());
  const buttons = byId("films").children;
  if (buttons.length !== study.films.length) {
    byId("films").replaceChildren(
      ...study.films.map((_, index) => element("button", { onclick: () => turnTo(index) })),
    );
  }
  study.films.forEach((each, index) =>
    Object.assign(buttons[index], { textContent: each.name, ariaPressed: String(each === film) }),
  );
  byId("films").hidden = study.films.length < 2;
}

function turnTo(index) {
  showFilm(study.films[index]);
  showStudy(study);
}

export function nextFilm() {
  if (study?.films.length > 1) turnTo((study.films.indexOf(shown.film) + 1) % study.films.length);
}

export function tryAgain() {
  if (shown.pictureFailure && !shown.pictureFailure.refused) showFilm(shown.film);
  study?.load();
}

/** Draws again only what has changed, since the radiologist may be zooming or typing. */
export function showStudy(next) {
  if (next !== study) {
    closeDescribing();
    [study, shown] = [next, {}];
  }
  const film = study.films.includes(shown.film) ? shown.film : study.firstFilm;
  const scores = film?.ownReading ?? study.reading;
  if (film !== shown.film) showFilm(film);
  if (study.reading !== shown.reading) showReading(study.reading);
  if (scores !== shown.scores) showScores(scores);
  showChosen();
  say("status", study.reading ? "" : study.failure ? "There is no reading." : "Reading…");
  showFilmNames();
  showFailure();
}

findingList.onChoice(choose);
onSentence(choose);
onSuggestion(choose, addSuggestion);
onDescribed(openStudy, (name) => {
  showFindings(study.reading, study.described);
  choose(name);
});
byId("try-again").addEventListener("click", tryAgain);
