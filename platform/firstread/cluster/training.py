"""Training tasks on a group of workers, under Ray Train, with their progress and errors relayed to the driver."""

import os
import queue
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ray
from ray import cloudpickle

from firstread.cluster.nodes import on_node
from firstread.cluster.placement import Placement
from firstread.cluster.ray_internals import abort_callback
from firstread.cluster.session import enter_folder
from firstread.cluster.tracking import Log, epoch_metrics
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.outages import is_outage, retry_during_outage
from firstread.core.progress import Report, say
from firstread.pipeline.executor import Task
from firstread.settings.cluster import ClusterSettings

_POLL_S = 0.5
_IDLE_POLL_S = 0.1
_START_TIMEOUT_S = 60.0
_ABORT_S = 20.0


class WorkerGroup:
    """Begins to start at once, and runs one task after another. It holds its CPUs and GPUs until it is closed."""

    def __init__(self, placement: Placement, settings: ClusterSettings) -> None:
        here = on_node(ray.get_runtime_context().get_node_id())
        actor: Any = ray.remote(_Launcher).options(num_cpus=0, max_concurrency=6, scheduling_strategy=here)
        self._launcher = actor.remote()
        self._launcher.fit.remote(placement, settings)

    def run(self, task: Task, *, folder: str, on_report: Report, on_metrics: Log) -> None:
        """`on_metrics` gets what went through `ray.train.report`. After an error the group is good only for closing."""
        # As bytes, so that only the workers import what the task needs.
        assignment = _Assignment(uuid.uuid4().hex, ray.put(cloudpickle.dumps(task)), folder, str(Path.cwd()))
        try:
            ray.get(self._launcher.assign.remote(assignment))
            while True:
                for kind, content in ray.get(self._launcher.collect.remote()):
                    if kind == "report":
                        on_report(content)
                    elif kind == "metrics":
                        on_metrics(content)
                    elif kind == "note":
                        say(content)
                    elif kind == "error":
                        raise content
                    else:
                        return
        except ray.exceptions.RayActorError:
            raise FirstreadError("Ray Train's controller process died. Run the same command to resume.") from None

    def close(self) -> None:
        with suppress(ray.exceptions.RayError):
            ray.get(self._launcher.abort.remote(), timeout=_ABORT_S)
        ray.kill(self._launcher)


class _Assignment(NamedTuple):
    id: str
    task: Any
    folder: str
    current_folder: str


class _Launcher:
    """Owns the run, so that the driver stays free to end it: a trainer's `fit` has no cancel, and takes over Ctrl-C."""

    def __init__(self) -> None:
        self._messages: queue.Queue[tuple[str, Any]] = queue.Queue()
        self._abort: Callable[[], None] | None = None
        self._assignment: _Assignment | None = None

    def assign(self, assignment: _Assignment) -> None:
        self._assignment = assignment

    def assignment(self) -> _Assignment | None:
        """The task under way, which workers that were restarted take up again."""
        return self._assignment

    def finish(self) -> None:
        self._assignment = None
        self.post("done", None)

    def set_abort(self, abort: Callable[[], None]) -> None:
        self._abort = abort

    def abort(self) -> None:
        if self._abort:
            self._abort()

    def post(self, kind: str, content: Any) -> None:
        self._messages.put((kind, content))

    def collect(self) -> list[tuple[str, Any]]:
        messages = []
        with suppress(queue.Empty):
            messages.append(self._messages.get(timeout=_POLL_S))
            while True:
                messages.append(self._messages.get_nowait())
        return messages

    def fit(self, placement: Placement, settings: ClusterSettings) -> None:
        try:
            _fit(placement, settings, ray.get_runtime_context().current_actor)
        except Exception as error:
            self.post("error", error)


class _TaskFailed(Exception):
    """A task's own error, as against the loss of its worker."""


