"""Whole sweeps with real training, in this process. tests/cluster has those on Ray Tune."""

import csv
import shutil
from contextlib import nullcontext

import pytest
from tests.cli.calls import firstread
from tests.datasets.archive import write_table
from tests.pipeline.sweep.made_up import ALPHA, SIDE, plan_of
from tests.pipeline.test_finetune import read_rows, write_rows
from tests.pipeline.test_mixed_run import zero_a_tenth
from tests.pipeline.test_run import SMALLEST, CountingExecutor
from tests.pipeline.test_upgrades import rows_of, run_in_release
from tests.tiny import TINY

from firstread.core.errors import FirstreadError
from firstread.datasets.shards import Shards
from firstread.evaluation.evaluate import evaluate_table
from firstread.models.mavl import Finder
from firstread.pipeline.run import run_stages
from firstread.pipeline.sweep.outside import OutsideSet
from firstread.pipeline.sweep.runs import load_runs
from firstread.pipeline.sweep.sweep import Sweep
from firstread.settings import resolve_settings

RATE = "pretrain.learning_rate"
SMALL = TINY | SMALLEST | {"pretrain.epochs": 2, "labels.epochs": 1}

# Stops in the second pretraining, after its first epoch.
_SWEEP_OF_0_2 = """
import sys
from contextlib import nullcontext, suppress
from types import SimpleNamespace
from firstread.cluster.sweep import trial
from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.spec import load_sweep_spec
from firstread.cluster.sweep.sweep import Sweep
from firstread.pipeline.executor import LocalExecutor

def run_all(ledger, **options):
    out, pending, start, _, on_end, _ = ledger
    trained = set()
    for run in pending:
        def on_epoch(scores):
            if trained:
                raise KeyboardInterrupt
        run.save(out)
        for name, value in (start(run)(on_epoch) | {"status": "done"}).items():
            setattr(run, name, value)
        run.save(out)
        trained.add(run.pretraining)
        on_end(run)

sys.modules["firstread.cluster.sweep.tuning"] = SimpleNamespace(Ledger=lambda *parts: parts, run_all=run_all)
LocalExecutor.outlasting_outages = lambda self, job: job()
trial.RayExecutor = lambda *_, **__: nullcontext(LocalExecutor())
Sweep._share_cluster = lambda *_: 1
plan = Plan(load_sweep_spec("sweep.yaml"), None, {}, default_preset="demo")
with suppress(KeyboardInterrupt):
    Sweep(plan, "pairs.csv", "out", LocalExecutor()).run()
"""


class InProcess(CountingExecutor):
    """Both the executor and the runner."""

    def __init__(self):
        super().__init__()
        self.first_steps = []

    def train(self, task, *, on_report, **options):
        def report(message):
            if message["event"] == "start" and self.work[-1] == "PretrainTask":
                self.first_steps.append(message["step"])
            on_report(message)

        super().train(task, on_report=report, **options)

    def run(self, due):
        for run in due.pending:
            try:
                outcome = due.start(run)(self, lambda scores: None) | {"status": "done"}
            except FirstreadError as error:
                outcome = {"status": "failed", "error": str(error)}
            for name, value in outcome.items():
                setattr(run, name, value)
            run.save(due.out)
            due.on_end(run)


def sweep(plan, tables, out):
    executor = InProcess()
    Sweep(plan, tables, str(out), executor, executor).run()
    return executor, trials_in(out)


def trials_in(out):
    return list(csv.DictReader((out / "trials.csv").read_text().splitlines()))


@pytest.fixture
def pairs(tmp_path):
    return write_table(tmp_path / "pairs.csv", rows_of(tmp_path, range(40)))


def test_trials_on_several_tables_are_ranked_and_a_failed_one_is_reported(tiny_run, tmp_path):
    phantoms, out = tiny_run / "shards/phantoms", tmp_path / "out"
    reports, labels = (read_rows(phantoms / f"{name}.csv") for name in ("pairs", "labels"))
    tables = [write_rows(tmp_path / "pairs.csv", reports[:200]), write_rows(tmp_path / "labels.csv", labels[200:260])]
    write_rows(tmp_path / "outside.csv", labels[260:320], without=["split"])
    fields = {
        "set": SMALL | {"pretrain.source_weights": [1, 2], "pretrain.withheld": ["cardiomegaly"]},
        "test_sets": {"outside": "outside.csv"},
    }
    _, (good, bad) = sweep(plan_of(tmp_path, space={RATE: [1e9, 2e-3]}, **fields), tables, out)
    assert (good["status"], good["learning_rate"], bad["status"]) == ("done", "0.002", "failed")
    assert "The loss is" in bad["error"]
    seen, withheld = float(good["val_seen_auc"]), float(good["val_withheld_auc"])
    assert float(good["val_auc"]) == pytest.approx((seen + withheld) / 2)
    assert 0 <= float(good["test_auc_outside"]) <= 1 and 0 <= float(good["val_location"]) <= 1
    best = resolve_settings(file=out / "best.yaml").pretrain
    assert (best.learning_rate, best.source_weights) == (2e-3, (1, 2))
    (shards,) = out.glob("shards/*")
    assert Shards.open(shards).summary.kinds == ["labels", "reports"] and len(list(out.glob("cache/features-*"))) == 1

    executor, rows = sweep(plan_of(tmp_path, space={RATE: [2e-3]}, **fields), tables, out)
    assert (executor.work, rows) == ([], [good])


