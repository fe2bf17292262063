"""A run's folder outlives the release that wrote it. The earlier runs are made by release 0.2.0 itself, from git."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from tests.datasets.archive import pair, write_table
from tests.pipeline.test_finetune import QUICK, Stopping
from tests.pipeline.test_run import SMALLEST, CountingExecutor
from tests.tiny import TINY, tiny_settings

from firstread.cli.run_options import planned
from firstread.datasets.shards import Shards
from firstread.datasets.splits import SPLITS
from firstread.evaluation.evaluate import evaluate_table
from firstread.inference.folder import read_manifest
from firstread.pipeline import keys, migration
from firstread.pipeline.finetune import finetune
from firstread.pipeline.plan import Plan
from firstread.pipeline.record import kept_presets
from firstread.pipeline.run import run_stages
from firstread.reports import Labeller
from firstread.settings import PRESETS, Settings
from firstread.settings.finetune import FinetuneSettings, resolve_finetune

RELEASE = "4143e74"
CHANGES = SMALLEST | {"pretrain.epochs": 2, "labels.epochs": 1}
FINETUNE = {f"finetune.{key}": value for key, value in (QUICK | {"epochs": 2}).items()}
_MAKE_RUNS = """
import json, sys
from contextlib import suppress
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.finetune import finetune
from firstread.pipeline.run import run_stages
from firstread.settings import resolve_settings
from firstread.settings.finetune import resolve_finetune

class Stopping(LocalExecutor):
    def train(self, task, **options):
        def report(message):
            if message["event"] == "epoch":
                raise KeyboardInterrupt
        task(report)

settings = resolve_settings("demo", json.loads(sys.argv[1]))
run_stages("pairs.csv", "finished", settings, LocalExecutor())
with suppress(KeyboardInterrupt):
    run_stages("pairs.csv", "stopped", settings, Stopping())
with suppress(KeyboardInterrupt):
    job = resolve_finetune("classifier", "demo", json.loads(sys.argv[2]))
    finetune("classifier", "finished/model", "labels.csv", "tuned", job.finetune, Stopping())
"""


def rows_of(folder, seeds):
    reports = "Small left pleural effusion. No pneumothorax.", "The lungs are clear.", "Mild cardiomegaly."
    return [pair(folder, seed, report=reports[seed % 3]) for seed in seeds]


def run_in_release(folder, program, *arguments):
    source = subprocess.run(["git", "archive", RELEASE, "platform"], capture_output=True, cwd=Path(__file__).parents[2])
    if source.returncode:
        pytest.skip("this checkout lacks the history of release 0.2.0")
    with tarfile.open(fileobj=io.BytesIO(source.stdout)) as archive:
        archive.extractall(folder, filter="data")
    command = [sys.executable, "-c", program, *map(json.dumps, arguments)]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder / "platform")}, check=True)


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    write_table(folder / "pairs.csv", rows := rows_of(folder, range(40)))
    labels = [{"image": row["image"], "patient_id": row["patient_id"], "mass": at % 2} for at, row in enumerate(rows)]
    write_table(folder / "labels.csv", labels)
    run_in_release(folder, _MAKE_RUNS, TINY | CHANGES, FINETUNE)
    return folder


@pytest.fixture
def rerun(earlier, tmp_path):
    """Runs today's release on a copy of an earlier run, and gives the training that it did."""

    def rerun(name, table=earlier / "pairs.csv", executor=None, until="score"):
        if not (tmp_path / "run").exists():
            shutil.copytree(earlier / name, tmp_path / "run")
        run_stages(table, tmp_path / "run", tiny_settings(CHANGES), executor := executor or CountingExecutor(), until)
        return [work for work in getattr(executor, "work", ()) if work != "map"]

    return rerun


@pytest.fixture
def other_labeller(monkeypatch):
    label = Labeller.label
    monkeypatch.setattr(Labeller, "label", lambda self, text: label(self, text.replace("Mild cardio", "No cardio")))


def splits_of(run):
    shards = Shards.open(run / "shards")
    return {name: split for split in SPLITS for name in shards.rows(split)["patient_id"].to_pylist()}


def test_a_finished_run_whose_labels_stand_gets_todays_calls_and_no_training(rerun, earlier, tmp_path, capsys):
    assert rerun("finished") == []
    assert "changes no label of the 40 reports" in capsys.readouterr().err
    before, after = (
        (run / "model/weights.safetensors").read_bytes() for run in (earlier / "finished", tmp_path / "run")
    )
    assert before == after and read_manifest(tmp_path / "run/model").digests
    assert rerun("finished") == []
    assert "score: already done" in capsys.readouterr().err


