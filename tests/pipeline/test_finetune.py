import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.core.errors import FirstreadError
from firstread.evaluation.evaluate import evaluate_table
from firstread.inference.masks import decode_mask, encode_mask
from firstread.inference.models import load_model
from firstread.lexicon.descriptions import HEALTHY
from firstread.pipeline.calibrate.calibrate import calibrate_model
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.finetune import finetune
from firstread.pipeline.finetune_data import draw_patients
from firstread.pipeline.start import read_start
from firstread.settings.finetune import resolve_finetune

QUICK = {"image_size": 64, "epochs": 1, "min_epoch_images": 1, "stages": 3, "decoder_width": 32}


def run(kind, model, table, out, executor=None, **changes):
    changes = {f"finetune.{key}": value for key, value in (QUICK | changes).items()}
    job = resolve_finetune(kind, "demo", changes, read_start(model).settings["pretrain"])
    return finetune(kind, model, table, out, job.finetune, executor or LocalExecutor())


def read_rows(table):
    with table.open() as file:
        return [
            row | {name: str(table.parent / row[name]) for name in ("image", "mask") if row.get(name)}
            for row in csv.DictReader(file)
        ]


def write_rows(path, rows, without=()):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [name for name in rows[0] if name not in without], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def record(out):
    return json.loads((out / "finetune.json").read_text())


@pytest.fixture(scope="module")
def phantoms(tiny_run):
    return tiny_run / "shards" / "phantoms"


@pytest.fixture
def few(phantoms):
    return read_rows(phantoms / "labels.csv")[:40]


@pytest.fixture(scope="module")
def classified(tiny_model, phantoms, tmp_path_factory):
    out = tmp_path_factory.mktemp("classified")
    return out, run("classifier", tiny_model, phantoms / "labels.csv", out, epochs=4, image_size=96, stages=None)


@pytest.fixture(scope="module")
def segmented(tiny_model, phantoms, tmp_path_factory):
    out, table = tmp_path_factory.mktemp("segmented"), phantoms / "masks.csv"
    return out, run("segmenter", tiny_model, table, out, epochs=4, decoder_width=128, findings="pleural_effusion")


def test_a_classifier_learns_and_evaluating_it_again_gives_its_metrics(classified, phantoms, tmp_path):
    out, metrics = classified
    assert metrics["test"]["mean_auc"] > 0.85
    assert evaluate_table(out / "model", phantoms / "labels.csv", tmp_path) == metrics
    assert metrics == json.loads((out / "metrics.json").read_text())


def test_a_classifier_reads_images_and_refuses_others(classified, phantoms):
    rows = [row for row in read_rows(phantoms / "labels.csv") if row["split"] == "test"]
    model = load_model(classified[0] / "model")
    *readings, refused = model.read([*(row["image"] for row in rows), b"not an image"], heat_maps=True)
    assert (refused.status, readings[0].report, readings[0].synthetic) == ("refused", None, True)
    scores = [reading.findings["pleural_effusion"] for reading in readings]
    right = [
        (score.call == "present") == (row["pleural_effusion"] == "1") for score, row in zip(scores, rows, strict=True)
    ]
    assert np.mean(right) > 0.85
    assert scores[0].calibrated and np.sum(scores[0].heat_map) == pytest.approx(1, abs=1e-3)
    with pytest.raises(FirstreadError, match="this is a classifier"):
        model.read(rows[0]["image"], describe={"new": HEALTHY})


def test_a_segmenter_learns_where_and_also_where_not(segmented, phantoms):
    out, metrics = segmented
    assert metrics["test"]["dice"] > 0.5 and metrics["test"]["pointing_game"] > 0.8
    rows = [row for row in read_rows(phantoms / "labels.csv") if row["split"] == "test"]
    readings = load_model(out / "model").read([row["image"] for row in rows if row["pleural_effusion"] == "0"])
    assert np.mean([reading.findings["pleural_effusion"].call == "absent" for reading in readings]) > 0.8


def test_fine_tuned_models_have_a_card_and_can_be_calibrated(classified, segmented, phantoms, tmp_path):
    rows = [row | {"split": "train"} for row in read_rows(phantoms / "labels.csv") if row["split"] == "test"]
    table = write_rows(tmp_path / "site.csv", rows)
    for out, _ in (segmented, classified):
        outcome = calibrate_model(out / "model", table, new := tmp_path / out.name)
        assert outcome.findings["pleural_effusion"].standing == "still assessed"
        for model, commands in ((out / "model", ["run", "finetune"]), (new, ["run", "finetune", "calibrate"])):
            card = json.loads((model / "model_card.json").read_text())
            assert [step["command"] for step in card["lineage"]] == commands
    # A classifier knows few findings, so its urgency comes with all the critical ones that it does not.
    (reading,) = load_model(new).read(rows[0]["image"])
    assert reading.urgency is not None and "fracture" in reading.not_assessed
    assert load_model(segmented[0] / "model").read(rows[0]["image"])[0].abnormal is None


