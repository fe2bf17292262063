"""Scores of drafts beside those of their baselines. Each text is judged by what the labeller reads in it."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from firstread.core.records import Call
from firstread.drafting import Decision
from firstread.drafting.decision import roll_up
from firstread.drafting.labels import SIDE, bare_label, is_critical
from firstread.drafting.phrasing import Claims
from firstread.lexicon import Lexicon
from firstread.metrics.bootstrap import bootstrap, plain
from firstread.metrics.classification import Confusion, auc, case_counts, cases_needed
from firstread.metrics.text import text_scores
from firstread.reports import FineLabel, LabelledReport
from firstread.reports.targets import Target, binary_truth, finding_targets

if TYPE_CHECKING:
    from firstread.inference.reader import Observation, Reader

SYSTEMS = {
    "drafts": "firstread's drafts",
    "cfl_only": "Core findings only (CFL)",
    "templates": "Templates only",
    "nearest_image": "The nearest image's report",
    "constant": "One constant report",
    "true_labels": "Drafts from the true labels",
}
CONSTANT_REPORT = (
    "The heart is normal in size. The mediastinum is unremarkable. The lungs are clear. "
    "There is no focal consolidation, pleural effusion or pneumothorax. No acute bony abnormality."
)
_IMAGES_AT_ONCE = 1024


class Archive(NamedTuple):
    """Training images, for the nearest-image baseline."""

    embeddings: np.ndarray
    reports: Sequence[str]

    def nearest_reports(self, embeddings: np.ndarray) -> list[str]:
        centre = self.embeddings.mean(axis=0)
        known = self.embeddings - centre
        known /= np.maximum(np.linalg.norm(known, axis=1, keepdims=True), 1e-12)
        parts = (embeddings[start : start + _IMAGES_AT_ONCE] for start in range(0, len(embeddings), _IMAGES_AT_ONCE))
        return [self.reports[row] for part in parts for row in ((part - centre) @ known.T).argmax(axis=1)]


def true_decision(claims: Claims, known: np.ndarray, reader: "Reader") -> Decision:
    """What a faultless model would decide, from a report's claims and its row of targets."""
    call_for = {Target.PRESENT: Call.PRESENT, Target.UNCERTAIN: Call.INDETERMINATE, Target.UNKNOWN: Call.NOT_ASSESSED}
    calls = {name: call_for.get(code, Call.ABSENT) for name, code in zip(reader.findings, known.tolist(), strict=True)}
    labels = {}
    for finding in roll_up(calls, reader.lexicon):
        stated = (label for label in map(FineLabel.parse, sorted(claims.positive)) if label.finding == finding)
        kept = filter(reader.database.phraser.reads_back, filter(None, map(reader.vocabulary.nearest, stated)))
        labels[finding] = max(kept, key=len, default=str(bare_label(finding, reader.lexicon)))
    return Decision(calls, sorted(labels.values()))


def _core_only(decision: Decision, lexicon: Lexicon) -> Decision:
    findings = (FineLabel.parse(label).finding for label in decision.labels)
    return decision._replace(labels=sorted(str(bare_label(finding, lexicon)) for finding in findings))


class _Judge:
    """Compares texts with the reports of the same images."""

    def __init__(
        self, reader: "Reader", read: Callable[[str], Claims], reports: list[str], patients: np.ndarray
    ) -> None:
        findings, vocabulary = reader.findings, reader.vocabulary
        self.findings, self._vocabulary, self._lexicon = findings, vocabulary, vocabulary.lexicon
        self._patients = patients
        self.read = read
        self._body = cache(reader.database.phraser.findings_section)
        self.claims = [self.read(text) for text in reports]
        self._references = [self._body(text) for text in reports]
        self.targets = finding_targets(_labelled(self.claims), findings)
        self.core = binary_truth(self.targets)
        self.fine = vocabulary.encode(_labelled(self.claims))
        self.critical = {name: c for c, name in enumerate(findings) if is_critical(name, self._lexicon)}
        self._rolls_up = np.array([np.isin(findings, self._lexicon.ancestors(name)) for name in findings])
        self._described = [c for c, label in enumerate(vocabulary.fine_labels) if label.modifiers]

    def false_denials(self, texts: list[str]) -> dict[str, int]:
        """For each critical finding, the images that have it and whose text denies it. Normal lungs deny theirs."""

        def denies(claims: Claims, finding: str) -> bool:
            named = {FineLabel.parse(label).finding for label in claims.stated} | claims.doubted
            if finding in named or not named.isdisjoint(self._lexicon.descendants(finding)):
                return False
            covered = claims.blanket and self._lexicon.findings[finding].location == "lung"
            return covered or not claims.denied.isdisjoint((finding, *self._lexicon.ancestors(finding)))

        return {
            finding: sum(denies(self.read(texts[row]), finding) for row in np.flatnonzero(self.core[:, column] == 1))
            for finding, column in self.critical.items()
        }

    def scores(self, texts: list[str]) -> dict[str, Any]:
        claims = [self.read(text) for text in texts]
        core = finding_targets(_labelled(claims), self.findings) == Target.PRESENT
        fine = self._vocabulary.encode(_labelled(claims))[:, self._described] == 1
        # A parent counts only where it is named alone, or else one effusion would be two hits.
        counted = self._most_specific(core) | self._most_specific(self.core == 1)
        cells = {
            "core": _cells(np.where(counted, self.core, -1), core),
            "fine": _cells(self.fine[:, self._described], fine),
        }
        estimates = bootstrap(partial(_micro_scores, cells), self._patients)
        sides = [
            side == true[finding]
            for said, true in zip(map(self._sides, claims), map(self._sides, self.claims), strict=True)
            for finding, side in said.items()
            if finding in true
        ]
        return {
            **estimates.entries(*estimates.values),
            "false_denials": sum(self.false_denials(texts).values()),
            "sides_checked": len(sides),
            "wrong_sides": sides.count(False),
            **{name: plain(x) for name, x in text_scores([*map(self._body, texts)], self._references).items()},
            "distinct_texts": len(set(texts)),
        }

    def _most_specific(self, present: np.ndarray) -> np.ndarray:
        return present & ~(present @ self._rolls_up)

    def _sides(self, claims: Claims) -> dict[str, str]:
        labels = map(FineLabel.parse, claims.positive)
        return {label.finding: v for label in labels for v in label.modifiers if self._lexicon.kind_of[v] == SIDE}


