"""Which runs a sweep makes next, given those that it has made, in this call or an earlier one."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import count
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.pipeline.sweep.choice import Conclusion
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.runs import Point, Run
from firstread.pipeline.sweep.spec import Range
from firstread.pipeline.sweep.summary import Trial, families, ranked

_PROPOSALS_PER_RUN = 100


class Search:
    """`identify` names the run of a point and a repeat; runs among `earlier` that have ended are not made again.

    An Optuna search is named after the plan's first point, and `first_id_0_2` finds one that release 0.2.0 began.
    """

    def __init__(
        self,
        plan: SweepPlan,
        identify: Callable[[Point, int], str],
        earlier: Mapping[str, Run],
        test_keys: Collection[str] = (),
        first_id_0_2: str | None = None,
    ) -> None:
        self._plan, self._identify, self._earlier, self._test_keys = plan, identify, earlier, test_keys
        self._study_0_2 = storage.fingerprint(first_id_0_2, plan.space)
        self.runs: dict[str, Run] = {}
        """Every run of this sweep so far."""

    def listed(self) -> list[Run]:
        """One seed of each point that is known in advance, or that Optuna proposed in an earlier call."""
        if self._plan.spec.search != "optuna":
            return _spread([run for point in self._plan.points for run in self._due(point, 0)])
        study = self._study()
        points = [run.point for run in self._earlier.values() if run.study in (study, self._study_0_2)]
        return _spread([run for point in points for run in self._due(point, 0, study)])

    def proposed(self, can_identify: Callable[[Point], bool]) -> Iterator[Run | None]:
        """Optuna's new points, each from the scores of the runs that have ended by then. None means "not yet"."""
        while len(self.runs) < (self._plan.spec.trials or 0):
            for point in self._proposals():
                while not can_identify(point):
                    yield None
                if self._identify(point, 0) not in self.runs:
                    yield from self._due(point, 0, self._study())
                    break
            else:
                return

    def repeats(self) -> list[Run]:
        """The further seeds of the best pretrainings, for all trials that share them, so that those stay comparable."""
        spec = self._plan.spec
        firsts = ranked(run for run in self.runs.values() if run.repeat == 0 and run.status == "done")
        # The trial that would be chosen now is the one most worth confirming.
        firsts = firsts and Conclusion.of(firsts, self._plan.baseline).trials
        points = [trial.point for family in families(firsts)[: spec.repeat_best] for trial in family]
        return _spread([run for point in points for seed in range(1, spec.seeds) for run in self._due(point, seed)])

    def trials(self) -> list[Trial]:
        """Best first. Ties keep the spec's order, or for Optuna one that a resumed sweep has too."""
        runs = self.runs.values()
        in_order = sorted(runs, key=lambda run: run.id) if self._plan.spec.search == "optuna" else runs
        return ranked(in_order, self._plan.baseline)

    def _due(self, point: Point, repeat: int, study: str = "") -> list[Run]:
        """Add a run to the sweep, and return it unless there is nothing left to do for it."""
        run_id = self._identify(point, repeat)
        run = self.runs[run_id] = self._earlier.get(run_id) or Run(run_id, point, repeat)
        run.point, run.study = point, study or run.study
        lacks_drafts = self._plan.has_later_stages and run.drafts is None
        if run.status == "done" and not lacks_drafts and all(key in run.test_sets for key in self._test_keys):
            return []
        if run.status == "stopped_early" and self._plan.spec.stop_early_after and not repeat:
            return []
        run.status, run.error = "unfinished", None
        return [run]

    def _study(self) -> str:
        return storage.fingerprint(self._identify(self._plan.points[0], 0), self._plan.space)

    def _proposals(self) -> Iterator[Point]:
        """TPE's choice, then random ones in case that is taken or its values do not go together."""
        plan, first = self._plan, len(self.runs) * _PROPOSALS_PER_RUN
        startup = min(10, max(3, (plan.spec.trials or 0) // 3))
        for seed in range(first, first + _PROPOSALS_PER_RUN):
            tpe = optuna.samplers.TPESampler(n_startup_trials=startup, seed=seed)
            try:
                point = plan.checked(self._ask(tpe if seed == first else optuna.samplers.RandomSampler(seed)))
            except FirstreadError:
                continue
            yield point

    def _ask(self, sampler: optuna.samplers.BaseSampler) -> Point:
        """The study is built anew from the records each time, so a resumed sweep needs no other state."""
        values = self._plan.space
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        space = {key: _distribution(each) for key, each in values.items()}
        ended = [run for run in self.runs.values() if run.status != "unfinished"]
        most_edits = max((run.score("edits") or 0 for run in ended), default=0)
        for run in ended:
            # What is missing counts as the worst, or its region would look unexplored and be tried again and again.
            edits = run.score("edits")
            worth = (run.score("auc") or 0) - (most_edits if edits is None else edits)
            params = {key: _encoded(values[key], value) for key, value in run.point.items()}
            study.add_trial(optuna.trial.create_trial(params=params, distributions=space, value=worth))
        return {key: _decoded(values[key], value) for key, value in study.ask(space).params.items()}


def _spread(runs: list[Run]) -> list[Run]:
    """One run of each pretraining first, since the others must wait for it."""
    turns = {run.pretraining: count() for run in runs}
    return sorted(runs, key=lambda run: next(turns[run.pretraining]))


def _distribution(values: list[Any] | Range) -> BaseDistribution:
    if not isinstance(values, Range):
        return CategoricalDistribution(range(len(values)))
    if isinstance(values.low, int):
        return IntDistribution(values.low, int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _encoded(values: list[Any] | Range, value: Any) -> Any:
    return value if isinstance(values, Range) else values.index(value)


def _decoded(values: list[Any] | Range, value: Any) -> Any:
    if not isinstance(values, Range):
        return values[value]
    # Four digits are plenty, and can be read and typed.
    return value if isinstance(value, int) else min(max(float(f"{value:.4g}"), values.low), values.high)
