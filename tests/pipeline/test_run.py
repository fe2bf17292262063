import csv
import json
import re
import shutil

import pytest
from PIL import Image
from tests.tiny import tiny_settings

from firstread import Reader
from firstread.core.errors import FirstreadError
from firstread.core.tables import write_csv
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.run import run_stages

SMALLEST = {"data.phantom_patients": 24, "model.image_size": 64, "data.image_size": 64, "pretrain.epochs": 1}


class CountingExecutor(LocalExecutor):
    def __init__(self):
        self.work = []

    def map_tables(self, work, tables, **options):
        self.work.append("map")
        return super().map_tables(work, tables)

    def train(self, task, **options):
        self.work.append(type(task).__name__)
        super().train(task, **options)


def work_done(out, changes=None, dataset=None, until="score"):
    executor = CountingExecutor()
    run_stages(dataset, out, tiny_settings(changes), executor, until)
    return executor.work


def a_film(run):
    return next((run / "shards" / "phantoms" / "images").iterdir())


def test_the_run_learns_the_phantoms_and_records_its_training(tiny_run):
    assert json.loads((tiny_run / "metrics.json").read_text())["test"]["mean_auc"] > 0.93
    summary, manifest = (json.loads((tiny_run / name).read_text()) for name in ("pretrain.json", "model/model.json"))
    assert summary["images_seen"] == tiny_settings().pretrain.epochs * manifest["training"]["data"]["images"]["train"]
    assert summary["findings"] == len(manifest["findings"]) >= 75
    assert 0 < summary["trainable_parameters"] < 1e6
    assert list(tiny_run.glob("stages/pretrain-*/tensorboard/events.*"))


def test_a_rerun_redoes_only_what_a_change_affects(tiny_run, tmp_path):
    out = shutil.copytree(tiny_run, tmp_path / "run")
    first = Reader.load(out / "model").manifest.id
    assert work_done(out) == work_done(out, {"pretrain.checkpoint_s": 5}) == []
    assert work_done(out, {"drafts.side_accuracy": 0.95}) == []
    assert Reader.load(out / "model").manifest.id != first
    assert work_done(out, {"labels.epochs": 1}, until="index") == ["LabelTask"]
    assert work_done(out, {"pretrain.epochs": 1}, until="index") == ["PretrainTask", "LabelTask"]
    assert work_done(out) == []
    assert (out / "metrics.json").read_bytes() == (tiny_run / "metrics.json").read_bytes()


def test_a_changed_report_prepares_the_data_again(tiny_run, tmp_path):
    table = shutil.copytree(tiny_run / "shards" / "phantoms", tmp_path / "data") / "pairs.csv"
    run = {"out": tmp_path / "run", "dataset": str(table), "until": "prepare"}
    assert (work_done(**run), work_done(**run)) == (["map"], [])
    table.write_text(table.read_text().replace("left", "right", 1))
    assert work_done(**run) == ["map"]


def test_training_is_redone_for_new_labels_or_pixels_but_not_for_a_copy(tiny_run, tmp_path):
    table = shutil.copytree(tiny_run / "shards" / "phantoms", tmp_path / "data") / "pairs.csv"
    with table.open() as file:
        rows = list(csv.DictReader(file))[:60]

    def trains(dataset=table):
        write_csv(table, list(rows[0]), [row.values() for row in rows])
        work = work_done(tmp_path / "run", SMALLEST, str(dataset), "pretrain")
        assert work[0] == "map"
        return "PretrainTask" in work

    assert trains()
    assert not trains(shutil.copytree(table.parent, tmp_path / "copy", copy_function=shutil.copyfile) / table.name)
    assert not trains()
    rows[0]["report"] += " Small hiatal hernia."
    assert trains()
    film = table.parent / rows[1]["image"]
    Image.open(film).point(lambda level: level * 0.9).save(film)
    assert trains()


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(FirstreadError, match="not a firstread run"):
        work_done(tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["thesis.tex"]


def test_the_model_folder_and_the_report_hold_no_path_and_no_pickle(tiny_run):
    files = [path for path in (tiny_run / "model").rglob("*") if path.is_file()]
    assert {path.suffix for path in files if path.name != "model_card.html"} <= {".json", ".safetensors", ".parquet"}
    for path in [*files, tiny_run / "report.html"]:
        content = path.read_bytes()
        assert str(tiny_run).encode() not in content and a_film(tiny_run).stem.encode() not in content, path
        assert b"/.cache/" not in content, path


def test_a_withheld_finding_is_recognised_from_its_description(tiny_run, tmp_path):
    out = shutil.copytree(tiny_run, tmp_path / "run")
    work_done(out, {"pretrain.withheld": "endotracheal_tube"}, until="pretrain")
    summary = json.loads((out / "pretrain.json").read_text())
    assert summary["withheld_findings"] == ["endotracheal_tube", "malpositioned_endotracheal_tube"]
    assert "endotracheal_tube" not in summary["seen_findings"]
    assert summary["history"][-1]["val_withheld_auc"] > 0.8


def test_the_paper_preset_runs_end_to_end_with_other_encoders(tmp_path):
    small = {"model.text_encoder": "sentence-transformers/all-MiniLM-L6-v2", "model.backbone": "resnet18.a1_in1k"}
    small |= {"model.layers": 2, "labels.epochs": 1, "labels.resnet": "resnet18.a1_in1k", "pretrain.batch_size": 8}
    run_stages(None, tmp_path, tiny_settings(SMALLEST | small | {"model.width": 16}, "paper"), LocalExecutor())
    (reading,) = Reader.load(tmp_path / "model").read([a_film(tmp_path)])
    assert (tmp_path / "model" / "pyramids.json").exists()
    assert reading.status == "ok" and all(0 <= score.probability <= 1 for score in reading.findings.values())


def test_the_image_size_holds_from_shards_to_reading(tmp_path):
    sizes = {"model.image_size": 512, "data.image_size": 512, "pretrain.cached_views": 1, "labels.epochs": 1}
    run_stages(None, tmp_path, tiny_settings(SMALLEST | sizes), LocalExecutor())
    reader = Reader.load(tmp_path / "model")
    (reading,) = reader.read([a_film(tmp_path)], heat_maps=True)
    assert (reader.image_size, len(reading.findings["nodule"].heat_map)) == (512, 32)


def test_details_planted_in_reports_reach_no_model_page_log_or_draft(tiny_run, tmp_path, capfd):
    table = shutil.copytree(tiny_run / "shards" / "phantoms", tmp_path / "data") / "pairs.csv"
    with table.open() as file:
        rows = list(csv.DictReader(file))[:120]
    for row in rows:
        row["report"] += " No pneumothorax, as told to Dr. Quarrington. Heart is enlarged since 03/14/2019."
    rows[0]["report"] += " MRN 7741905 has a 37 mm nodule. Mrs Zebulon has cardiomegaly."
    write_csv(table, list(rows[0]), [row.values() for row in rows])
    out = tmp_path / "run"
    work_done(out, SMALLEST, str(table))
    films = [table.parent / row["image"] for row in rows]
    shown = [reading.report or "" for reading in Reader.load(out / "model").read(films)] + list(capfd.readouterr())
    files = [path for path in (out / "model").rglob("*.json") if path.parent.name != "text_encoder"]
    shown += [path.read_text() for path in [*files, out / "report.html", out / "metrics.json"]]
    assert not re.search("quarrington|zebulon|03/14|\\b7741905\\b|37 mm|enlarged since", " ".join(shown), re.I)
