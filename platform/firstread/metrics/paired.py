"""A figure of two models on the same images: the interval of their difference, and a test of it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from firstread.metrics.bootstrap import bootstrap
from firstread.metrics.classification import WeightedAuc, mean_of_defined, ratio

SWAPS = 4000
_SWAPS_AT_ONCE = 250

Key = TypeVar("Key", bound=Hashable)


class Paired(NamedTuple):
    figures: Callable[[np.ndarray], np.ndarray]
    """From a weight for each image and resample (N, R) to the old and the new model's figure (2, R)."""
    contributions: np.ndarray
    """Each image's part in new minus old, (N,)."""

    def values(self) -> tuple[float, float]:
        old, new = self.figures(np.ones((len(self.contributions), 1)))[:, 0].tolist()
        return old, new


def paired_ratio(old: np.ndarray, new: np.ndarray, among: np.ndarray) -> Paired:
    """Each model's count over a count that both share, all given image by image."""
    counts, among = np.array([old, new], float), among.astype(float)
    contributions = (counts[1] - counts[0]) / (among.sum() or 1)
    return Paired(lambda weights: ratio(counts @ weights, among @ weights), contributions)


def _placements(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The share of `among` that each score beats, with a tie as half."""
    ranked = np.sort(among)
    beaten: np.ndarray = np.searchsorted(ranked, scores, "left") + np.searchsorted(ranked, scores, "right")
    return beaten / (2 * len(ranked))


def paired_auc(truth: np.ndarray, old: np.ndarray, new: np.ndarray) -> Paired:
    """The mean AUC of the columns of (N, C), each with both classes. The contributions are DeLong's components."""
    contributions = np.zeros(len(truth))
    for known, *scores in zip(truth.T, old.T, new.T, strict=True):
        has, lacks = known == 1, known == 0
        by_case = np.diff([_placements(each[has], each[lacks]) for each in scores], axis=0)[0]
        by_control = -np.diff([_placements(each[lacks], each[has]) for each in scores], axis=0)[0]
        # Either class alone sums to the whole difference, so the other adds only its spread.
        contributions[has] += by_case / len(by_case)
        contributions[lacks] += (by_control - by_control.mean()) / len(by_control)
    areas = [[*map(WeightedAuc, truth.T, scores.T)] for scores in (old, new)]

    def figures(weights: np.ndarray) -> np.ndarray:
        return np.array([mean_of_defined(np.array([area(weights) for area in model])) for model in areas])

    return Paired(figures, contributions / truth.shape[1])


def paired_entries(pairs: Mapping[Key, Paired], patients: np.ndarray) -> dict[Key, dict[str, Any]]:
    """`old`, `new` and `difference` with their intervals. Both models get the same resamples of the patients."""

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        both = np.array([pair.figures(weights) for pair in pairs.values()]).reshape(-1, 2, weights.shape[1])
        return {"old": both[:, 0], "new": both[:, 1], "difference": both[:, 1] - both[:, 0]}

    estimates = bootstrap(statistics, patients)
    return {key: estimates.entries("old", "new", "difference", at=row) for row, key in enumerate(pairs)}


def adjusted_chances(contributions: Sequence[np.ndarray], patients: np.ndarray, *, either_way: bool) -> np.ndarray:
    """For each difference of a family, how often luck gives one as clear anywhere in the family. It tests for a rise.

    The models are swapped at random within each patient, and the largest standardised difference is kept, as Westfall
    and Young do. Unlike a bootstrap, this stays honest where only a few patients tell the models apart.
    """
    distinct, owner = np.unique(patients, return_inverse=True)
    owns = csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))), (len(distinct), len(owner)))
    parts = (owns @ np.array(contributions).reshape(-1, len(owner)).T).T
    parts = np.nan_to_num(ratio(parts, np.linalg.norm(parts, axis=1, keepdims=True)))
    signed = np.abs if either_way else np.asarray
    observed, random, reached = signed(parts.sum(axis=1)), np.random.default_rng(0), np.ones(len(parts))
    for _ in range(SWAPS // _SWAPS_AT_ONCE):
        swaps = random.integers(2, size=(len(distinct), _SWAPS_AT_ONCE), dtype=np.int8) * 2.0 - 1
        clearest = signed(parts @ swaps).max(axis=0, initial=-np.inf)
        reached += (clearest >= observed[:, None] - 1e-9).sum(axis=1)
    return reached / (SWAPS + 1)
