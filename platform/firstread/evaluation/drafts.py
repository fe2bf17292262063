"""Scores of drafts beside those of their baselines. Each text is judged by what the labeller reads in it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from firstread.core.records import Call
from firstread.drafting import Decision, Drafter, PatternDatabase, Vocabulary
from firstread.drafting.decision import roll_up
from firstread.drafting.labels import bare_label
from firstread.drafting.phrasing import Claims
from firstread.evaluation.draft_judge import DraftJudge
from firstread.lexicon import Lexicon
from firstread.metrics.bootstrap import plain
from firstread.metrics.classification import auc, case_counts, cases_needed
from firstread.metrics.text import text_scores
from firstread.reports import FineLabel, LabelledReport
from firstread.reports.targets import Target, finding_targets

if TYPE_CHECKING:
    from firstread.inference.reader import Observation, Reader

SYSTEMS = {
    "drafts": "firstread's drafts",
    "cfl_only": "Core findings only (CFL)",
    "templates": "No sentence from the archive",
    "nearest_image": "The nearest image's report",
    "constant": "A normal template",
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
    decisions = [reader.decide(observation, row) for row in range(len(claims))]
    targets = finding_targets([one.report for one in claims], reader.findings)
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
    rows = np.flatnonzero([read(text).report.status == "ok" for text in reports]).tolist()
    owners = (np.arange(len(reports)) if patients is None else np.asarray(patients))[rows]
    judge = DraftJudge(reader.vocabulary, reader.findings, [read(reports[row]).report for row in rows])
    judged = {name: [written[row] for row in rows] for name, written in texts.items()}
    labelled = {name: [read(text).report for text in written] for name, written in judged.items()}
    denials = {name: judge.false_denials(written) for name, written in labelled.items()}
    body = cache(phraser.findings_section)
    references = [body(reports[row]) for row in rows]
    offered = [_offered(decisions[row]) for row in rows]
    return {
        "images": len(rows),
        "round_trip_failures": list(map(reader.drafter.agrees, texts["drafts"], decisions)).count(False),
        "systems": {
            name: {
                **judge.scores(labelled[name], owners),
                **{score: plain(x) for score, x in text_scores([*map(body, written)], references).items()},
                "distinct_texts": len(set(written)),
            }
            for name, written in judged.items()
        },
        "with_suggestions": {
            **judge.with_suggestions(offered, owners),
            "suggestions": sum(len(decisions[row].suggested) for row in rows),
        },
        "false_denials": {
            finding: {
                "cases": cases,
                "assessed": finding in reader.rule.thresholds,
                **{name: counts[finding] for name, counts in denials.items()},
            }
            for finding, column in judge.critical.items()
            if (cases := int((judge.core[:, column] == 1).sum()))
        },
        "auc": {
            "core": _table_1(judge.core, observation.probabilities[rows], owners),
            "fine": _table_1(judge.fine, observation.fine_probabilities[rows], owners),
        },
        "constant_report": CONSTANT_REPORT,
    }


def _offered(decision: Decision) -> list[str]:
    return [*(FineLabel.parse(label).finding for label in decision.labels), *(name for name, _ in decision.suggested)]


def score_decisions(
    decisions: Sequence[Decision], reports: Sequence[LabelledReport], vocabulary: Vocabulary
) -> dict[str, float | None]:
    """The same figures without a model, an archive or intervals, and the shares of critical findings called absent."""
    lexicon, rows = vocabulary.lexicon, [row for row, report in enumerate(reports) if report.status == "ok"]
    database = PatternDatabase.build(Counter(), vocabulary)
    judge, drafter = (
        DraftJudge(vocabulary, list(lexicon.findings), [reports[row] for row in rows]),
        Drafter(lexicon, database),
    )
    read = cache(database.phraser.read)
    absent = np.array([[decisions[row].calls[name] is Call.ABSENT for name in judge.critical] for row in rows])
    truth = judge.core[:, list(judge.critical.values())]
    shares = {
        "ruled_out": absent.reshape(truth.shape)[truth == 0],
        "false_denial_rate": absent.reshape(truth.shape)[truth == 1],
    }
    figures = judge.figures([read(drafter.from_labels(decisions[row]).text).report for row in rows])
    return figures | {name: plain(flags.mean()) if len(flags) else None for name, flags in shares.items()}


def drafts_sentence(drafts: dict[str, Any]) -> str:
    """What the drafts are worth to a radiologist, in words."""
    ours = drafts["systems"]["drafts"]
    if ours.get("edit_ratio") is None:
        return "The edits that drafts need were not measured."
    words = f"Drafts need {ours['edit_ratio']:.2f} times the edits of a normal template."
    if not ours["statements"]:
        return f"{words} They state no finding."
    words += (
        f" Of the {ours['statements']:,} findings that they state, {ours['statement_precision']:.0%} are in the report."
    )
    if ours["normals_flagged"] is not None:
        words += f" They give {ours['normals_flagged']:.0%} of normal films a finding or a hedge."
    return words
