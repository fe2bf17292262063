import socket

import pytest
from tests.cluster.trackers import local_mlflow, mlflow_runs
from tests.tiny import tiny_settings

from firstread.cluster.executor import RayExecutor
from firstread.cluster.session import environment
from firstread.cluster.tracking import tracking
from firstread.core.errors import FirstreadError
from firstread.settings import resolve_settings


@pytest.fixture(autouse=True)
def mlflow_folder(tmp_path):
    with environment(local_mlflow(tmp_path)):
        yield


def test_a_stage_that_resumes_goes_on_in_its_run_and_another_stage_gets_its_own(tmp_path, capsys):
    stages, settings = tmp_path / "first/stages", tiny_settings({"data.images": "/patients/smith"})
    with pytest.raises(KeyboardInterrupt), tracking(["mlflow"], str(stages / "pretrain-a"), settings) as log:
        log({"step": 10, "loss": 0.5})
        raise KeyboardInterrupt
    assert [run.status for run in mlflow_runs(tmp_path)] == ["FAILED"]
    with tracking(["mlflow"], str(stages / "pretrain-a"), tiny_settings({"pretrain.checkpoint_s": 1})) as log:
        log({"step": 20, "loss": 0.25})
    with tracking(["mlflow"], str(stages / "labels-b"), None) as log:
        log({"step": 3, "loss": 2.0})

    resumed, other = mlflow_runs(tmp_path)
    assert (resumed.name, resumed.status) == ("first/pretrain-a", "FINISHED")
    assert resumed.metrics["loss"] == {10: 0.5, 20: 0.25}
    assert resumed.parameters["model/backbone"] == settings.model.backbone
    assert "smith" not in str(resumed.parameters)
    assert (other.name, other.metrics["loss"]) == ("first/labels-b", {3: 2.0})
    assert capsys.readouterr().out == ""


def test_a_tracker_that_is_away_is_named_once_without_its_password_and_stops_nothing(tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        away = {"MLFLOW_TRACKING_URI": f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}"}
        with (
            environment(away | {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}),
            tracking(["mlflow"], str(tmp_path), None) as log,
        ):
            log({"step": 1})
            log({"step": 2})
    (line,) = capsys.readouterr().err.splitlines()
    assert "mlflow gets no more metrics" in line and "127.0.0.1" in line and "hunter2" not in line


def test_without_trackers_nothing_is_written(tmp_path):
    with tracking([], str(tmp_path / "stage"), None) as log:
        log({"step": 1})
    assert list(tmp_path.iterdir()) == []


def test_a_tracker_that_is_unknown_or_not_installed_is_refused_before_any_work(monkeypatch):
    with pytest.raises(FirstreadError, match=r"cluster\.loggers cannot be"):
        resolve_settings("demo", {"cluster.loggers": "comet"})
    monkeypatch.setattr("firstread.cluster.tracking.find_spec", lambda name: name == "mlflow")
    with pytest.raises(FirstreadError, match="pip install wandb"):
        RayExecutor(resolve_settings("demo", {"cluster.loggers": "mlflow,wandb"}).cluster)


def test_wandb_keeps_the_metrics_and_nothing_of_the_console(tmp_path, monkeypatch):
    pytest.importorskip("wandb")
    monkeypatch.setenv("WANDB_MODE", "offline")
    for name in ("WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    with tracking(["wandb"], str(tmp_path / "stage"), tiny_settings()) as log:
        print("smith.dcm")
        log({"step": 10, "val_auc": 0.8125})
    (stored,) = (path.read_bytes() for path in tmp_path.glob("wandb/offline-run-*/*.wandb"))
    assert b"val_auc" in stored and b"0.8125" in stored and b"backbone" in stored
    assert b"smith.dcm" not in stored
