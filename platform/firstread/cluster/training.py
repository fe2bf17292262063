"""Training tasks on a group of workers, under Ray Train, with their progress and errors relayed to the driver."""

import os
import queue
import threading
import time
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
from firstread.cluster.session import enter_folder
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.outages import is_outage, retry_during_outage
from firstread.core.progress import Report, say
from firstread.settings.cluster import ClusterSettings

Task = Callable[[Report], None]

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

    def run(self, task: Task, *, folder: str, on_report: Report) -> None:
        """After an error the group is good only for closing."""
        # As bytes, so that only the workers import what the task needs.
        assignment = _Assignment(uuid.uuid4().hex, ray.put(cloudpickle.dumps(task)), folder, str(Path.cwd()))
        try:
            ray.get(self._launcher.assign.remote(assignment))
            while True:
                for kind, content in ray.get(self._launcher.collect.remote()):
                    if kind == "report":
                        on_report(content)
                    elif kind == "note":
                        say(content)
                    elif kind == "error":
                        raise content
                    else:
                        return
        except ray.exceptions.RayActorError:
            raise FirstreadError("The process that steers training died. Run the same command to resume.") from None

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
        self._controller: Any = None
        self._assignment: _Assignment | None = None

    def assign(self, assignment: _Assignment) -> None:
        self._assignment = assignment

    def assignment(self) -> _Assignment | None:
        """The task under way, which workers that were restarted take up again."""
        return self._assignment

    def finish(self) -> None:
        self._assignment = None
        self.post("done", None)

    def adopt(self, controller: Any) -> None:
        self._controller = controller

    def abort(self) -> None:
        """A controller that is merely killed keeps its workers' CPUs and GPUs reserved."""
        if self._controller:
            ray.get(self._controller.abort.remote())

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


def _work(launcher: Any, wait_s: float) -> None:
    """A worker's whole life."""
    from firstread.training import workers

    def report(message: dict[str, Any]) -> None:
        if message.get("event") != "epoch" or workers.rank() == 0:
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
            retry_during_outage(partial(storage.exists, assignment.folder), wait_s)
            cloudpickle.loads(ray.get(assignment.task))(report)
        except FirstreadError as error:
            if is_outage(error):
                raise
            # A user's error would only come again, and the other workers' errors would hide it.
            ray.get(launcher.post.remote("error", FirstreadError(str(error))))
            threading.Event().wait()
        workers.gather(None)
        finished = assignment.id
        if workers.rank() == 0:
            ray.get(launcher.finish.remote())


def _fit(placement: Placement, settings: ClusterSettings, launcher: Any) -> None:
    from ray.train import ControllerError, ScalingConfig, UserCallback, WorkerGroupError
    from ray.train.torch import TorchTrainer
    from ray.train.v2._internal.execution.callback import ControllerCallback
    from ray.train.v2.api.config import FailureConfig, RunConfig

    from firstread.cluster.rendezvous import torch_config

    class Adoption(ControllerCallback):
        def after_controller_start(self, train_run_context: Any) -> None:
            ray.get(launcher.adopt.remote(ray.get_runtime_context().current_actor))

    class Restarts(UserCallback):
        def after_exception(self, run_context: Any, worker_exceptions: dict[int, Exception]) -> None:
            launcher.post.remote("note", f"Training was interrupted ({_summary(worker_exceptions)}).")

    attempts = max(1, round(settings.wait_s / _START_TIMEOUT_S))
    os.environ["RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S"] = str(settings.wait_s / attempts)
    os.environ.setdefault("RAY_TRAIN_HEALTH_CHECK_INTERVAL_S", str(_POLL_S))
    free = ray.available_resources()
    if free.get("CPU", 0) < placement.workers * placement.cpus or (
        placement.gpu and free.get("GPU", 0) < placement.workers
    ):
        launcher.post.remote("note", f"Waiting up to {settings.wait_s:g} s for room for {placement}.")
    trainer = TorchTrainer(
        lambda: _work(launcher, settings.wait_s),
        torch_config=torch_config(placement),
        scaling_config=ScalingConfig(
            num_workers=placement.workers, use_gpu=placement.gpu, resources_per_worker={"CPU": placement.cpus}
        ),
        # The task keeps its own checkpoints, so Ray Train stores nothing of value, and must never resume by itself.
        run_config=RunConfig(  # type: ignore[arg-type]
            storage_path=ray.get_runtime_context().get_temp_dir(),
            name=f"train-{uuid.uuid4().hex}",
            failure_config=FailureConfig(max_failures=settings.retries, controller_failure_limit=attempts - 1),
            callbacks=[Adoption(), Restarts()],  # type: ignore[list-item]
        ),
    )
    try:
        trainer.fit()
    except WorkerGroupError as error:
        raise FirstreadError(
            f"Training failed {settings.retries + 1} time(s), the last time thus: {_summary(error.worker_failures)}. "
            "Run the same command to resume; FIRSTREAD_RAY_LOGS=1 shows the workers' logs."
        ) from None
    except ControllerError as error:
        if "Timeout" not in type(error.controller_failure).__name__:
            raise RuntimeError(str(error)) from None
        raise FirstreadError(
            f"The cluster had no room for {placement} within {settings.wait_s:g} s (cluster.wait_s)."
        ) from None


def _summary(failures: dict[int, Exception]) -> str:
    """The others fail only because one has left the group, so that one is named."""
    last_lines = {rank: str(error).strip().rpartition("\n")[2] for rank, error in sorted(failures.items())}
    for rank, error in failures.items():
        if type(error).__name__.startswith("WorkerHealthCheck"):
            return f"worker {rank} is gone: killed, out of memory, or on a lost node"
    rank = min(last_lines, key=lambda rank: any(word in last_lines[rank] for word in ("gloo", "NCCL", "by peer")))
    return f"worker {rank}: {last_lines[rank]}"
