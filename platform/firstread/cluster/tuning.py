"""Runs a sweep's runs on Ray Tune, several at a time, and keeps their records up to date."""

import logging
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
import ray
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search import Searcher

from firstread.cluster.executor import RayExecutor
from firstread.cluster.placement import capacity, place
from firstread.cluster.session import enter_folder, environment, shows_ray_logs
from firstread.core.errors import FirstreadError
from firstread.core.outages import is_outage, retry_during_outage
from firstread.core.progress import say
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.runner import Round
from firstread.pipeline.sweep.runs import Run, Scores, load_run, run_folder
from firstread.settings.cluster import ClusterSettings

# Each trial is several processes that hold torch, so memory runs out before cores do.
_CPU_TRIALS_PER_NODE = 4
_TUNE = {
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "RAY_AIR_NEW_OUTPUT": "0",
}


@dataclass
class _Records:
    """The driver's side of a round. Only it writes the runs' records."""

    due: Round
    cluster: ClusterSettings
    """Of each run."""
    runs: dict[str, Run] = field(default_factory=dict)

    def __reduce__(self) -> Any:
        # Tune pickles its searcher and callbacks for a restore of its own, which the records make needless.
        return SimpleNamespace, ()

    def of(self, trial: Any) -> Run:
        return self.runs[trial.config["run"]]

    def save(self, run: Run) -> None:
        retry_during_outage(partial(run.save, self.due.out), self.cluster.wait_s)

    def end(self, run: Run, failure: str | None = None) -> None:
        if failure:
            run.status, run.error = "failed", failure
        self.save(run)
        self.due.on_end(run)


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
        train, cluster, folder = ray.get(config["training"][0])
        with RayExecutor(cluster, out=folder) as executor:
            outcome = executor.rerun_after_outages(lambda: train(executor, on_epoch)) | {"status": "done"}
    except _Stopped:
        return
    except Exception as error:  # One trial's failure must not cost the others theirs.
        outcome = {"status": "failed", "error": _cause(error)}
    tune.report({"outcome": msgspec.json.encode(outcome).decode()})


def _ranked_by(scores: Scores) -> dict[str, float]:
    return {} if scores.auc is None else {"epoch": scores.epoch, "auc": scores.auc}


class _NextRun(Searcher):
    def __init__(self, records: _Records) -> None:
        super().__init__()
        self._records = records

    def suggest(self, trial_id: str) -> Any:
        records = self._records
        for run in records.due.pending:
            if run is None:
                return None
            if run.status != "unfinished":
                records.end(run)
                continue
            try:
                training = records.due.start(run)
            except (FirstreadError, OSError) as error:
                if is_outage(error):
                    raise
                records.end(run, _cause(error))
                continue
            records.runs[run.id] = run
            records.save(run)
            out = records.due.out
            stored = ray.put((training, records.cluster, run_folder(out, run.pretraining)))
            return {"out": out, "run": run.id, "current_folder": str(Path.cwd()), "training": [stored]}
        return Searcher.FINISHED

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        pass


class _Recorder(tune.Callback):
    def __init__(self, records: _Records) -> None:
        self._records = records

    def on_trial_result(self, iteration: int, trials: Any, trial: Any, result: dict[str, Any], **info: Any) -> None:
        run = self._records.of(trial)
        if "outcome" in result:
            ended = msgspec.convert(msgspec.to_builtins(run) | msgspec.json.decode(result["outcome"]), Run)
            for name in Run.__struct_fields__:
                setattr(run, name, getattr(ended, name))
        else:
            run.add(msgspec.json.decode(result["scores"], type=Scores))
            if run.status == "stopped_early":
                run.kept = max(run.history, key=lambda scores: scores.seen or 0)
            self._records.due.on_epoch(run)
        self._records.save(run)

    def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._records.due.on_end(self._records.of(trial))

    def on_trial_error(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._records.end(self._records.of(trial), "The trial's controller process died.")


class _Halving(ASHAScheduler):
    """Tune's ASHA decides, and the trial then ends itself. One that Tune killed would leave its workers reserved."""

    def __init__(self, records: _Records, first_epoch: int, earlier: Iterable[Run]) -> None:
        super().__init__("epoch", "auc", "max", max_t=2**20, grace_period=first_epoch, reduction_factor=2)
        self._records = records
        # A resumed sweep holds new runs to the same bar.
        for run in earlier:
            trial: Any = SimpleNamespace(trial_id=run.id)
            self.on_trial_add(None, trial)  # type: ignore[arg-type]
            for scores in run.history:
                super().on_trial_result(None, trial, _ranked_by(scores))  # type: ignore[arg-type]

    def on_trial_result(self, tune_controller: Any, trial: Any, result: dict[str, Any]) -> str:
        if super().on_trial_result(tune_controller, trial, result) == self.STOP:
            self._records.of(trial).status = "stopped_early"
        return self.CONTINUE

    def on_trial_complete(self, tune_controller: Any, trial: Any, result: dict[str, Any]) -> None:
        self.on_trial_remove(tune_controller, trial)


class TuneRunner:
    def __init__(self, plan: SweepPlan, executor: RayExecutor) -> None:
        self._plan, self._executor = plan, executor

    def run(self, due: Round) -> None:
        parallel, cluster = self._share_cluster(due)
        records = _Records(due, cluster)
        if not shows_ray_logs():
            logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
        with environment(_TUNE), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            tune.Tuner(
                # A trial only steers: its workers claim the CPUs and GPUs. Tune insists that it claim something.
                tune.with_resources(_trial, tune.PlacementGroupFactory([{"memory": 2**20}])),
                tune_config=tune.TuneConfig(
                    search_alg=_NextRun(records),
                    scheduler=_Halving(records, due.stop_early_after, due.earlier) if due.stop_early_after else None,
                    num_samples=-1,
                    max_concurrent_trials=parallel,
                    reuse_actors=True,
                    trial_dirname_creator=lambda trial: trial.trial_id,
                ),
                run_config=tune.RunConfig(storage_path=scratch, verbose=0, callbacks=[_Recorder(records)]),
            ).fit()

    def _share_cluster(self, due: Round) -> tuple[int, ClusterSettings]:
        """How many runs go at once, and the settings that give each an even share of the cores."""
        asked, nodes = self._plan.cluster, self._executor.nodes()
        alone = place(asked, nodes)
        room = capacity(nodes, gpu=alone.gpu, cpus=asked.cpus_per_worker or 1) // alone.workers
        if not alone.gpu:
            # Cores set aside for runs that wait for a shared pretraining would only slow it.
            room = min(room, min(_CPU_TRIALS_PER_NODE, due.pretrainings) * len(nodes))
        parallel = min(due.runs, self._plan.spec.parallel or max(1, room))
        each, schedule = place(asked, nodes, runs=parallel), self._plan.base.pretrain
        say(
            f"{due.runs} run(s), {parallel} at a time, each on {each}; unless swept, global batch "
            f"{schedule.batch_size * each.workers} and learning rate {schedule.learning_rate:g}."
        )
        return parallel, replace(asked, use_gpu=each.gpu, cpus_per_worker=each.cpus)
