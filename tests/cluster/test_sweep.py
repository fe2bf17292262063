"""Sweeps on Ray Tune: real training, and made-up training for what would take many fits."""

import csv
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.runner import Round
from firstread.pipeline.sweep.runs import Run, Scores, load_runs
from firstread.pipeline.sweep.search import Search
from firstread.pipeline.sweep.spec import SweepSpec
from firstread.settings import resolve_settings

pytestmark = [pytest.mark.ray, pytest.mark.drill]

RATE = "pretrain.learning_rate"
SMALL = {"model.image_size": 48, "model.stages": 2, "model.frozen_stages": 2, "pretrain.epochs": 2}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def sweep(shared_ray, tiny_run, tmp_path, out):
    def call(**fields):
        (tmp_path / "spec.yaml").write_text(yaml.safe_dump({"preset": "demo", "set": SMALL} | fields, sort_keys=False))
        tables = [f"--data={tiny_run}/shards/phantoms/{name}.csv" for name in ("pairs", "labels")]
        arguments = ["sweep", str(tmp_path / "spec.yaml"), *tables, "--out", str(out)]
        result = CliRunner().invoke(build_app(["sweep"]), arguments, catch_exceptions=False)
        return result, list(csv.DictReader((out / "trials.csv").read_text().splitlines()))

    return call


def stamps(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/**/*")}


def test_optuna_stops_a_poor_pretraining_and_trains_a_shared_one_once_for_its_later_settings(sweep, out):
    fields = {"search": "optuna", "trials": 5, "stop_early_after": 1, "parallel": 1}
    later = {"drafts.min_training_cases": [10_000, 10]}
    # Only a run that trails an earlier one is stopped, so the good rate goes where Optuna looks first.
    plan = SweepPlan(SweepSpec({RATE: [1e-8, 3e-3]} | later, **fields), None, {}, default_preset="demo")
    first = next(Search(plan, storage.fingerprint, {}).proposed(lambda point: True))
    space = {RATE: [1e-8, 3e-3] if first.point[RATE] == 3e-3 else [3e-3, 1e-8]} | later

    result, (best, silent, *poor) = sweep(space=space, **fields)
    assert result.exit_code == 0
    assert [(row["status"], row["learning_rate"]) for row in poor] == [("stopped_early", "1e-08")] * 2
    assert (best["min_training_cases"], best["val_auc"]) == ("10", silent["val_auc"])
    assert float(best["val_edits"]) < float(silent["val_edits"]) == 1
    assert float(best["val_f1"]) > float(silent["val_f1"]) == 0, "with nothing assessed, drafts state nothing"
    assert len(list(out.glob("runs/*/checkpoints"))) == 2
    assert len(list(out.glob("runs/*/stages/labels-*"))) == 1
    assert not [path for path in out.rglob("*") if path.suffix in (".pkl", ".pt")]
    chosen = resolve_settings(file=out / "best.yaml")
    assert (chosen.pretrain.learning_rate, chosen.drafts.min_training_cases) == (3e-3, 10)

    written = stamps(out)
    assert sweep(space=space, **fields)[1] == [best, silent, *poor]
    assert written == stamps(out)


def test_poor_runs_stop_early_also_after_a_resume_and_a_crash_is_recorded(shared_ray, tmp_path, monkeypatch):
    from firstread.cluster.executor import RayExecutor
    from firstread.cluster.tuning import TuneRunner

    monkeypatch.chdir(tmp_path)
    Path("message.txt").write_text("A clear message.")

    def training_for(run):
        if run.id == "no_encoder":
            raise FirstreadError("No such encoder.")

        def train(executor, on_epoch):
            if run.id == "bug":
                raise ZeroDivisionError("a bug")
            if run.id == "refused":
                raise FirstreadError(Path("message.txt").read_text())
            history = [Scores(epoch, run.point["auc"], None, None) for epoch in range(1, 7)]
            for scores in history[:-1]:
                on_epoch(scores)
            return {"history": history, "kept": history[-1]}

        return train

    earlier = Run("earlier", {}, 0, status="done", history=[Scores(epoch, 0.8, None, None) for epoch in range(1, 7)])
    aucs = {"poor": 0.6, "no_encoder": 0, "good": 0.9, "refused": 0, "bug": 0}
    runs, ended = [None, *(Run(name, {"auc": auc}, 0) for name, auc in aucs.items())], []
    plan = SweepPlan(SweepSpec({RATE: [1e-3]}, parallel=1), None, {}, default_preset="demo")
    due = Round(str(tmp_path), iter(runs), training_for, print, ended.append, 5, 5, 2, [earlier])
    with RayExecutor(plan.base.cluster) as executor:
        TuneRunner(plan, executor).run(due)
    assert [run.id for run in ended] == list(aucs)
    records = load_runs(str(tmp_path))
    assert {name: (run.status, len(run.history)) for name, run in records.items()} == {
        "poor": ("stopped_early", 2),
        "no_encoder": ("failed", 0),
        "good": ("done", 6),
        "refused": ("failed", 0),
        "bug": ("failed", 0),
    }
    assert records["poor"].kept.auc == 0.6
    assert (records["refused"].error, records["bug"].error) == ("A clear message.", "ZeroDivisionError: a bug")
