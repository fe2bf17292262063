"""Runs a sweep's runs on Ray Tune, several at a time, and keeps their records up to date."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
import ray
from ray import tune
from ray.tune.schedulers import ASHAScheduler, FIFOScheduler
from ray.tune.search import Searcher

from firstread.cluster.outages import is_outage, patiently
from firstread.cluster.session import enter_folder, environment, shows_ray_logs
from firstread.cluster.sweep.runs import Run, Scores, load_run
from firstread.core.errors import FirstreadError

Train = Callable[[Callable[[Scores], None]], dict[str, Any]]

_TUNE = {
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "RAY_AIR_NEW_OUTPUT": "0",
}


@dataclass
class Ledger:
    """The driver's side of the sweep. Only it writes the records."""

    out: str
    pending: Iterator[Run | None]
    """None means that the next must wait for one that is under way. One that has ended is only recorded."""
    training_for: Callable[[Run], Train]
    on_epoch: Callable[[Run], None]
    on_end: Callable[[Run], None]
    """Called once the run has left the cluster."""
    wait_s: float
    runs: dict[str, Run] = field(default_factory=dict)

    def __reduce__(self) -> Any:
        # Tune pickles its searcher and callbacks for a restore of its own, which the records make needless.
        return SimpleNamespace, ()

    def of(self, trial: Any) -> Run:
        return self.runs[trial.config["run"]]

    def save(self, run: Run) -> None:
        patiently(partial(run.save, self.out), self.wait_s)

    def end(self, run: Run, failure: str | None = None) -> None:
        if failure:
            run.status, run.error = "failed", failure
        self.save(run)
        self.on_end(run)


class _Stopped(Exception):
    pass


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, FirstreadError | OSError) else f"{type(error).__name__}: {error}"


def _trial(config: dict[str, Any]) -> None:
    out, run_id = config["out"], config["run"]
    enter_folder(config["current_folder"])

    def on_epoch(scores: Scores) -> None:
        tune.report(_ranked_by(scores) | {"scores": msgspec.json.encode(scores).decode()})
        if load_run(out, run_id).status == "stopped_early":
            raise _Stopped

    try:
        outcome = ray.get(config["train"][0])(on_epoch) | {"status": "done"}
    except _Stopped:
        return
    except Exception as error:  # One trial's failure must not cost the others theirs.
        outcome = {"status": "failed", "error": _cause(error)}
    tune.report({"outcome": msgspec.json.encode(outcome).decode()})


def _ranked_by(scores: Scores) -> dict[str, float]:
    return {} if scores.auc is None else {"epoch": scores.epoch, "auc": scores.auc}


class _NextRun(Searcher):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__()
        self._ledger = ledger

    def suggest(self, trial_id: str) -> Any:
        ledger = self._ledger
        for run in ledger.pending:
            if run is None:
                return None
            if run.status != "unfinished":
                ledger.end(run)
                continue
            try:
                training = ledger.training_for(run)
            except (FirstreadError, OSError) as error:
                if is_outage(error):
                    raise
                ledger.end(run, _cause(error))
                continue
            ledger.runs[run.id] = run
            ledger.save(run)
            return {"out": ledger.out, "run": run.id, "current_folder": str(Path.cwd()), "train": [ray.put(training)]}
        return Searcher.FINISHED

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        pass


class _Recorder(tune.Callback):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def on_trial_result(self, iteration: int, trials: Any, trial: Any, result: dict[str, Any], **info: Any) -> None:
        run = self._ledger.of(trial)
        if "outcome" in result:
            ended = msgspec.convert(msgspec.to_builtins(run) | msgspec.json.decode(result["outcome"]), Run)
            for name in Run.__struct_fields__:
                setattr(run, name, getattr(ended, name))
        else:
            run.add(msgspec.json.decode(result["scores"], type=Scores))
            if run.status == "stopped_early":
                run.kept = max(run.history, key=lambda scores: scores.seen or 0)
            self._ledger.on_epoch(run)
        self._ledger.save(run)

    def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._ledger.on_end(self._ledger.of(trial))

    def on_trial_error(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._ledger.end(self._ledger.of(trial), "The process that steers the trial died.")


class _Halving(ASHAScheduler):
    """Marks the record, where Tune would kill the trial: a trial that ends itself frees its workers' GPUs."""

    def __init__(self, ledger: Ledger, first_epoch: int, earlier: Iterable[Run]) -> None:
        super().__init__("epoch", "auc", "max", max_t=2**20, grace_period=first_epoch, reduction_factor=2)
        self._ledger = ledger
        # A resumed sweep holds new runs to the same bar.
        for run in earlier:
            trial: Any = SimpleNamespace(trial_id=run.id)
            self.on_trial_add(None, trial)  # type: ignore[arg-type]
            for scores in run.history:
                super().on_trial_result(None, trial, _ranked_by(scores))  # type: ignore[arg-type]

    def on_trial_result(self, tune_controller: Any, trial: Any, result: dict[str, Any]) -> str:
        if super().on_trial_result(tune_controller, trial, result) == self.STOP:
            self._ledger.of(trial).status = "stopped_early"
        return self.CONTINUE

    def on_trial_complete(self, tune_controller: Any, trial: Any, result: dict[str, Any]) -> None:
        self.on_trial_remove(tune_controller, trial)


def run_all(ledger: Ledger, *, parallel: int, stop_early_after: int | None = None, earlier: Iterable[Run] = ()) -> None:
    """`earlier` are the runs that have ended, which set the bar for stopping early."""
    if not shows_ray_logs():
        logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    with environment(_TUNE), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        tune.Tuner(
            # A trial only steers: its workers claim the CPUs and GPUs. Tune insists that it claim something.
            tune.with_resources(_trial, tune.PlacementGroupFactory([{"memory": 2**20}])),
            tune_config=tune.TuneConfig(
                search_alg=_NextRun(ledger),
                scheduler=_Halving(ledger, stop_early_after, earlier) if stop_early_after else FIFOScheduler(),
                num_samples=-1,
                max_concurrent_trials=parallel,
                reuse_actors=True,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(storage_path=scratch, verbose=0, callbacks=[_Recorder(ledger)]),
        ).fit()