def test_predict_takes_a_fine_tuned_model(segmented, phantoms, tmp_path):
    rows = [row for row in read_rows(phantoms / "masks.csv") if row["finding"] == "pleural_effusion"]
    image, truth = (Image.open(rows[0][name]).resize((400, 300)) for name in ("image", "mask"))
    image.save(tmp_path / "wide.png")
    flags = ["--overlay", str(tmp_path), "--masks", str(tmp_path)]
    arguments = ["predict", str(segmented[0] / "model"), str(tmp_path / "wide.png"), *flags]
    result = CliRunner().invoke(build_app(["predict"]), arguments, catch_exceptions=False)
    assert list(json.loads(result.stdout)["findings"]) == ["pleural_effusion"]
    assert len(list(tmp_path.glob("*.pleural_effusion.png"))) == 1
    [written] = tmp_path.glob("wide-*.pleural_effusion.mask.png")
    drawn, truth = np.array(Image.open(written)) == 255, np.array(truth) > 0
    assert 2 * (drawn & truth).sum() / (drawn.sum() + truth.sum()) > 0.4


def test_run_lengths_by_hand():
    mask = np.array([[1, 0, 1], [0, 1, 1]], bool)
    assert encode_mask(mask).to_dict() == {"size": (2, 3), "counts": [0, 1, 2, 3]}
    assert encode_mask(~mask).counts == [1, 2, 3]
    assert np.array_equal(decode_mask(encode_mask(mask), width=3, height=2), mask)


def test_what_is_passed_around_names_no_patient_or_path(classified, phantoms):
    out = classified[0]
    for path in (*(out / "model").glob("*.json"), out / "report.html", out / "metrics.json"):
        assert "phantom0" not in path.read_text() and str(phantoms) not in path.read_text()
    assert {path.suffix for path in (out / "model").iterdir()} == {".json", ".safetensors", ".html"}
    assert not list(out.rglob("*.parquet"))


class Stopping(LocalExecutor):
    """Stops training after so many epochs, and remembers what it was asked to do."""

    def __init__(self, epochs=None):
        self.epochs, self.decoded, self.first_step = epochs, False, None

    def map_tables(self, work, tables, **options):
        self.decoded = True
        return super().map_tables(work, tables)

    def train(self, task, *, folder, on_report, settings):
        def report(message):
            if message["event"] == "start":
                self.first_step = message["step"]
            if message["event"] == "epoch" and message["epoch"] == self.epochs:
                raise KeyboardInterrupt

        task(report)


def test_a_stopped_run_resumes_to_the_same_weights_and_a_finished_one_is_skipped(tiny_model, few, tmp_path):
    table, resumed, again = write_rows(tmp_path / "labels.csv", few), Stopping(), Stopping()
    with pytest.raises(KeyboardInterrupt):
        run("classifier", tiny_model, table, tmp_path / "broken", Stopping(epochs=1), epochs=2)
    for executor, name in ((resumed, "broken"), (again, "broken"), (None, "whole")):
        run("classifier", tiny_model, table, tmp_path / name, executor, epochs=2)
    assert resumed.first_step > 0 and not resumed.decoded
    assert again.first_step is None
    broken, whole = ((tmp_path / name / "model" / "weights.safetensors").read_bytes() for name in ("broken", "whole"))
    assert broken == whole


def test_without_splits_they_are_drawn_by_patient_and_only_test_patients_are_scored(tiny_model, few, tmp_path):
    out = tmp_path / "out"
    run("classifier", tiny_model, write_rows(tmp_path / "labels.csv", few, without=["split"]), out)
    with (out / "predictions.patient-data.csv").open(encoding="utf-8-sig") as file:
        scored = list(csv.DictReader(file))
    tested = {row["patient_id"] for row in scored}
    assert len(scored) == sum(row["patient_id"] in tested for row in few)
    assert len(scored) + sum(record(out)["images"].values()) == len(few)
    assert len(tested) + sum(record(out)["patients"].values()) == len({row["patient_id"] for row in few})


def test_a_fraction_takes_whole_training_patients_and_all_of_validation(tiny_model, few, tmp_path):
    run("classifier", tiny_model, write_rows(tmp_path / "labels.csv", few), tmp_path / "out", fraction=0.2)
    drawn = draw_patients([row["patient_id"] for row in few if row["split"] == "train"], 0.2, 0)
    assert record(tmp_path / "out")["images"] == {
        "train": sum(row["patient_id"] in drawn for row in few),
        "val": sum(row["split"] == "val" for row in few),
    }
    assert set(record(tmp_path / "out")["not_assessed"].values()) == {"too few training cases"}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(max_size=2), min_size=1, max_size=60), st.integers(1, 100), st.integers(0, 9))
