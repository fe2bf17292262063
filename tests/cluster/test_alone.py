"""One worker on this machine is this process."""

import os
from unittest.mock import Mock

import pytest
import torch
from tests.cluster.trackers import local_mlflow, mlflow_runs

from firstread.cluster.executor import RayExecutor
from firstread.cluster.placement import Node
from firstread.cluster.session import environment
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.settings.cluster import ClusterSettings


class RayStarted(Exception):
    pass


@pytest.fixture(autouse=True)
def no_ray(monkeypatch):
    for name in ("RAY_ADDRESS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("firstread.cluster.session._is_connected", lambda: False)
    monkeypatch.setattr("firstread.cluster.executor.ray_session", Mock(side_effect=RayStarted))
    with_gpus(monkeypatch, 0)


def with_gpus(monkeypatch, count):
    monkeypatch.setattr("firstread.cluster.alone.this_machine", lambda: Node("", "here", 4, count))


def train(task, folder, **settings):
    reports = []
    with RayExecutor(ClusterSettings(**settings)) as executor, executor.holding_workers():
        executor.train(task, folder=str(folder), on_report=reports.append)
    return reports


def introduce(report):
    report({"pid": os.getpid(), "threads": torch.get_num_threads()})


@pytest.mark.parametrize(
    ("gpus", "settings", "threads"),
    [(0, {}, 4), (1, {}, 4), (2, {"workers": 1}, 4), (2, {"use_gpu": False}, 4), (0, {"cpus_per_worker": 3}, 3)],
)
def test_one_worker_needs_no_ray_and_has_its_share_of_the_cores(monkeypatch, tmp_path, gpus, settings, threads):
    with_gpus(monkeypatch, gpus)
    before = torch.get_num_threads()
    assert train(introduce, tmp_path, **settings) == [{"pid": os.getpid(), "threads": threads}]
    assert torch.get_num_threads() == before


@pytest.mark.parametrize(
    ("gpus", "settings"), [(2, {}), (0, {"workers": 2}), (0, {"address": "local"}), (0, {"address": "auto"})]
)
def test_several_workers_or_an_address_take_ray_train(monkeypatch, tmp_path, gpus, settings):
    with_gpus(monkeypatch, gpus)
    with pytest.raises(RayStarted):
        train(introduce, tmp_path, **settings)


def test_a_gpu_that_is_asked_for_and_absent_is_an_error(tmp_path):
    with pytest.raises(FirstreadError, match="has 0 GPUs"):
        train(introduce, tmp_path, use_gpu=True)


@pytest.mark.parametrize(
    ("error", "raised", "message"),
    [
        (
            torch.OutOfMemoryError("CUDA out of memory.\nMore."),
            FirstreadError,
            r"CUDA out of memory\.\)\. Run the same",
        ),
        (DamagedFile("best.safetensors"), DamagedFile, "best.safetensors"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
    ],
)
def test_a_failure_ends_in_one_message(tmp_path, error, raised, message):
    with pytest.raises(raised, match=message):
        train(Mock(side_effect=error), tmp_path)


def test_the_tracker_gets_each_epoch(tmp_path):
    def task(report):
        report({"event": "step", "step": 5, "loss": 9.0})
        report({"event": "epoch", "epoch": 1, "step": 10, "loss": 0.5, "val_auc": None})

    with environment(local_mlflow(tmp_path)):
        assert len(train(task, tmp_path / "stage", loggers=("mlflow",))) == 2
    (run,) = mlflow_runs(tmp_path)
    assert (run.status, run.metrics) == ("FINISHED", {"epoch": {10: 1}, "step": {10: 10}, "loss": {10: 0.5}})
