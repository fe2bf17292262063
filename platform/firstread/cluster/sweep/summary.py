"""What a sweep found: its trials in rank order, and each setting's effect."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, TypeVar

from firstread.cluster.sweep.runs import DraftScores, Point, Run, Status, pretraining_part
from firstread.core import storage

T = TypeVar("T")
_MOST_LEVELS = 6
_BINS = 4


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


@dataclass
class Group:
    """Runs whose scores are averaged."""

    runs: list[Run]

    @property
    def scored(self) -> list[Run]:
        """Finished runs; where there is none, those stopped early, which had less training."""
        done = [run for run in self.runs if run.status == "done" and run.kept]
        return done or [run for run in self.runs if run.status == "stopped_early" and run.kept]

    @property
    def pretrainings(self) -> list[Run]:
        """One scored run of each, so that a pretraining which several share counts once."""
        return list({run.pretraining: run for run in self.scored}.values())

    def values(self, score: str = "auc") -> list[float]:
        runs = self.scored if score in DraftScores.__struct_fields__ else self.pretrainings
        return [value for run in runs if (value := run.score(score)) is not None]

    def mean(self, score: str = "auc") -> float | None:
        return _mean(self.values(score))

    def test_mean(self, key: str) -> float | None:
        return _mean(run.test_sets.get(key) for run in self.pretrainings)

    @property
    def spread(self) -> float | None:
        """The standard deviation of the AUC."""
        return stdev(aucs) if len(aucs := self.values()) > 1 else None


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
    def error(self) -> str | None:
        return next((run.error for run in self.runs if run.error), None)


def ranked(runs: Iterable[Run]) -> list[Trial]:
    """Best first, by the mean validation AUC of a trial's seeds and then by F1. Trials without a score come last."""
    by_point = grouped(sorted(runs, key=lambda run: run.repeat), lambda run: storage.fingerprint(run.point))
    return sorted(map(Trial, by_point), key=lambda trial: [-fmean(trial.values(s) or [-1]) for s in ("auc", "f1")])


def families(trials: Iterable[Trial]) -> list[list[Trial]]:
    """The trials that differ only in later settings, in the order of each family's first."""
    return grouped(trials, lambda trial: storage.fingerprint(pretraining_part(trial.point)))


@dataclass
class Level(Group):
    label: str


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(shown, value)) or "none"
    return f"{value:.4g}" if isinstance(value, float) else "none" if value is None else str(value)


def levels(key: str, trials: Sequence[Trial], held_at: Point | None) -> list[Level]:
    """The trials by their value of one setting, in bins where there are many values.

    With `held_at`, only the trials that have every other setting at that point's value.
    """
    chosen = [
        trial
        for trial in trials
        if trial.scored and all(trial.point[other] == value for other, value in (held_at or {}).items() if other != key)
    ]
    values = list({storage.fingerprint(trial.point[key]): trial.point[key] for trial in chosen}.values())
    numeric = all(map(is_number, values))
    values.sort(key=lambda value: (0, value) if is_number(value) else (1, shown(value)))
    size = math.ceil(len(values) / _BINS) if numeric and len(values) > _MOST_LEVELS else 1
    bins = [values[start : start + size] for start in range(0, len(values), size)]
    return [
        Level(
            [run for trial in chosen if trial.point[key] in members for run in trial.scored],
            " to ".join(dict.fromkeys([shown(members[0]), shown(members[-1])])),
        )
        for members in bins
    ]
