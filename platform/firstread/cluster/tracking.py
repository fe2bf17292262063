"""Passes the metrics that training reports on to MLflow and W&B, through Ray's integrations."""

import os
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import Any

from firstread.cluster.session import environment
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import say

Log = Callable[[dict[str, float]], object]
"""Takes an epoch's metrics, which include "step"."""

_ID_FILE = "tracking-id"
_DEFAULTS = {
    "MLFLOW_EXPERIMENT_NAME": "firstread",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "4",  # Half a minute. By default, an absent server holds a stage up for four.
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "WANDB_PROJECT": "firstread",
    "WANDB_ERROR_REPORTING": "false",
}


@dataclass(frozen=True)
class _Stage:
    id: str
    """Kept in the stage's folder, so that a stage that resumes goes on in the same tracked run."""
    name: str
    parameters: dict[str, Any]


@contextmanager
def _mlflow(stage: _Stage) -> Iterator[Log]:
    import mlflow
    from ray.air.integrations.mlflow import setup_mlflow

    experiment = mlflow.set_experiment(os.environ["MLFLOW_EXPERIMENT_NAME"])
    earlier = mlflow.MlflowClient().search_runs([experiment.experiment_id], f"tags.firstread_stage = '{stage.id}'")
    run_id = earlier[0].info.run_id if earlier else None
    with mlflow.start_run(run_id, run_name=stage.name, tags={"firstread_stage": stage.id}):
        # MLflow refuses a second value for a parameter, and a setting such as checkpoint_s may change on resuming.
        setup_mlflow({} if earlier else stage.parameters, experiment_id=experiment.experiment_id)
        yield lambda metrics: mlflow.log_metrics(metrics, step=int(metrics["step"]))


@contextmanager
def _wandb(stage: _Stage) -> Iterator[Log]:
    from ray.air.integrations.wandb import setup_wandb

    # By default W&B also uploads the console, the command line and the machine's details.
    metrics_only = {"console": "off", "x_disable_meta": True, "disable_git": True, "save_code": False}
    with setup_wandb(stage.parameters, id=stage.id, name=stage.name, resume="allow", settings=metrics_only) as run:
        yield lambda metrics: run.log(metrics, step=int(metrics["step"]))


_LOGGERS = {"mlflow": _mlflow, "wandb": _wandb}


def epoch_metrics(message: dict[str, Any]) -> dict[str, float]:
    """The numbers in a worker's report, if it is that of an epoch."""
    is_epoch = message.get("event") == "epoch"
    return {name: value for name, value in message.items() if is_epoch and isinstance(value, int | float)}


def require_installed(loggers: Sequence[str]) -> None:
    for name in loggers:
        if not find_spec(name):
            raise FirstreadError(f"cluster.loggers names {name}, which is not installed. Run: pip install {name}")


@contextmanager
def tracking(loggers: Sequence[str], folder: str, settings: Any) -> Iterator[Log]:
    """A run in each of `loggers` for the stage in `folder`. One that fails is named and dropped; training goes on."""
    logs: dict[str, Log] = {}

    @contextmanager
    def dropping(name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            logs.pop(name, None)
            # MLflow quotes its address, which may hold a password.
            cause = re.sub(r"://\S*@", "://", f"{type(error).__name__}: {error}")
            say(f"{name} gets no more metrics of this stage. {cause}")

    def log(metrics: dict[str, float]) -> None:
        for name, each in list(logs.items()):
            with dropping(name):
                each(metrics)

    def closer(name: str, run: Any) -> Callable[..., None]:
        def close(*failure: Any) -> None:
            with dropping(name):
                run.__exit__(*failure)

        return close

    with ExitStack() as runs:
        if loggers:
            runs.enter_context(environment({name: os.environ.get(name, value) for name, value in _DEFAULTS.items()}))
            stage = _stage(folder, settings)
        for name in loggers:
            with dropping(name):
                run = _LOGGERS[name](stage)
                logs[name] = run.__enter__()
                runs.push(closer(name, run))
        yield log


def _stage(folder: str, settings: Any) -> _Stage:
    from firstread.inference.folder import shareable

    if not storage.exists(id_file := storage.join(folder, _ID_FILE)):
        storage.write_bytes(id_file, uuid.uuid4().hex.encode())
    name = "/".join(part for part in PurePosixPath(folder).parts[-3:] if part not in ("/", "stages"))
    return _Stage(storage.read_bytes(id_file).decode(), name, shareable(settings or {}))
