"""The fine labels that a model learns: those that enough patients have."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from firstread.drafting.labels import GRADED_KINDS, SIDE, positive_labels, with_modifiers
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel, LabelledReport
from firstread.reports.targets import binary_truth, finding_targets

MAX_LABELS = 600
"""Search time grows with the number of labels, so past this the minimum support rises."""
_MIRROR = {"left": "right", "right": "left", "middle_lobe": "lingula", "lingula": "middle_lobe"}


def mirror(label: FineLabel) -> FineLabel:
    return with_modifiers(label, (_MIRROR.get(value, value) for value in label.modifiers))


def _implied(label: FineLabel) -> Iterator[FineLabel]:
    """The label, and all that dropping modifiers makes of it."""
    for count in range(len(label.modifiers) + 1):
        for modifiers in combinations(label.modifiers, count):
            yield with_modifiers(label, modifiers)


class Vocabulary:
    def __init__(self, lexicon: Lexicon, support: dict[str, int], share_mapped: float | None) -> None:
        self.lexicon = lexicon
        self.support = support
        """The number of training patients with each label."""
        self.share_mapped = share_mapped
        """The share of the training reports' positive labels that are kept, or map to one that is."""
        self.labels = sorted(support)
        self.fine_labels = [FineLabel.parse(label) for label in self.labels]
        self.columns: dict[str, list[int]] = {}
        """The positions of each finding's labels."""
        for column, label in enumerate(self.fine_labels):
            self.columns.setdefault(label.finding, []).append(column)

    @classmethod
    def build(
        cls,
        reports: Iterable[LabelledReport],
        patient_ids: Iterable[str],
        lexicon: Lexicon,
        min_patients: int | None = None,
    ) -> "Vocabulary":
        labels = (positive_labels(report.findings, lexicon) for report in reports)
        return cls.from_labels(labels, patient_ids, lexicon, min_patients)

    @classmethod
    def from_labels(
        cls, labels: Iterable[Sequence[str]], patient_ids: Iterable[str], lexicon: Lexicon, min_patients: int | None
    ) -> "Vocabulary":
        """From each report's positive labels. By default 2,500 patients ask for 10, and the paper's 230,000 for 96."""
        owners: dict[str, list[int]] = defaultdict(list)
        patients: dict[str, int] = {}
        for report, patient in zip(labels, patient_ids, strict=True):
            number = patients.setdefault(patient, len(patients))
            for text in report:
                owners[text].append(number)
        needed = min_patients or max(3, round(math.sqrt(len(patients)) / 5))

        sources: dict[FineLabel, list[str]] = defaultdict(list)
        for text in owners:
            for label in _implied(FineLabel.parse(text)):
                sources[label].append(text)
        support = {label: len(set().union(*(owners[text] for text in texts))) for label, texts in sources.items()}
        # One modifier alone is always kept, since each is validated by itself. A combination must have been written.
        common = [
            label
            for label in support
            if support[label] >= needed and (len(label.modifiers) < 2 or str(label) in owners)
        ]
        common.sort(key=lambda label: (bool(label.modifiers), -support[label], len(label.modifiers), str(label)))
        kept: dict[str, int] = {}
        for label in common:
            if len(kept) < MAX_LABELS - 1:
                kept.update({str(twin): support.get(twin, 0) for twin in (label, mirror(label))})

        findings = {label.finding for label in common}
        mapped = sum(len(numbers) for text, numbers in owners.items() if FineLabel.parse(text).finding in findings)
        return cls(lexicon, kept, mapped / sum(map(len, owners.values())) if owners else None)

    def merged(self, other: "Vocabulary") -> "Vocabulary":
        """The labels of both with their patients added up, under this one's lexicon."""
        support = {
            label: self.support.get(label, 0) + other.support.get(label, 0) for label in self.labels + other.labels
        }
        return Vocabulary(self.lexicon, support, self.share_mapped if self.labels else other.share_mapped)

    def nearest(self, label: FineLabel) -> str | None:
        """The kept label that drops least from this one, and the side last. None if the finding itself is too rare."""
        kept = (self.fine_labels[column] for column in self.columns.get(label.finding, ()))
        implied = [other for other in kept if set(other.modifiers) <= set(label.modifiers)]
        return str(max(implied, key=self.detail)) if implied else None

    def detail(self, label: FineLabel) -> tuple[bool, int, int]:
        """Orders the labels of a finding by how much they say."""
        has_side = any(self.lexicon.kind_of[value] == SIDE for value in label.modifiers)
        return has_side, len(label.modifiers), self.support[str(label)]

    def encode(self, reports: Sequence[LabelledReport]) -> np.ndarray:
        """(N, F): 1 where a report implies a label, 0 where it rules it out or omits the finding, else -1."""
        findings = list(self.columns)
        owner = [findings.index(label.finding) for label in self.fine_labels]
        encoded = np.ascontiguousarray(binary_truth(finding_targets(reports, findings))[:, owner])
        rows: dict[str, tuple[list[int], list[int]]] = {}
        for row, report in zip(encoded, reports, strict=True):
            verdicts: dict[int, set[int]] = defaultdict(set)
            for text in positive_labels(report.findings, self.lexicon):
                if text not in rows:
                    rows[text] = self._verdicts(FineLabel.parse(text))
                for column, verdict in zip(*rows[text], strict=True):
                    verdicts[column].add(verdict)
            for column, given in verdicts.items():
                row[column] = 1 if 1 in given else min(given)
        return encoded

    def _verdicts(self, stated: FineLabel) -> tuple[list[int], list[int]]:
        """What one stated label says of each kept label of its finding and of that finding's parents."""
        kind_of = self.lexicon.kind_of
        unknown_kinds = GRADED_KINDS - {kind_of[value] for value in stated.modifiers}
        findings = (stated.finding, *self.lexicon.ancestors(stated.finding))
        columns = [column for finding in findings for column in self.columns.get(finding, ())]
        verdicts = []
        for column in columns:
            lacking = {kind_of[value] for value in self.fine_labels[column].modifiers if value not in stated.modifiers}
            verdicts.append(1 if not lacking else -1 if lacking <= unknown_kinds else 0)
        return columns, verdicts

    def mirrored(self) -> list[int]:
        """For each label, the position of the one that is true of the mirrored film."""
        position = {label: column for column, label in enumerate(self.fine_labels)}
        return [position[mirror(label)] for label in self.fine_labels]

    def to_dict(self) -> dict[str, Any]:
        return {"support": self.support, "share_mapped": self.share_mapped}

    @classmethod
    def from_dict(cls, stored: dict[str, Any], lexicon: Lexicon) -> "Vocabulary":
        return cls(lexicon, stored["support"], stored["share_mapped"])
