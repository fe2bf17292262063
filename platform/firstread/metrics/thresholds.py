"""Thresholds from validation data. Truth is 1, 0 or negative (skipped); a score at or above its threshold is a call."""

import math

import numpy as np
from scipy.special import bdtrc, expit, logit, ndtr, ndtri, stdtrit

from firstread.metrics.classification import Confusion

NEVER = 2.0
"""A threshold that no probability reaches."""
_PRIOR_CASES = 100
_CONFIDENCE = 0.75
_EDGE = 1e-6
_LEAST_SPREAD = 1.2
"""Of the cases, where that of the non-cases is 1. Ranks understate it, since they end at the top non-case."""


def _best_cut(levels: np.ndarray, gains: np.ndarray) -> float:
    """Midway below the level, of distinct scores in falling order, down to which calling gains most."""
    if not len(levels) or gains.max() <= 0:
        return NEVER
    best = int(np.argmax(gains))
    return float(levels[best : best + 2].astype(float).mean())


def per_image_f1_thresholds(truth: np.ndarray, scores: np.ndarray, rounds: int = 10) -> np.ndarray:
    """Eq. 2 of the FFL paper, by coordinate ascent: a threshold a column, for the highest mean F1 of the images.

    An image with no finding and no call has an F1 of 1.
    """
    known, has = truth >= 0, truth == 1
    thresholds = np.full(truth.shape[1], 0.5)
    called = known & (scores >= thresholds)
    hits, sizes = (called & has).sum(axis=1), called.sum(axis=1) + has.sum(axis=1)
    for _ in range(rounds):
        before = thresholds.copy()
        for c in range(truth.shape[1]):
            hits, sizes = hits - (called[:, c] & has[:, c]), sizes - called[:, c]
            without = np.where(sizes > 0, 2 * hits / np.maximum(sizes, 1), 1.0)
            gain = 2 * (hits + has[:, c]) / (sizes + 1) - without
            levels, level = np.unique(-scores[known[:, c], c], return_inverse=True)
            thresholds[c] = _best_cut(-levels, np.bincount(level, gain[known[:, c]], len(levels)).cumsum())
            called[:, c] = known[:, c] & (scores[:, c] >= thresholds[c])
            hits, sizes = hits + (called[:, c] & has[:, c]), sizes + called[:, c]
        if np.array_equal(before, thresholds):
            break
    return thresholds


def pooled_f1_thresholds(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """A threshold a column, for the highest micro F1 of calibrated probabilities.

    A call pays when its probability is above half of the best F1 (Lipton et al., 2014), whatever the finding. That
    shared threshold is steady on few cases. Each finding moves from it towards its own best as its cases grow.
    """
    if not (truth == 1).any():
        return np.full(truth.shape[1], 0.5)
    shared = float(Confusion.sweep(truth.ravel(), probabilities.ravel())[1].f1().max()) / 2
    thresholds = []
    for column, scores in zip(truth.T, probabilities.T, strict=True):
        levels, counts = Confusion.sweep(column, scores)
        own = _best_cut(levels, counts.hits - shared * (counts.hits + counts.false_alarms))
        cases = int((column == 1).sum())
        trust = cases / (cases + _PRIOR_CASES)
        thresholds.append(min(own, max(shared, float(scores.max()))) ** trust * shared ** (1 - trust))
    return np.array(thresholds)


def rule_out_threshold(truth: np.ndarray, scores: np.ndarray, sensitivity: float, patients: np.ndarray) -> float:
    """The probability that a new case reaches with the given chance, from the cases of two or more patients.

    The k-th lowest of n scores has that sensitivity or more with the chance that k or more of n new cases would be
    missed, whatever their distribution. The rank is the highest for which that is three in four: a margin that shrinks
    as cases grow. Where even the lowest falls short, the threshold is estimated, and goes no higher than that case.
    """
    cases, others, count = np.sort(scores[truth == 1]), np.sort(scores[truth == 0]), len(set(patients[truth == 1]))
    if rank := int((bdtrc(np.arange(count), count, 1 - sensitivity) >= _CONFIDENCE).sum()):
        return float(cases[(rank - 1) * len(cases) // count])
    # A normal prediction limit, in deviations below the mean, that allows three quarters of the misses.
    reach = stdtrit(count - 1, 1 - _CONFIDENCE * (1 - sensitivity)) * math.sqrt(1 + 1 / count)
    odds = logit(np.clip(cases.astype(float), _EDGE, 1 - _EDGE))
    limit = max(expit(odds.mean() - reach * odds.std(ddof=1)), _binormal_limit(cases, others, reach))
    return float(min(cases[0], limit))


def _binormal_limit(cases: np.ndarray, others: np.ndarray, reach: float) -> float:
    """By the cases' ranks among the sorted non-cases, as in a binormal ROC curve.

    Where scores bunch at a floor, a limit of their log-odds falls below every film and rules out none.
    """
    deviates = ndtri((np.searchsorted(others, cases) + 0.5) / (len(others) + 1))
    below = int(ndtr(deviates.mean() - reach * max(deviates.std(ddof=1), _LEAST_SPREAD)) * (len(others) + 1))
    return float(others[below - 1]) if below else 0.0


def auc_error(cases: int, controls: int) -> float:
    """The standard error of an AUC under chance (Mann-Whitney), given so many independent patients."""
    return math.sqrt((cases + controls + 1) / (12 * cases * controls))
