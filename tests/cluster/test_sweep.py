"""Sweeps on Ray Tune: one with real training, and made-up training for what would take many fits."""

import csv

import pytest
import yaml
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.cluster.sweep.runs import Run, Scores, load_runs
from firstread.core.errors import FirstreadError
from firstread.core.tables import Table, write_csv
from firstread.settings import resolve_settings

pytestmark = pytest.mark.ray


def test_a_sweep_ranks_real_trials_reports_a_failed_one_and_keeps_what_is_done(shared_ray, tiny_run, tmp_path):
    phantoms, out = tiny_run / "shards/phantoms", tmp_path / "out"
    labels = list(Table(phantoms / "labels.csv", ["image"]))[:40]
    write_csv(
        tmp_path / "outside.csv",
        ["image", "cardiomegaly"],
        [[phantoms / r["image"], r["cardiomegaly"]] for r in labels],
    )
    fixed = {"model.image_size": 48, "model.stages": 2, "model.frozen_stages": 2, "pretrain.epochs": 2}
    spec = {"preset": "demo", "set": fixed, "test_sets": {"outside": "outside.csv"}}

    def sweep(rates):
        (tmp_path / "spec.yaml").write_text(yaml.safe_dump(spec | {"space": {"pretrain.learning_rate": rates}}))
        arguments = ["sweep", tmp_path / "spec.yaml", "--data", phantoms / "pairs.csv", "--out", out]
        result = CliRunner().invoke(build_app(["sweep"]), list(map(str, arguments)), catch_exceptions=False)
        return result, list(csv.DictReader((out / "trials.csv").read_text().splitlines()))

    result, (good, bad) = sweep([1e9, 2e-3])
    assert result.exit_code == 1
    assert (good["status"], good["learning_rate"], bad["status"]) == ("done", "0.002", "failed")
    assert "The loss is" in bad["error"]
    seen, withheld = float(good["val_seen_auc"]), float(good["val_withheld_auc"])
    assert float(good["val_auc"]) == pytest.approx((seen + withheld) / 2)
    assert 0 <= float(good["test_auc_outside"]) <= 1 and 0 <= float(good["val_location"]) <= 1
    assert resolve_settings(file=out / "best.yaml").pretrain.learning_rate == 2e-3
    assert len(list(out.glob("shards/*"))) == len(list(out.glob("cache/features-*"))) == 1
    assert not [path for path in out.rglob("*") if path.suffix in (".pkl", ".pt")]

    written = {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/*")}
    result, rows = sweep([2e-3])
    assert (result.exit_code, rows) == (0, [good])
    assert written == {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/*")}


def test_poor_runs_stop_early_also_after_a_resume_and_a_crash_is_recorded(shared_ray, tmp_path):
    from firstread.cluster.sweep.tuning import run_all

    def training_for(run):
        def train(on_epoch):
            if run.id == "bug":
                raise ZeroDivisionError("a bug")
            if run.id == "refused":
                raise FirstreadError("A clear message.")
            history = [Scores(epoch, run.point["auc"], None, None) for epoch in range(1, 7)]
            for scores in history[:-1]:
                on_epoch(scores)
            return {"history": history, "kept": history[-1]}

        return train

    earlier = Run("earlier", {}, 0, status="done", history=[Scores(epoch, 0.8, None, None) for epoch in range(1, 7)])
    runs = [Run(name, {"auc": auc}, 0) for name, auc in {"poor": 0.6, "good": 0.9, "refused": 0, "bug": 0}.items()]
    run_all(iter(runs), training_for, print, out=str(tmp_path), parallel=1, stop_early_after=2, earlier=[earlier])
    records = load_runs(str(tmp_path))
    assert {name: (run.status, len(run.history)) for name, run in records.items()} == {
        "poor": ("stopped_early", 2),
        "good": ("done", 6),
        "refused": ("failed", 0),
        "bug": ("failed", 0),
    }
    assert records["poor"].kept.auc == 0.6
    assert (records["refused"].error, records["bug"].error) == ("A clear message.", "ZeroDivisionError: a bug")