def _work(launcher: Any, settings: ClusterSettings) -> None:
    """A worker's whole life."""
    import ray.train

    from firstread.training import workers

    def report(message: dict[str, Any]) -> None:
        if metrics := epoch_metrics(message):
            # Otherwise each report would wait for Ray's next poll, which takes longer than a short epoch.
            ray.train.report(metrics, checkpoint_upload_mode=ray.train.CheckpointUploadMode.ASYNC)
        if not metrics or workers.rank() == 0:
            ray.get(launcher.post.remote("report", message))

    finished = None
    while True:
        assignment = ray.get(launcher.assignment.remote())
        if assignment is None or assignment.id == finished:
            time.sleep(_IDLE_POLL_S)
            continue
        enter_folder(assignment.current_folder)
        try:
            # After an outage, a restart waits here rather than use up the retries.
            retry_during_outage(partial(storage.exists, assignment.folder), settings.wait_s)
            cloudpickle.loads(ray.get(assignment.task))(report)
            workers.gather(None)
        except Exception as error:
            if not isinstance(error, FirstreadError) or is_outage(error):
                raise _TaskFailed(traceback.format_exception_only(error)[-1].strip().rpartition("\n")[2]) from error
            # A user's error would only come again, and the other workers' errors would hide it.
            ray.get(launcher.post.remote("error", error))
            threading.Event().wait()
        finished = assignment.id
        if workers.rank() == 0:
            if settings.loggers:
                # It returns once Ray has passed on every report.
                ray.train.get_all_reported_checkpoints()
            ray.get(launcher.finish.remote())


def _fit(placement: Placement, settings: ClusterSettings, launcher: Any) -> None:
    from ray.train import ControllerError, FailureConfig, RunConfig, ScalingConfig, UserCallback, WorkerGroupError
    from ray.train.torch import TorchTrainer

    from firstread.cluster.rendezvous import torch_config

    class Relay(UserCallback):
        def after_report(self, run_context: Any, metrics: list[dict[str, Any]], checkpoint: Any) -> None:
            if settings.loggers:
                ray.get(launcher.post.remote("metrics", metrics[0]))

        def after_exception(self, run_context: Any, worker_exceptions: dict[int, Exception]) -> None:
            launcher.post.remote("note", f"Training was interrupted ({_cause(worker_exceptions)}).")

    attempts = max(1, round(settings.wait_s / _START_TIMEOUT_S))
    os.environ["RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S"] = str(settings.wait_s / attempts)
    os.environ.setdefault("RAY_TRAIN_HEALTH_CHECK_INTERVAL_S", str(_POLL_S))
    if not _has_room(placement):
        launcher.post.remote("note", f"Waiting up to {settings.wait_s:g} s for room for {placement}.")
    # To a type checker, these names are those of Ray Train's first version.
    failures: Any = {"max_failures": settings.retries, "controller_failure_limit": attempts - 1}
    callbacks: list[Any] = [abort_callback(lambda abort: ray.get(launcher.set_abort.remote(abort))), Relay()]
    trainer = TorchTrainer(
        lambda: _work(launcher, settings),
        torch_config=torch_config(placement),
        scaling_config=ScalingConfig(
            num_workers=placement.workers, use_gpu=placement.gpu, resources_per_worker={"CPU": placement.cpus}
        ),
        # The task keeps its own checkpoints, so Ray Train stores nothing of value, and must never resume by itself.
        run_config=RunConfig(
            storage_path=ray.get_runtime_context().get_temp_dir(),
            name=f"firstread-{uuid.uuid4().hex}",
            failure_config=FailureConfig(**failures),
            callbacks=callbacks,
        ),
    )
    try:
        trainer.fit()
    except WorkerGroupError as error:
        raise FirstreadError(
            f"Training failed {settings.retries + 1} time(s), and the last error was: {_cause(error.worker_failures)}. "
            "Run the same command to resume; FIRSTREAD_RAY_LOGS=1 shows the workers' logs."
        ) from None
    except ControllerError as error:
        if _has_room(placement):
            raise FirstreadError(f"Ray Train could not run {placement}: {error.controller_failure}") from None
        raise FirstreadError(
            f"The cluster had no room for {placement} within {settings.wait_s:g} s (cluster.wait_s)."
        ) from None


def _has_room(placement: Placement) -> bool:
    free = ray.available_resources()
    needed = {"CPU": placement.workers * placement.cpus, "GPU": placement.workers * placement.gpu}
    return all(free.get(resource, 0) >= count for resource, count in needed.items())


def _cause(failures: dict[int, Exception]) -> str:
    """Where a worker is lost, the others fail only because it has left the group, so that one is named."""
    if lost := [rank for rank, error in failures.items() if not isinstance(error, _TaskFailed)]:
        return f"worker {lost[0]} is gone: killed, out of memory, or on a lost node"
    return next((f"worker {rank}: {failures[rank]}" for rank in sorted(failures)), "Ray found the workers unhealthy")
