"""Which runs a sweep makes next, given those that it has made, in this call or an earlier one."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.runs import Point, Run
from firstread.cluster.sweep.spec import Range
from firstread.cluster.sweep.summary import ranked
from firstread.core import storage

_REPEATED_PROPOSALS = 100


class Search:
    """`identify` names the run of a point and a repeat; runs among `earlier` that have ended are not made again."""

    def __init__(
        self,
        plan: Plan,
        identify: Callable[[Point, int], str],
        earlier: Mapping[str, Run],
        test_keys: Collection[str] = (),
    ) -> None:
        self._plan, self._identify, self._earlier, self._test_keys = plan, identify, earlier, test_keys
        self.runs: dict[str, Run] = {}
        """Every run of this sweep so far."""

    def first_runs(self) -> Iterator[Run]:
        """One seed of each point. Lazy, so that Optuna has the scores of the runs that have ended by then."""
        if self._plan.spec.search == "optuna":
            return self._proposed()
        return iter([run for point in self._plan.points for run in self._due(point, 0)])

    def repeats(self) -> Iterator[Run]:
        """The further seeds of the best points."""
        spec = self._plan.spec
        best = ranked(run for run in self.runs.values() if run.repeat == 0 and run.status == "done")[: spec.repeat_best]
        return iter([run for trial in best for seed in range(1, spec.seeds) for run in self._due(trial.point, seed)])

    def _due(self, point: Point, repeat: int, study: str = "") -> list[Run]:
        """Add a run to the sweep, and return it unless there is nothing left to do for it."""
        run_id = self._identify(point, repeat)
        run = self.runs[run_id] = self._earlier.get(run_id) or Run(run_id, point, repeat)
        run.point, run.study = point, study or run.study
        if run.status == "done" and all(key in run.test_sets for key in self._test_keys):
            return []
        if run.status == "stopped_early" and self._plan.spec.stop_early_after and not repeat:
            return []
        run.status, run.error = "unfinished", None
        return [run]

    def _proposed(self) -> Iterator[Run]:
        plan, budget = self._plan, self._plan.spec.trials or 0
        name = storage.fingerprint(self._identify(plan.baseline, 0), plan.spec.space)
        earlier = [run.point for run in self._earlier.values() if run.study == name]
        yield from [run for point in earlier for run in self._due(point, 0, name)]
        repeated = 0
        while len(self.runs) < budget and repeated < _REPEATED_PROPOSALS:
            point = self._ask(budget, seed=len(self.runs) * _REPEATED_PROPOSALS + repeated, at_random=repeated > 0)
            repeated = repeated + 1 if self._identify(point, 0) in self.runs else 0
            if not repeated:
                yield from self._due(point, 0, name)

    def _ask(self, budget: int, *, seed: int, at_random: bool) -> Point:
        """The study is built anew from the records each time, so a resumed sweep needs no other state."""
        plan = self._plan
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        tpe = optuna.samplers.TPESampler(n_startup_trials=min(10, max(3, budget // 3)), seed=seed)
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.RandomSampler(seed) if at_random else tpe
        )
        space = {key: self._distribution(key) for key in plan.spec.space}
        for run in self.runs.values():
            if run.kept and run.kept.auc is not None:
                params = {key: self._encoded(key, value) for key, value in run.point.items()}
                study.add_trial(optuna.trial.create_trial(params=params, distributions=space, value=run.kept.auc))
        asked = study.ask(space).params
        return plan.typed(plan.settings({key: self._decoded(key, value) for key, value in asked.items()}))

    def _distribution(self, key: str) -> BaseDistribution:
        values = self._plan.spec.space[key]
        if not isinstance(values, Range):
            return CategoricalDistribution(range(len(values)))
        if isinstance(self._typed(key, values.low), int):
            return IntDistribution(int(values.low), int(values.high), log=values.log)
        return FloatDistribution(values.low, values.high, log=values.log)

    def _typed(self, key: str, value: Any) -> Any:
        return self._plan.typed(self._plan.settings({key: value}))[key]

    def _encoded(self, key: str, value: Any) -> Any:
        values = self._plan.spec.space[key]
        return value if isinstance(values, Range) else [self._typed(key, choice) for choice in values].index(value)

    def _decoded(self, key: str, value: Any) -> Any:
        values = self._plan.spec.space[key]
        if not isinstance(values, Range):
            return values[value]
        # Four digits are plenty, and can be read and typed.
        return value if isinstance(value, int) else min(max(float(f"{value:.4g}"), values.low), values.high)
