"""The noise between seeds, and which differences exceed it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats import studentized_range

from firstread.cluster.sweep.summary import Group, Trial, families

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Noise:
    """A score's standard deviation between seeds, pooled over the trials that have several."""

    score: str
    squares: float
    freedom: int

    @property
    def deviation(self) -> float | None:
        return math.sqrt(self.squares / self.freedom) if self.freedom else None

    @classmethod
    def of_auc(cls, trials: Sequence[Trial]) -> "Noise":
        samples = [np.array(aucs) for family in families(trials) if (aucs := _pooled(family).values())]
        squares = sum(float(np.square(aucs - aucs.mean()).sum()) for aucs in samples)
        return cls("auc", squares, sum(len(aucs) - 1 for aucs in samples))

    @classmethod
    def of_f1(cls, trials: Sequence[Trial]) -> "Noise":
        """Trials that share their pretrainings are compared in pairs: what a seed adds to them all is no noise."""
        squares, freedom = 0.0, 0
        for family in families(trials):
            seeds = len(_pooled(family).pretrainings)
            table = np.array([f1s for trial in family if len(f1s := trial.values("f1")) == seeds])
            if table.size:
                table -= table.mean(0)
                squares += float(np.square(table - table.mean(1, keepdims=True)).sum())
                freedom += (len(table) - 1) * (seeds - 1)
        return cls("f1", squares, freedom)

    def trails(self, groups: Sequence[Group]) -> list[bool | None]:
        """Whether each group is worse than the best of them beyond the noise; None for the best, or where unknown.

        Tukey and Kramer's test, which allows for the best having been picked from among them all.
        """
        # A run that was stopped early had less training, so its score proves nothing about its settings.
        samples = [Group([run for run in group.runs if run.status == "done"]).values(self.score) for group in groups]
        scored = [values for values in samples if values]
        if self.deviation is None or len(scored) < 2:
            return [None] * len(groups)
        best = max(scored, key=fmean)
        scale = float(studentized_range.ppf(CONFIDENCE, len(scored), self.freedom)) * self.deviation
        return [
            fmean(best) - fmean(values) > scale * math.sqrt((1 / len(best) + 1 / len(values)) / 2)
            if values and values is not best
            else None
            for values in samples
        ]


def _pooled(family: Sequence[Trial]) -> Group:
    return Group([run for trial in family for run in trial.runs])


def verdicts(trials: Sequence[Trial]) -> list[bool | None]:
    """Whether each trial's pretraining trails the best in AUC, or the trial trails its family's best in F1."""
    groups, f1_noise, found = families(trials), Noise.of_f1(trials), {}
    for family, by_auc in zip(groups, Noise.of_auc(trials).trails([*map(_pooled, groups)]), strict=True):
        for trial, by_f1 in zip(family, f1_noise.trails(family), strict=True):
            found[id(trial)] = (by_auc if by_f1 is None else by_auc or by_f1) if trial.status == "done" else None
    return [found[id(trial)] for trial in trials]