def _labelled(claims: Sequence[Claims]) -> list[LabelledReport]:
    return [one.report for one in claims]


def _cells(truth: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Each image's hits, false alarms, misses and rejections, as (4, N)."""
    return np.stack(Confusion.count(truth.T, stated.T, np.ones((truth.shape[1], 1))))[..., 0]


def _micro_scores(cells: dict[str, np.ndarray], weights: np.ndarray) -> dict[str, np.ndarray]:
    scores = {}
    for level, per_image in cells.items():
        counts = Confusion(*(per_image @ weights))
        scores[f"{level}_precision"], scores[f"{level}_recall"] = counts.precision(), counts.sensitivity()
        scores[f"{level}_f1"] = counts.f1()
    return scores


def _table_1(truth: np.ndarray, scores: np.ndarray, patients: np.ndarray) -> dict[str, Any]:
    """The mean AUC of the labels with enough cases, plain and weighted by their cases."""
    counts = case_counts(truth, patients)
    columns = np.flatnonzero(counts >= cases_needed(counts))
    if not len(columns):
        return {"labels": 0, "mean": None, "weighted": None}
    areas = np.array([auc(truth[:, column], scores[:, column]) for column in columns], dtype=float)
    weighted = np.average(areas, weights=(truth[:, columns] == 1).sum(axis=0))
    return {"labels": len(columns), "mean": plain(areas.mean()), "weighted": plain(weighted)}


def system_texts(
    reader: "Reader", observation: "Observation", claims: Sequence[Claims], archive: Archive | None = None
) -> tuple[list[Decision], dict[str, list[str]]]:
    """The model's decision for each image, and each system's text. `claims` are those of the images' reports."""
    drafter = reader.drafter
    decisions = list(map(reader.decision_rule.decide, observation.probabilities, observation.fine_probabilities))
    targets = finding_targets(_labelled(claims), reader.findings)
    texts = {
        "drafts": [drafter.draft(decision).text for decision in decisions],
        "cfl_only": [drafter.draft(_core_only(decision, reader.lexicon)).text for decision in decisions],
        "templates": [drafter.from_labels(decision).text for decision in decisions],
        "constant": [CONSTANT_REPORT] * len(claims),
        "true_labels": [drafter.draft(true_decision(*pair, reader)).text for pair in zip(claims, targets, strict=True)],
    }
    if archive is not None and len(archive.reports):
        texts["nearest_image"] = archive.nearest_reports(observation.embedding)
    return decisions, {name: texts[name] for name in SYSTEMS if name in texts}


def score_drafts(
    reader: "Reader",
    observation: "Observation",
    reports: Sequence[str],
    *,
    patients: Sequence[str] | np.ndarray | None = None,
    archive: Archive | None = None,
) -> dict[str, Any]:
    """Figures for JSON, with no patient's text. `reports` has one text for each image of `observation`."""
    phraser = reader.database.phraser
    read = cache(phraser.read)
    decisions, texts = system_texts(reader, observation, [*map(read, reports)], archive)
    rows = np.flatnonzero([read(text).report.status == "ok" for text in reports])
    owners = (np.arange(len(reports)) if patients is None else np.asarray(patients))[rows]
    judge = _Judge(reader, read, [reports[row] for row in rows.tolist()], owners)
    judged = {name: [written[row] for row in rows] for name, written in texts.items()}
    denials = {name: judge.false_denials(written) for name, written in judged.items()}
    return {
        "images": len(rows),
        "round_trip_failures": list(map(reader.drafter.agrees, texts["drafts"], decisions)).count(False),
        "systems": {name: judge.scores(written) for name, written in judged.items()},
        "false_denials": {
            finding: {"cases": cases, **{name: counts[finding] for name, counts in denials.items()}}
            for finding, column in judge.critical.items()
            if (cases := int((judge.core[:, column] == 1).sum()))
        },
        "auc": {
            "core": _table_1(judge.core, observation.probabilities[rows], owners),
            "fine": _table_1(judge.fine, observation.fine_probabilities[rows], owners),
        },
        "constant_report": CONSTANT_REPORT,
    }
