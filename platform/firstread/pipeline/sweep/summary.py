"""What a sweep found: its trials in rank order, and each setting's effect."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, TypeVar

from firstread.core import storage
from firstread.pipeline.sweep.measures import DRAFT_MEASURES, MEASURES
from firstread.pipeline.sweep.runs import LATER_SECTIONS, Point, Run, Status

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
class RunSet:
    """Runs whose scores are averaged."""

    runs: list[Run]

    @property
    def finished(self) -> "RunSet":
        return RunSet([run for run in self.runs if run.status == "done" and run.kept])

    @property
    def scored(self) -> list[Run]:
        """Finished runs; where there is none, those stopped early, which had less training."""
        return self.finished.runs or [run for run in self.runs if run.status == "stopped_early" and run.kept]

    @property
    def pretrainings(self) -> list[Run]:
        """One scored run of each, so that a pretraining which several share counts once."""
        return list({run.pretraining: run for run in self.scored}.values())

    def values(self, score: str = "auc") -> list[float]:
        runs = self.scored if score in DRAFT_MEASURES else self.pretrainings
        return [value for run in runs if (value := run.score(score)) is not None]

    def mean(self, score: str = "auc") -> float | None:
        return _mean(self.values(score))

    def test_mean(self, key: str) -> float | None:
        return _mean(run.test_sets.get(key) for run in self.pretrainings)

    @property
    def spread(self) -> float | None:
        """The standard deviation of the AUC."""
        return stdev(aucs) if len(aucs := self.values()) > 1 else None


def pooled(sets: Iterable[RunSet]) -> RunSet:
    return RunSet([run for each in sets for run in each.runs])


def shortfall(score: str, one: RunSet, others: Iterable[RunSet]) -> float:
    """How much worse its score is than the best of the others'; 0 where it is not, or either is unknown."""
    own, sign = one.mean(score), MEASURES[score].sign
    known = [value for other in others if (value := other.mean(score)) is not None]
    return 0 if own is None else max([0, *(sign * (value - own) for value in known)])


@dataclass
class Trial(RunSet):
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

    def moved_rules(self, baseline: Point) -> int:
        """How many of its `drafts.` settings differ from the baseline's."""
        return sum(self.point[key] != value for key, value in baseline.items() if key.startswith("drafts."))


def ranked(runs: Iterable[Run], baseline: Point | None = None) -> list[Trial]:
    """Finished trials first, by the mean validation AUC of their seeds, and within a pretraining by their edits.

    Where the edits are equal, `drafts.` settings stay at the `baseline`, since loosening a guard raises the detail F1
    that ranks the rest. Trials without a score come last.
    """

    def worst_last(score: str, trial: Trial) -> float:
        mean = trial.mean(score)
        return math.inf if mean is None else -MEASURES[score].sign * mean

    def order(trial: Trial) -> tuple[float, ...]:
        auc, edits, details = (worst_last(score, trial) for score in ("auc", "edits", "detail_f1"))
        return trial.status != "done", auc, edits, trial.moved_rules(baseline or {}), details

    by_point = grouped(sorted(runs, key=lambda run: run.repeat), lambda run: storage.fingerprint(run.point))
    return sorted(map(Trial, by_point), key=order)


def families(trials: Iterable[Trial], differing_in: tuple[str, ...] = LATER_SECTIONS) -> list[list[Trial]]:
    """The trials that differ only in these sections of the settings, in the order of each family's first."""

    def shared(trial: Trial) -> str:
        return storage.fingerprint({key: v for key, v in trial.point.items() if not key.startswith(differing_in)})

    return grouped(trials, shared)


@dataclass
class Level(RunSet):
    label: str


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(shown, value)) or "none"
    return f"{value:.4g}" if isinstance(value, float) else "none" if value is None else str(value)


def point_in_words(point: Point) -> str:
    return ", ".join(f"{name} {shown(point[key])}" for key, name in column_names(list(point)).items())


def column_names(keys: Sequence[str]) -> dict[str, str]:
    """Each setting without its section, unless that leaves it open which one is meant."""
    short = [key if key.startswith("labels.") else key.rpartition(".")[2] for key in keys]
    return {key: name if short.count(name) == 1 else key for key, name in zip(keys, short, strict=True)}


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