def test_a_finished_run_gets_the_new_labels_says_how_many_and_trains_again(rerun, other_labeller, tmp_path, capsys):
    assert rerun("finished") == ["PretrainTask", "LabelTask"]
    assert "reads 13 of the 40 reports differently: 13 labels changed" in capsys.readouterr().err
    assert "cardiomegaly" not in Shards.open(tmp_path / "run/shards").summary.cases
    assert rerun("finished") == []


def test_a_stopped_run_finishes_as_it_began(rerun, other_labeller, earlier, tmp_path):
    rerun("stopped", executor=(executor := Stopping()), until="pretrain")
    assert executor.first_step > 0 and not executor.decoded
    assert rerun("stopped") == ["LabelTask"]
    before, after = (
        (run / "model/weights.safetensors").read_bytes() for run in (earlier / "finished", tmp_path / "run")
    )
    assert before == after


def test_a_stopped_fine_tuning_resumes_with_its_splits(earlier, tmp_path):
    out, settings = (
        shutil.copytree(earlier / "tuned", tmp_path / "out"),
        resolve_finetune("classifier", "demo", FINETUNE),
    )
    finetune(
        "classifier", earlier / "finished/model", earlier / "labels.csv", out, settings.finetune, executor := Stopping()
    )
    assert executor.first_step > 0
    assert json.loads((out / "finetune.json").read_text())["patients"] == {"train": 28, "val": 4}


def test_an_earlier_run_keeps_its_splits_when_its_table_grows(rerun, earlier, tmp_path):
    rerun("finished", write_table(tmp_path / "pairs.csv", rows_of(tmp_path, range(70))), until="prepare")
    assert splits_of(earlier / "finished").items() < splits_of(tmp_path / "run").items()


def test_an_earlier_model_is_scored_on_its_own_test_patients(earlier, tmp_path):
    model = shutil.copytree(earlier / "finished/model", tmp_path / "elsewhere/model")
    tables = earlier / "pairs.csv", earlier / "finished/shards"
    of_table, of_shards = (evaluate_table(model, table, tmp_path / "out")["test"] for table in tables)
    assert of_table == of_shards and of_table["images"] == 8


def test_zeroed_shards_of_an_earlier_run_are_made_again(rerun, earlier, tmp_path, capsys):
    part = next((shutil.copytree(earlier / "stopped", tmp_path / "run") / "shards/parts").iterdir())
    content = part.read_bytes()
    part.write_bytes(content[:5000] + bytes(1000) + content[6000:])
    rerun("stopped", until="prepare")
    assert "parts is incomplete or damaged, so the shards are made again" in capsys.readouterr().err
    assert splits_of(tmp_path / "run") == splits_of(earlier / "stopped")


def test_a_run_keeps_its_preset_as_it_was(rerun, tmp_path, monkeypatch):
    rerun("finished")
    demo = PRESETS["demo"]
    monkeypatch.setitem(PRESETS, "demo", replace(demo, pretrain=replace(demo.pretrain, alpha=9.0)))
    table, out = [str(tmp_path)], str(tmp_path / "run")
    for preset, changes, alpha in ((None, {}, demo.pretrain.alpha), ("demo", {"pretrain.alpha": 2}, 2)):
        with planned(table, preset, changes, None, out) as (settings, _):
            assert (settings.preset, settings.pretrain.alpha) == ("demo", alpha)
    with planned(table, "demo", {}, None, str(tmp_path / "new")) as (settings, _):
        assert settings.pretrain.alpha == 9


def test_defaults_and_the_presets_of_0_2_0_are_as_released(tmp_path):
    """Keys leave defaults out, so those never change. When a preset does, `kept_presets` needs its old values."""
    (tmp_path / "stages").mkdir()
    sections = [
        getattr(preset, name)
        for preset in (Settings(), *kept_presets(str(tmp_path)).values())
        for name in ("data", "model", "pretrain", "labels")
    ]
    assert keys.key([migration.key_0_2(section) for section in (*sections, FinetuneSettings())]) == "9942c1f1beb7d1cc"


@pytest.mark.parametrize(
    "idle",
    [
        {"pretrain.checkpoint_s": 5},
        {"labels.vgg": "vgg11"},
        {"cluster.retries": 9},
        {"pretrain.source_weights": "1"},
        {"pretrain.distillation": 3},
    ],
)
def test_a_setting_that_changes_no_result_changes_no_key(tiny_run, idle):
    shards = Shards.open(tiny_run / "shards")
    assert Plan.of("out", shards, tiny_settings(idle)) == Plan.of("out", shards, tiny_settings())