def test_a_sweep_continues_from_a_model_on_labels_alone(tiny_run, tiny_model, tmp_path):
    labels = write_rows(tmp_path / "labels.csv", read_rows(tiny_run / "shards/phantoms/labels.csv")[:80])
    changes, out = {"start_from": str(tiny_model), "pretrain.epochs": 1, "pretrain.cached_views": 0}, tmp_path / "out"
    with pytest.raises(FirstreadError, match=r"model\.layers cannot be changed with --from"):
        sweep(plan_of(tmp_path, changes, space={"model.layers": [1, 3]}), labels, out)
    assert not out.exists()
    _, (row,) = sweep(plan_of(tmp_path, changes, space={RATE: [1e-6]}), labels, out)
    assert float(row["val_auc"]) > 0.9 and not row["val_withheld_auc"]
    assert resolve_settings(file=out / "best.yaml").start_from == str(tiny_model)


def test_an_outside_set_gets_the_auc_that_evaluate_gives_and_never_a_training_film(tiny_run, tiny_model, tmp_path):
    shards, finder = Shards.open(tiny_run / "shards"), Finder.load(tiny_model).eval()
    # Wrong labels for some, so that the AUC is far from 1 and depends on which films count.
    rows = read_rows(tiny_run / "shards/phantoms/labels.csv")[:150]
    rows = [row | {"cardiomegaly": str(at % 2)} for at, row in enumerate(rows)]
    table = write_rows(tmp_path / "outside.csv", rows, without=["split"])
    expected = evaluate_table(tiny_model, table, tmp_path / "scores")["test"]["mean_auc"]
    assert OutsideSet.read(str(table), shards.lexicon()).mean_auc(finder, shards) == pytest.approx(expected, abs=0.005)


def test_damaged_shards_and_networks_are_named_and_made_again(pairs, tmp_path, capsys):
    out, fixed = tmp_path / "out", SMALL | {"pretrain.cached_views": 0}
    sweep(plan_of(tmp_path, space={ALPHA: [0.1], SIDE: [0.8]}, set=fixed), pairs, out)
    zero_a_tenth(weights := next(out.glob("runs/*/network/weights.safetensors")))
    for part in (parts := [*out.glob("shards/*/parts/*")]):
        zero_a_tenth(part)
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 1], SIDE: [0.9]}, set=fixed)
    _, (_, failed) = sweep(plan, pairs, out)
    assert f"{weights} is incomplete or damaged" in capsys.readouterr().err
    advice = "is incomplete or damaged. Repeat the command to make the shards again."
    assert failed["error"] in [f"{part} {advice}" for part in parts]
    assert [row["status"] for row in sweep(plan, pairs, out)[1]] == ["done"] * 2


def test_the_fine_labels_encoders_are_checked_before_any_pretraining(pairs, tmp_path):
    (tmp_path / "empty").mkdir()
    fixed = SMALL | {"labels.network": "pyramid", "labels.vgg": str(tmp_path / "empty")}
    executor, (row,) = sweep(plan_of(tmp_path, space={SIDE: [0.9]}, set=fixed), pairs, tmp_path / "out")
    assert executor.work == ["map"] and "empty" in row["error"]
    with pytest.raises(FirstreadError, match="empty"):
        run_stages(pairs, tmp_path / "run", resolve_settings("demo", fixed), executor)
    assert executor.work == ["map"] * 2


@pytest.mark.drill
def test_a_sweep_that_release_0_2_0_began_is_finished_with_nothing_trained_twice(pairs, tmp_path, monkeypatch):
    def resume():
        executor = InProcess()
        monkeypatch.setattr("firstread.cluster.executor.RayExecutor", lambda *_, **__: nullcontext(executor))
        monkeypatch.setattr("firstread.cluster.tuning.TuneRunner", lambda *_: executor)
        assert firstread("sweep", tmp_path / "sweep.yaml", "--data", pairs, "--out", out).status == 0
        return executor

    # This preset has changed since.
    fields = {"search": "optuna", "trials": 4, "preset": "cpu", "set": SMALL | {"model.frozen_stages": 3}}
    plan_of(tmp_path, space={ALPHA: [0.1, 1], SIDE: [0.8, 0.9]}, **fields)
    run_in_release(tmp_path, _SWEEP_OF_0_2)
    out = shutil.move(tmp_path / "out", tmp_path / "moved")
    before = load_runs(str(out))
    assert {run.status for run in before.values()} == {"done", "unfinished"}

    executor, rows = resume(), trials_in(out)
    assert executor.work == ["PretrainTask", "LabelTask"] and executor.first_steps[0] > 0
    assert [row["status"] for row in rows] == ["done"] * 4 and all(row["val_edits"] for row in rows)
    after = load_runs(str(out))
    assert before.keys() <= after.keys() and len(after) == 4 and len(list(out.glob("shards/*"))) == 1
    assert resume().work == []
    best = resolve_settings(file=out / "best.yaml").pretrain
    assert (best.painted_nodules, best.side_weight) == (0.2, 0)
