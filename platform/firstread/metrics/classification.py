"""Scores of a classifier. Truth is 1 (has the finding), 0 (has not) or negative (not known, so skipped).

The statistics take a weight for each image and each resample, (N, R), so that one formula gives both the figure
(all weights 1) and its bootstrap. A figure that is undefined is NaN in arrays and None otherwise.
"""

from typing import NamedTuple

import numpy as np
import scipy  # It loads a submodule on first use, which reading a film never comes to.
from numpy.typing import ArrayLike

MIN_CASES = 10
"""A finding joins a mean only with this many cases that have it, and as many that do not."""


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Division that gives NaN, quietly, where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)


def mean_of_defined(values: np.ndarray) -> np.ndarray:
    """The mean over the first axis, leaving out NaN."""
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


class WeightedAuc:
    """One finding's AUC under many weightings. Scores are ranked once; each weighting then costs one pass."""

    def __init__(self, truth: np.ndarray, scores: np.ndarray) -> None:
        positive, negative = np.flatnonzero(truth == 1), np.flatnonzero(truth == 0)
        levels, level = np.unique(scores[positive], return_inverse=True)
        shape = (len(levels) + 1, len(truth))
        self._positives = scipy.sparse.csr_array((np.ones(len(positive)), (level, positive)), shape)
        # Half of a negative is beaten from its own level up and half from the next, so that a tie counts half.
        beaten_from = np.concatenate([np.searchsorted(levels, scores[negative], side) for side in ("left", "right")])
        self._negatives = scipy.sparse.csr_array(
            (np.full(len(beaten_from), 0.5), (beaten_from, np.tile(negative, 2))), shape
        )

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        positives, beaten = self._positives @ weights, np.cumsum(self._negatives @ weights, axis=0)
        return ratio((positives * beaten).sum(axis=0), positives.sum(axis=0) * beaten[-1])


def auc(truth: ArrayLike, scores: ArrayLike) -> float | None:
    """The area under the ROC curve, or None without both classes or with a score that is not a number."""
    truth, scores = np.asarray(truth), np.asarray(scores)
    if np.isnan(scores[truth >= 0]).any():
        return None
    value = WeightedAuc(truth, scores)(np.ones((len(truth), 1)))[0]
    return None if np.isnan(value) else float(value)


def patients_in(chosen: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """For each column of a mask (N, C), how many patients have an image in it."""
    distinct, owner = np.unique(patients, return_inverse=True)
    owns = scipy.sparse.csr_array(
        (np.ones(len(owner), bool), (owner, np.arange(len(owner)))), (len(distinct), len(owner))
    )
    return np.count_nonzero(owns @ chosen, axis=0)


def case_counts(truth: np.ndarray, patients: np.ndarray | None = None) -> np.ndarray:
    """For each column of (N, C), the size of its smaller class: in patients where they are given, else in images."""
    owners = np.arange(len(truth)) if patients is None else patients
    return np.minimum(patients_in(truth == 0, owners), patients_in(truth == 1, owners))


def cases_needed(counts: np.ndarray, min_cases: int = MIN_CASES) -> int:
    """The bar for joining a mean. In a set so small that no finding reaches it, one case is enough."""
    return min_cases if (counts >= min_cases).any() else 1


def mean_auc(truth: ArrayLike, scores: ArrayLike, min_cases: int = MIN_CASES) -> float | None:
    """The mean AUC of the columns of (N, C) that have enough cases, or None where none has both classes."""
    truth, scores = np.asarray(truth), np.asarray(scores)
    counts = case_counts(truth)
    values = [auc(truth[:, c], scores[:, c]) for c in np.flatnonzero(counts >= cases_needed(counts, min_cases))]
    return None if not values or None in values else float(np.mean(np.array(values)))


class Confusion(NamedTuple):
    hits: np.ndarray
    false_alarms: np.ndarray
    misses: np.ndarray
    rejections: np.ndarray

    @classmethod
    def count(cls, truth: np.ndarray, called: np.ndarray, weights: np.ndarray) -> "Confusion":  # type: ignore[override]
        """Weighted counts (C, R), from truth and calls (N, C)."""
        has, lacks = truth == 1, truth == 0
        # Most findings are rare, so only the rejections need a dense product.
        rare = (
            scipy.sparse.csr_array(cell.T, dtype=float) @ weights
            for cell in (has & called, lacks & called, has & ~called)
        )
        return cls._make([*rare, (lacks & ~called).T @ weights])

    @classmethod
    def sweep(cls, truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, "Confusion"]:
        """One finding's distinct scores, highest first, and the counts from calling all at or above each."""
        known = truth >= 0
        levels, level = np.unique(-scores[known], return_inverse=True)
        hits, alarms = (np.bincount(level, truth[known] == value, len(levels)).cumsum() for value in (1, 0))
        return -levels, cls(hits, alarms, (truth == 1).sum() - hits, (truth == 0).sum() - alarms)

    def pooled(self, findings: np.ndarray) -> "Confusion":
        return Confusion(*(cell[findings].sum(axis=0) for cell in self))

    def f1(self) -> np.ndarray:
        return ratio(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses)

    def accuracy(self) -> np.ndarray:
        return ratio(self.hits + self.rejections, self.hits + self.rejections + self.false_alarms + self.misses)

    def precision(self) -> np.ndarray:
        return ratio(self.hits, self.hits + self.false_alarms)

    def sensitivity(self) -> np.ndarray:
        return ratio(self.hits, self.hits + self.misses)

    def specificity(self) -> np.ndarray:
        return ratio(self.rejections, self.rejections + self.false_alarms)


class OperatingPoint(NamedTuple):
    threshold: float
    f1: float
    accuracy: float


def best_f1(truth: np.ndarray, scores: np.ndarray) -> OperatingPoint | None:
    """The threshold (call at or above it) with the highest F1 on these very cases, or None without a positive."""
    if not (truth == 1).any():
        return None
    levels, counts = Confusion.sweep(truth, scores)
    best = int(np.argmax(counts.f1()))
    return OperatingPoint(float(levels[best]), float(counts.f1()[best]), float(counts.accuracy()[best]))