def test_fractions_are_nested_and_ignore_the_rows_order(patients, percent, seed):
    drawn = draw_patients(patients, percent / 100, seed)
    assert len(drawn) == -(-percent * len(set(patients)) // 100)
    assert drawn == draw_patients(patients[::-1] * 2, percent / 100, seed)
    assert drawn >= draw_patients(patients, percent / 200, seed)


def test_another_seed_draws_other_patients():
    patients = [str(number) for number in range(100)]
    assert draw_patients(patients, 0.1, 0) != draw_patients(patients, 0.1, 1)


def test_damaged_upside_down_and_leaked_images_are_listed_and_not_trained_on(tiny_model, few, tmp_path):
    train, test = ([row for row in few if row["split"] == split] for split in ("train", "test"))
    (tmp_path / "damaged.png").write_bytes(b"no picture")
    shutil.copy(test[0]["image"], tmp_path / "copy.png")
    Image.open(train[2]["image"]).rotate(180).save(tmp_path / "turned.png")
    for row, name in zip(train, ("damaged", "copy", "turned", "missing"), strict=False):
        row["image"] = f"{name}.png"
    run("classifier", tiny_model, write_rows(tmp_path / "labels.csv", few), tmp_path / "out")
    [listing] = (tmp_path / "out").rglob("not_trained_on.patient-data.csv")
    reasons = ["refused image", "identical image", "not upright by pixels", "missing image"]
    assert [row["reason"] for row in csv.DictReader(listing.read_text().splitlines())] == reasons
    assert record(tmp_path / "out")["images"]["train"] == len(train) - 4


def test_real_masks_with_no_name_from_a_model_that_knows_only_phantoms(tiny_model, public_data, tmp_path):
    metrics = run("segmenter", tiny_model, public_data / "pneumonia_masks" / "masks.csv", tmp_path)
    assert list(metrics["test"]["grounding"]["findings"]) == ["lesion"]
    assert record(tmp_path)["images"]["train"] >= 53 and metrics["test"]["grounding"]["regions"] >= 28


def test_boxes_of_several_findings_train_one_segmenter(tiny_model, phantoms, tmp_path):
    rows = read_rows(phantoms / "boxes.csv")[:40]
    metrics = run("segmenter", tiny_model, write_rows(tmp_path / "boxes.csv", rows), tmp_path / "out")
    assert set(load_model(tmp_path / "out" / "model").findings) == {row["finding"] for row in rows}
    assert metrics["test"]["grounding"]["regions"] == sum(row["split"] == "test" for row in rows)


@pytest.mark.parametrize(
    ("kind", "without", "changes", "message"),
    [
        ("segmenter", [], {}, "needs a mask column"),
        ("classifier", ["patient_id"], {}, "--one-study-per-patient"),
        ("classifier", [], {"findings": "cardiomgly"}, "Did you mean 'cardiomegaly'"),
        ("classifier", [], {"fraction": 10}, "0.1 is 10%"),
        ("classifier", [], {"stages": 4, "backbone": "no_such_network"}, "could not be loaded"),
    ],
)
def test_a_wrong_call_is_explained_before_anything_is_decoded(
    tiny_model, few, tmp_path, kind, without, changes, message
):
    executor = Stopping()
    with pytest.raises(FirstreadError, match=message):
        run(kind, tiny_model, write_rows(tmp_path / "labels.csv", few, without), tmp_path / "out", executor, **changes)
    assert not executor.decoded


def test_the_source_run_is_never_overwritten_and_a_result_is_no_source(tiny_run, classified, phantoms, tmp_path):
    with pytest.raises(FirstreadError, match="Choose a new or empty --out"):
        run("classifier", tiny_run / "model", phantoms / "labels.csv", tiny_run)
    with pytest.raises(FirstreadError, match="already a fine-tuned classifier"):
        run("classifier", classified[0] / "model", phantoms / "labels.csv", tmp_path)


def test_a_starting_model_whose_network_was_edited_is_refused(tiny_model, phantoms, tmp_path):
    shutil.copytree(tiny_model, tmp_path / "model", ignore=shutil.ignore_patterns("text_encoder"))
    outline = tmp_path / "model" / "network.json"
    outline.write_text(outline.read_text().replace("resnet18", "resnet34"))
    with pytest.raises(FirstreadError, match=r"network\.json is incomplete or damaged"):
        run("classifier", tmp_path / "model", phantoms / "labels.csv", tmp_path / "out")


@pytest.mark.drill
@pytest.mark.ray
def test_the_command_trains_on_two_ray_workers(tiny_model, phantoms, shared_ray, tmp_path):
    table = write_rows(tmp_path / "masks.csv", read_rows(phantoms / "masks.csv")[:40])
    changes = [f"--set=finetune.{key}={value}" for key, value in QUICK.items()]
    arguments = [tiny_model, table, "--out", tmp_path / "out", "--fraction", "0.5", "--start", "scratch", *changes]
    command = [sys.executable, "-m", "firstread", "finetune", "segment", *arguments, "--set=cluster.workers=2"]
    done = subprocess.run(command, env=shared_ray, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    chosen = load_model(tmp_path / "out" / "model").manifest.settings["finetune"]
    assert (chosen["fraction"], chosen["start"], chosen["frozen_stages"]) == (0.5, "scratch", 0)
    assert record(tmp_path / "out")["workers"] == 2
