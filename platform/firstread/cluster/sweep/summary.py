"""What a sweep found: its trials in rank order, each setting's effect, and the noise between seeds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from scipy.stats import studentized_range

from firstread.cluster.sweep.runs import Point, Run, Status
from firstread.core import storage

CONFIDENCE = 0.95
_MOST_LEVELS = 6
_BINS = 4


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


@dataclass
class Group:
    """Runs whose scores are averaged."""

    runs: list[Run]

    @property
    def scored(self) -> list[Run]:
        """Finished runs; where there is none, those stopped early, which had less training."""
        done = [run for run in self.runs if run.status == "done" and run.kept]
        return done or [run for run in self.runs if run.status == "stopped_early" and run.kept]

    def mean(self, score: str = "auc") -> float | None:
        return _mean(getattr(run.kept, score) for run in self.scored)

    def test_mean(self, key: str) -> float | None:
        return _mean(run.test_sets.get(key) for run in self.scored)

    @property
    def aucs(self) -> list[float]:
        return [run.kept.auc for run in self.scored if run.kept and run.kept.auc is not None]


@dataclass
class Trial(Group):
    """One point, trained with one seed or more."""

    @property
    def point(self) -> Point:
        return self.runs[0].point

    @property
    def status(self) -> Status:
        order: tuple[Status, ...] = ("done", "stopped_early", "unfinished", "failed")
        return min((run.status for run in self.runs), key=order.index)

    @property
    def spread(self) -> float | None:
        return stdev(self.aucs) if len(self.aucs) > 1 else None

    @property
    def error(self) -> str | None:
        return next((run.error for run in self.runs if run.error), None)


def ranked(runs: Iterable[Run]) -> list[Trial]:
    """Best first, by the mean validation AUC of a trial's seeds. Trials without a score come last."""
    by_point: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.repeat):
        by_point.setdefault(storage.fingerprint(run.point), []).append(run)
    return sorted(map(Trial, by_point.values()), key=lambda trial: -fmean(trial.aucs or [-1]))


@dataclass(frozen=True)
class Noise:
    """The standard deviation between seeds, pooled over the trials that have several."""

    deviation: float
    freedom: int

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Noise | None":
        repeated = [(trial.spread, len(trial.aucs) - 1) for trial in trials if trial.spread is not None]
        freedom = sum(count for _, count in repeated)
        return cls(math.sqrt(sum(count * sd**2 for sd, count in repeated) / freedom), freedom) if freedom else None

    def margins(self, best: Group, others: Sequence[Group]) -> list[float]:
        """How far each of the others must trail the best to be worse beyond the noise.

        Tukey and Kramer's test, which allows for the best having been picked from among them all.
        """
        if not others:
            return []
        scale = float(studentized_range.ppf(CONFIDENCE, len(others) + 1, self.freedom)) * self.deviation
        return [scale * math.sqrt((1 / len(best.aucs) + 1 / len(other.aucs)) / 2) for other in others]


def trails(groups: Sequence[Group], noise: Noise | None) -> list[bool | None]:
    """Whether each group is worse than the best of them beyond the noise; None for the best, or where unknown."""
    scored = [group for group in groups if group.aucs]
    if noise is None or not scored:
        return [None] * len(groups)
    best = max(scored, key=lambda group: fmean(group.aucs))
    others = [group for group in scored if group is not best]
    verdicts = {
        id(other): fmean(best.aucs) - fmean(other.aucs) > margin
        for other, margin in zip(others, noise.margins(best, others), strict=True)
    }
    return [verdicts.get(id(group)) for group in groups]


@dataclass
class Level(Group):
    label: str


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def shown(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def levels(key: str, trials: Sequence[Trial], held_at: Point | None) -> list[Level]:
    """The trials by their value of one setting, in bins where there are many values.

    With `held_at`, only the trials that have every other setting at that point's value.
    """
    chosen = [
        trial
        for trial in trials
        if trial.scored and all(trial.point[other] == value for other, value in (held_at or {}).items() if other != key)
    ]
    values: list[Any] = []
    for trial in chosen:
        values += [] if trial.point[key] in values else [trial.point[key]]
    numeric = all(map(is_number, values))
    values.sort(key=None if numeric else str)
    size = math.ceil(len(values) / _BINS) if numeric and len(values) > _MOST_LEVELS else 1
    bins = [values[start : start + size] for start in range(0, len(values), size)]
    return [
        Level(
            [run for trial in chosen if trial.point[key] in members for run in trial.scored],
            " to ".join(dict.fromkeys([shown(members[0]), shown(members[-1])])),
        )
        for members in bins
    ]
