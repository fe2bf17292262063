"""Compares texts with the reports of the same images, by what the labeller reads in both."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from firstread.core.records import Status
from firstread.drafting import Vocabulary
from firstread.drafting.labels import SIDE, is_critical, positive_labels
from firstread.metrics.bootstrap import bootstrap, plain
from firstread.metrics.classification import Confusion
from firstread.reports import FineLabel, LabelledReport
from firstread.reports.targets import Target, binary_truth, finding_targets

Counts = dict[str, np.ndarray]
"""Named counts, each with a last axis of images."""


class DraftJudge:
    def __init__(self, vocabulary: Vocabulary, findings: Sequence[str], reports: Sequence[LabelledReport]) -> None:
        self.findings, self._vocabulary, self._lexicon = list(findings), vocabulary, vocabulary.lexicon
        self._reports = reports
        self.core = binary_truth(finding_targets(reports, findings))
        self.fine = vocabulary.encode(reports)
        self.critical = {name: c for c, name in enumerate(findings) if is_critical(name, self._lexicon)}
        self._rolls_up = np.array([np.isin(findings, self._lexicon.ancestors(name)) for name in findings])
        self._described = [c for c, label in enumerate(vocabulary.fine_labels) if label.modifiers]

    def scores(self, texts: Sequence[LabelledReport], patients: np.ndarray) -> dict[str, Any]:
        """With intervals. `texts` are labelled, one for each image."""
        counts = self._counts(texts)
        estimates = bootstrap(partial(_figures, counts), patients)
        sides = [
            side == true[finding]
            for said, true in zip(map(self._sides, texts), map(self._sides, self._reports), strict=True)
            for finding, side in said.items()
            if finding in true
        ]
        return {
            **estimates.entries(*estimates.values),
            **{name: int(count.sum()) for name, count in counts.items() if count.ndim == 1},
            "false_denials": sum(self.false_denials(texts).values()),
            "sides_checked": len(sides),
            "wrong_sides": sides.count(False),
        }

    def figures(self, texts: Sequence[LabelledReport]) -> dict[str, float | None]:
        """Without intervals."""
        return {name: plain(x[0]) for name, x in _figures(self._counts(texts), np.ones((len(texts), 1))).items()}

    def edits(self, texts: Sequence[LabelledReport]) -> tuple[np.ndarray, np.ndarray]:
        """For each image, the edits that its text needs, and those that a normal template would."""
        counts = self._counts(texts)
        return counts["deletions"] + counts["additions"], counts["template_edits"]

    def with_suggestions(self, offered: Sequence[Sequence[str]], patients: np.ndarray) -> dict[str, Any]:
        """Precision, recall and F1 of each image's stated and suggested findings together."""
        named = np.array([np.isin(self.findings, names) for names in offered], bool).reshape(self.core.shape)
        estimates = bootstrap(partial(_micro, self._core_cells(named | (named @ self._rolls_up))), patients)
        return estimates.entries(*estimates.values)

    def false_denials(self, texts: Sequence[LabelledReport]) -> dict[str, int]:
        """For each critical finding, the images that have it and whose text denies it. Normal lungs deny theirs."""

        def denies(text: LabelledReport, finding: str) -> bool:
            if text.labels.get(finding) in (Status.PRESENT, Status.UNCERTAIN):
                return False
            covered = text.normal and self._lexicon.findings[finding].location == "lung"
            denied = {mention.finding for mention in text.findings if mention.status is Status.ABSENT}
            return covered or not denied.isdisjoint((finding, *self._lexicon.ancestors(finding)))

        return {
            finding: sum(denies(texts[row], finding) for row in np.flatnonzero(self.core[:, column] == 1).tolist())
            for finding, column in self.critical.items()
        }

    def _counts(self, texts: Sequence[LabelledReport]) -> Counts:
        said = finding_targets(texts, self.findings)
        stated, named = said == Target.PRESENT, (said == Target.PRESENT) | (said == Target.UNCERTAIN)
        statements, true = self._most_specific(stated), self._most_specific(self.core == 1)
        normal = (self.core == 0).all(axis=1)
        fine = self._vocabulary.encode(texts)[:, self._described] == 1
        return {
            "core": self._core_cells(stated),
            "fine": _cells(self.fine[:, self._described], fine),
            "deletions": (self._most_specific(named) & (self.core == 0)).sum(axis=1),
            "additions": (true & ~named).sum(axis=1),
            "template_edits": true.sum(axis=1),
            "statements": statements.sum(axis=1),
            "right_statements": (statements & (self.core == 1)).sum(axis=1),
            "normal_reports": normal,
            "normals_with_findings": normal & named.any(axis=1),
        }

    def _core_cells(self, stated: np.ndarray) -> np.ndarray:
        # A parent counts only where it is named alone, or else one effusion would be two hits.
        counted = self._most_specific(stated) | self._most_specific(self.core == 1)
        return _cells(np.where(counted, self.core, -1), stated)

    def _most_specific(self, present: np.ndarray) -> np.ndarray:
        return present & ~(present @ self._rolls_up)

    def _sides(self, report: LabelledReport) -> dict[str, str]:
        labels = map(FineLabel.parse, positive_labels(report.findings, self._lexicon))
        return {label.finding: v for label in labels for v in label.modifiers if self._lexicon.kind_of[v] == SIDE}


def _cells(truth: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Each image's hits, false alarms, misses and rejections, as (4, N)."""
    return np.stack(Confusion.count(truth.T, stated.T, np.ones((truth.shape[1], 1))))[..., 0]


def _micro(cells: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    counts = Confusion(*(cells @ weights))
    return {"precision": counts.precision(), "recall": counts.sensitivity(), "f1": counts.f1()}


def _figures(counts: Counts, weights: np.ndarray) -> dict[str, np.ndarray]:
    def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        total = whole @ weights
        return (part @ weights) / np.where(total > 0, total, np.nan)

    return {
        "edit_ratio": ratio(counts["deletions"] + counts["additions"], counts["template_edits"]),
        "statement_precision": ratio(counts["right_statements"], counts["statements"]),
        "normals_flagged": ratio(counts["normals_with_findings"], counts["normal_reports"]),
        **{f"{level}_{name}": x for level in ("core", "fine") for name, x in _micro(counts[level], weights).items()},
    }
