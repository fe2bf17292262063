"""Sides, sizes and other modifiers: stated only where they were right often enough on validation data."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
import numpy as np

from firstread.drafting.labels import GRADED_KINDS, SIDE
from firstread.drafting.vocabulary import Vocabulary
from firstread.settings.drafts import DraftSettings

_CONFIDENCES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9)
_LEAST_STATED = 1 / 3


class Detail(msgspec.Struct):
    """Chooses among the values of one kind of modifier, for a finding that is present."""

    finding: str
    kind: str
    values: list[str]
    columns: list[int]
    """The position in the vocabulary of the label with each value alone."""
    whole: list[int]
    """The labels whose probabilities sum to that of all possible values."""
    confidence: float = 0.0
    """The share of the whole that the best value needs."""
    stated: int = 0
    right: int = 0
    """Of the validation patients for whom a value would have been stated, how many had it."""

    def choose(self, probabilities: list[float]) -> str | None:
        best, value = max(zip((probabilities[column] for column in self.columns), self.values, strict=True))
        whole = sum(probabilities[column] for column in self.whole)
        return value if best > self.confidence * whole else None


def _candidates(vocabulary: Vocabulary, finding: str) -> Iterator[tuple[int, Detail]]:
    by_kind: dict[str, dict[str, int]] = defaultdict(dict)
    bare, *described = vocabulary.columns[finding]
    for column in described:
        if len(modifiers := vocabulary.fine_labels[column].modifiers) == 1:
            by_kind[vocabulary.lexicon.kind_of[modifiers[0]]][modifiers[0]] = column
    for kind, values in by_kind.items():
        columns = list(values.values())
        whole = columns if kind in GRADED_KINDS and len(columns) > 1 else [bare]
        yield bare, Detail(finding, kind, list(values), columns, whole)


def validated_details(
    vocabulary: Vocabulary,
    finding: str,
    probabilities: np.ndarray,
    targets: np.ndarray,
    patients: np.ndarray,
    settings: DraftSettings,
) -> Iterator[Detail]:
    """The kinds of modifier that may be stated for a finding, each from the lowest confidence that is accurate enough.

    Accuracy is (right + 1) / (stated + 2), so a lucky few prove nothing: 90% takes eight of eight.
    """
    for bare, detail in _candidates(vocabulary, finding):
        cases = targets[:, bare] == 1
        known = np.flatnonzero(cases & (targets[:, detail.columns] >= 0).all(axis=1))
        # Where reports seldom grade a finding, the few that do say little about the rest.
        if detail.kind != SIDE and len(known) < _LEAST_STATED * cases.sum():
            continue
        rows = known[np.unique(patients[known], return_index=True)[1]]
        films = probabilities[rows].tolist()
        column_of = dict(zip(detail.values, detail.columns, strict=True))
        needed = settings.side_accuracy if detail.kind == SIDE else settings.detail_accuracy
        for detail.confidence in _CONFIDENCES:
            chosen = zip(rows, map(detail.choose, films), strict=True)
            right = [bool(targets[row, column_of[value]]) for row, value in chosen if value]
            detail.stated, detail.right = len(right), sum(right)
            if detail.stated >= settings.min_validation_cases and (detail.right + 1) / (detail.stated + 2) >= needed:
                yield detail
                break
