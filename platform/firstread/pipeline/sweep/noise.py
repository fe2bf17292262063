"""The noise between seeds, and which differences exceed it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats import studentized_range

from firstread.pipeline.sweep.measures import MEASURES
from firstread.pipeline.sweep.summary import RunSet, Trial, families, pooled

CONFIDENCE = 0.95
# With fewer degrees of freedom, the test is at least a third wider than if the noise were known.
_ENOUGH_FREEDOM = 4


@dataclass(frozen=True)
class Noise:
    """A score's standard deviation between seeds, pooled over the trials that have several."""

    score: str
    squares: float
    freedom: int

    @classmethod
    def of(cls, score: str, trials: Sequence[Trial]) -> "Noise":
        """Trials that share their pretrainings are compared in pairs: what a seed adds to them all is no noise."""
        squares, freedom = 0.0, 0
        for sets in compared(score, trials):
            if score == "auc":
                samples = [np.array(aucs) for each in sets if (aucs := each.finished.values())]
                squares += sum(float(np.square(aucs - aucs.mean()).sum()) for aucs in samples)
                freedom += sum(len(aucs) - 1 for aucs in samples)
                continue
            seeds = len(pooled(sets).pretrainings)
            table = np.array([values for each in sets if len(values := each.values(score)) == seeds])
            if table.size:
                table -= table.mean(0)
                squares += float(np.square(table - table.mean(1, keepdims=True)).sum())
                freedom += (len(table) - 1) * (seeds - 1)
        return cls(score, squares, freedom)

    @property
    def deviation(self) -> float | None:
        return math.sqrt(self.squares / self.freedom) if self.freedom else None

    @property
    def has_too_few_seeds(self) -> bool:
        return self.freedom < _ENOUGH_FREEDOM

    def least_gaps(self, sets: Sequence[RunSet]) -> list[float | None]:
        """How far each must trail the best of them to be worse beyond the noise; None for the best, or where unknown.

        Tukey and Kramer's test, which allows for the best having been picked from among them all.
        """
        samples = self._samples(sets)
        scored = [values for values in samples if values]
        if self.deviation is None or len(scored) < 2:
            return [None] * len(sets)
        best = max(scored, key=fmean)
        scale = float(studentized_range.ppf(CONFIDENCE, len(scored), self.freedom)) * self.deviation
        return [
            scale * math.sqrt((1 / len(best) + 1 / len(values)) / 2) if values and values is not best else None
            for values in samples
        ]

    def trails(self, sets: Sequence[RunSet]) -> list[bool | None]:
        samples = self._samples(sets)
        best = max(map(fmean, filter(None, samples)), default=0)
        return [
            None if gap is None else best - fmean(values) > gap
            for values, gap in zip(samples, self.least_gaps(sets), strict=True)
        ]

    def _samples(self, sets: Sequence[RunSet]) -> list[list[float]]:
        """Higher is better. A run that was stopped early had less training, so its score proves nothing."""
        return [[MEASURES[self.score].sign * value for value in each.finished.values(self.score)] for each in sets]


def compared(score: str, trials: Sequence[Trial]) -> list[Sequence[RunSet]]:
    """The groups within which a score ranks: all pretrainings, the trials of one, or those of its fine labels."""
    if score == "auc":
        return [[pooled(family) for family in families(trials)]]
    return [*(families(trials) if score == "edits" else families(trials, differing_in=("labels.",)))]


def verdicts(trials: Sequence[Trial], noises: Sequence[Noise]) -> list[bool | None]:
    """Whether each trial is worse than the best by any of the scores; None where none of them tells."""
    found: dict[str, bool] = {}
    for noise in noises:
        for sets in compared(noise.score, trials):
            for each, trails in zip(sets, noise.trails(sets), strict=True):
                if trails is not None:
                    found |= {run.id: trails or found.get(run.id, False) for run in each.finished.runs}
    return [next((found[run.id] for run in trial.runs if run.id in found), None) for trial in trials]
