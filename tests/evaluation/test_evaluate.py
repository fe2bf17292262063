"""A saved model against tables of each kind, on the tiny phantom run."""

import json
import re
import shutil
from functools import cache

import msgspec
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score
from tests.images.files import dicom, dicom_file
from typer.testing import CliRunner

from firstread import Reader
from firstread.cli.main import build_app
from firstread.core.errors import FirstreadError
from firstread.core.tables import Table, write_csv
from firstread.datasets.radgraph_labels import RadGraphLabels
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.datasets.splits import SplitRule
from firstread.evaluation import files
from firstread.evaluation.evaluate import Options, evaluate_table, shards_tasks
from firstread.evaluation.held_out import hold_out
from firstread.evaluation.observer import Observer
from firstread.images import decode
from firstread.lexicon.descriptions import shipped_descriptions, to_yaml
from firstread.settings.data import DataSettings


@pytest.fixture(scope="module")
def reader(tiny_model):
    return Reader.load(tiny_model)


@pytest.fixture(scope="module")
def phantoms(tiny_run):
    """Rows of one of the phantom tables, with absolute paths, of the images that the run used."""
    folder = tiny_run / "shards" / "phantoms"
    left_out = {row["image"] for row in Table(tiny_run / "shards" / "left_out.csv")}

    @cache
    def rows(table, split=None):
        paths = ("image", "mask")
        found = [row.cells for row in Table(folder / f"{table}.csv") if split in (None, row["split"])]
        found = [row | {name: str(folder / row[name]) for name in paths if name in row} for row in found]
        return [row for row in found if row["image"] not in left_out]

    return rows


def save(folder, rows, without=()):
    header = [name for name in rows[0] if name not in without]
    write_csv(folder / "table.csv", header, ([row[name] for name in header] for row in rows))
    return folder / "table.csv"


@pytest.fixture
def scored(tiny_model, tmp_path):
    def run(rows, without=(), **options):
        return evaluate_table(tiny_model, save(tmp_path, rows, without), tmp_path / "out", Options(**options))

    return run


def command(*arguments):
    return CliRunner().invoke(build_app(["evaluate"]), ["evaluate", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("table", ["shards", "shards/phantoms/pairs.csv"])
def test_a_saved_model_reproduces_its_runs_scores(tiny_run, tiny_model, tmp_path, table):
    metrics = evaluate_table(tiny_model, tiny_run / table, tmp_path)
    assert metrics == json.loads((tmp_path / files.METRICS).read_text())
    assert metrics["test"] == json.loads((tiny_run / files.METRICS).read_text())["test"]
    assert metrics["test"]["mean_auc"] > 0.5
    assert "labeller" in metrics["truth"]


def test_labels_that_took_the_labellers_place_are_credited(tiny_run, tiny_model):
    shards = Shards.open(tiny_run / "shards")
    shards.summary.overrides = [RadGraphLabels.credit]
    (task,) = shards_tasks(Observer(tiny_model), shards, Options())
    assert all("RadGraph" in source for source in task.sources.values())


def test_the_pages_to_pass_around_hold_nothing_of_a_patient_and_fetch_nothing(tiny_run):
    page = (tiny_run / files.REPORT).read_text()
    assert "Synthetic." in page and "ROC curve of" in page and "Calibration of" in page
    assert not re.search(r"<img|<script|<link|https?:|url\(", page)
    for text in (page, (tiny_run / files.METRICS).read_text()):
        assert not re.search(rf"phantom\d|\.png|INDICATION|{re.escape(str(tiny_run))}", text)
    gallery = (tiny_run / files.GALLERY).read_text()
    assert "Patient data" in gallery and "data:image/jpeg" in gallery


def test_labels_under_public_names_are_scored_on_the_test_rows_as_predict_reads_them(scored, phantoms, reader):
    test = phantoms("labels", "test")[:24]
    rows = [
        {
            "image": row["image"],
            "split": row["split"],
            "Effusion": row["pleural_effusion"],
            "Lung Lesion": row["nodule"],
        }
        | {"Gout": row["nodule"]}
        for row in test + phantoms("labels", "train")[:5]
    ]
    metrics = scored(rows)
    found = metrics["test"]["findings"]
    assert (metrics["test"]["images"], list(found)) == (24, ["pleural_effusion", "lung_lesion"])
    truth = [int(row["pleural_effusion"]) for row in test]
    readings = [reading.findings["pleural_effusion"] for reading in reader.read([row["image"] for row in test])]
    probabilities = [reading.probability for reading in readings]
    effusion = found["pleural_effusion"]
    assert effusion["auc"] == pytest.approx(roc_auc_score(truth, probabilities), abs=0.01)
    assert (effusion["cases"], effusion["expected_cases"]) == (sum(truth), pytest.approx(sum(probabilities), abs=0.06))
    assert (effusion["truth"], effusion["threshold_from"]) == ("your labels", "model")
    assert any("gout" in note for note in metrics["notes"])


def test_val_rows_refit_a_threshold_beside_the_models_and_test_labels_never_do(scored, phantoms, reader):
    columns = ("image", "patient_id", "split", "pleural_effusion")
    val, test = ([{name: row[name] for name in columns} for row in phantoms("labels", s)] for s in ("val", "test"))
    flipped = [row | {"pleural_effusion": 1 - int(row["pleural_effusion"])} for row in test[:12]]
    first, second = (scored(val + rows)["test"]["findings"]["pleural_effusion"] for rows in (test[:12], flipped))
    assert first["refitted"]["threshold"] == second["refitted"]["threshold"]
    kept = scored(val + test[:12], model_thresholds=True)["test"]["findings"]["pleural_effusion"]
    assert kept == first | {"refitted": None}
    assert kept["threshold"] == round(reader.rule.thresholds["pleural_effusion"], 4)


def test_without_a_split_column_the_runs_own_training_patients_are_not_scored(scored, phantoms):
    metrics = scored(phantoms("labels", "train")[:9] + phantoms("labels", "test")[:4], without=["split"])
    assert metrics["test"]["images"] == 4
    assert metrics["notes"][0].startswith("9 images are of the model's own")


def test_a_copy_of_the_models_archive_is_split_as_it_was_for_training(phantoms, reader, tmp_path):
    rows = phantoms("labels")[:40]
    studies = read_studies(save(tmp_path, rows, without=["split"]), DataSettings(), reader.lexicon)
    assert {image.split for image in hold_out(studies, [(tmp_path / "copy", reader.manifest)])[0].images} == {"test"}
    drawn, patients = DataSettings(**reader.manifest.settings["data"]), {row["patient_id"] for row in rows}
    stored = SplitRule(7, {"test": (0, 0.5), "val": (0.5, 0.7)})
    # Release 0.2.0 stored no rule.
    for data, rule in (
        ({}, SplitRule.by_count(patients, drawn)),
        ({"split_rule": msgspec.to_builtins(stored)}, stored),
    ):
        training = {"data": data | {"patient_set": studies.tables[0].patient_set}}
        images = hold_out(studies, [(tmp_path / "copy", msgspec.structs.replace(reader.manifest, training=training))])[
            0
        ].images
        assert {image.patient_id: image.split for image in images} == {name: rule.draw(name) for name in patients}


def test_boxes_are_in_pixels_of_the_image_as_given(scored, phantoms, reader, tmp_path):
    image = tmp_path / "wide.png"
    Image.open(phantoms("labels", "test")[0]["image"]).resize((600, 500)).save(image)
    findings = reader.read([image])[0].findings

    def box(finding, x, y):
        return {"image": image, "finding": finding, "x": x - 4, "y": y - 4, "width": 9, "height": 9}

    x, y = findings["nodule"].peak
    rows = [box("Cardiomegaly", *findings["cardiomegaly"].peak), box("Nodule", (x + 300) % 600, y)]
    grounding = scored(rows)["test"]["grounding"]["findings"]
    assert {name: entry["pointing_game"] for name, entry in grounding.items()} == {"cardiomegaly": 1, "nodule": 0}
    with pytest.raises(FirstreadError, match="outside its 600 x 500 pixels"):
        scored([box("Nodule", 900, 100)])


def test_empty_masks_are_counted_and_leave_dice_as_it_was(scored, phantoms, tmp_path):
    Image.new("L", (64, 64)).save(tmp_path / "empty.png")
    masks = [row for row in phantoms("masks", "test") if row["finding"] == "cardiomegaly"][:6]
    healthy = [row for row in phantoms("labels", "test") if row["cardiomegaly"] == "0"][:8]
    empty = [masks[0] | {"image": row["image"], "mask": tmp_path / "empty.png"} for row in healthy]
    alone = scored(masks)["test"]
    mixed = scored(masks + empty, without=["finding"], finding="Cardiomegaly")["test"]
    assert mixed["dice"] == alone["dice"] > 0
    assert (mixed["grounding"]["regions"], mixed["grounding"]["empty_regions"]) == (6, 8)
    assert alone["mean_auc"] is None and mixed["mean_auc"] is not None
    assert list(scored(masks, without=["finding"])["test"]["grounding"]["findings"]) == ["any_finding"]
    blank = [
        row | {"mask": "", "finding": name} for row, name in zip(empty, ["", "Cardiomegaly", "mass"], strict=False)
    ]
    with_blanks = scored(masks + blank)
    assert (with_blanks["test"]["grounding"]["empty_regions"], with_blanks["test"]["images"]) == (2, 8)
    (tmp_path / "empty.png").write_text("not an image")
    assert scored(masks + empty)["left_out"] == {"refused image": 8}


def test_a_described_finding_is_scored_as_unseen(tiny_model, phantoms, tmp_path):
    (tmp_path / "new.yaml").write_text(to_yaml({"boot_heart": shipped_descriptions()["cardiomegaly"]}))
    rows = [{"image": row["image"], "Boot heart": row["cardiomegaly"]} for row in phantoms("labels", "test")[:16]]
    with pytest.raises(FirstreadError, match=r"knows none .* boot_heart"):
        command(tiny_model, save(tmp_path, rows), "--out", tmp_path)
    command(tiny_model, tmp_path / "table.csv", "--out", tmp_path, "--describe", tmp_path / "new.yaml")
    entry = json.loads((tmp_path / files.METRICS).read_text())["test"]["findings"]["boot_heart"]
    assert entry["auc"] is not None
    assert (entry["seen"], entry["calibrated"], entry["f1"]) == (False, False, None)


def test_groups_are_scored_and_their_names_stay_text(scored, phantoms, tmp_path):
    sites = ["<b>North</b>", "South"]
    rows = [row | {"Site": sites[int(row["patient_id"][-1]) % 2]} for row in phantoms("labels", "test")[:45]]
    groups = scored(rows, by=["Site"])["test"]["subgroups"]["site"]["groups"]
    assert {name: group["images"] for name, group in groups.items()} == {
        site: sum(row["Site"] == site for row in rows) for site in sites
    }
    assert "&lt;b&gt;North" in (tmp_path / "out" / files.REPORT).read_text()


def test_views_and_chest_tubes_are_compared_unasked_with_their_regions(scored, phantoms, tmp_path):
    masks = {row["image"]: row["mask"] for row in phantoms("masks", "test") if row["finding"] == "pneumothorax"}
    rows = [
        {"image": row["image"], "view": ["AP", "PA"][place % 2], "pneumothorax": row["pneumothorax"]}
        | {"Chest tube": int(place % 3 == 0), "finding": "pneumothorax", "mask": masks.get(row["image"], "")}
        for place, row in enumerate(phantoms("labels", "test"))
    ]
    scores = scored(rows)["test"]
    cases = scores["findings"]["pneumothorax"]["cases"]
    by_view, by_tube = (split["groups"].values() for split in scores["subgroups"].values())
    assert sum(group["grounding"]["regions"] for group in by_view) == cases
    assert sum(group["findings"]["pneumothorax"]["cases"] for group in by_tube) == cases
    page = (tmp_path / "out" / files.REPORT).read_text()
    assert "By view" in page and "without a chest tube" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": ["Patient ID"]}, "patients' details"),
        ({"by": ["splt"]}, "Did you mean 'split'"),
        ({"split": "val"}, "no val images. Use --split test or all"),
        ({"finding": "nodule"}, "have no such masks"),
    ],
)
def test_a_wrong_call_names_its_cause(scored, phantoms, tmp_path, options, message):
    with pytest.raises(FirstreadError, match=message):
        scored(phantoms("labels", "test")[:2], **options)
    assert not (tmp_path / "out").exists()


def test_refused_images_are_listed_and_the_rest_scored(tiny_model, phantoms, tmp_path):
    good = phantoms("labels", "test")[0]
    (tmp_path / "text.png").write_text("not an image")
    shutil.copy(good["image"], tmp_path / "copy.png")
    Image.fromarray(np.random.default_rng(0).integers(256, size=(99, 99), dtype=np.uint8)).save(tmp_path / "noise.png")
    rows = [good, *(good | {"image": f"{name}.png"} for name in ("text", "missing", "noise", "copy"))]
    out = tmp_path / "out"
    assert command(tiny_model, save(tmp_path, rows), "--out", out).exit_code == 1
    assert [(row["row"], row["reason"]) for row in Table(out / files.LEFT_OUT)] == [
        ("3", "refused image"),
        ("4", "missing image"),
        ("5", "not a frontal chest film by pixels"),
        ("6", "identical image"),
    ]
    assert json.loads((out / files.METRICS).read_text())["test"]["images"] == 1
    assert ".png" not in (out / files.REPORT).read_text() + (out / files.METRICS).read_text()

    unneeded = good | {"image": "missing.png", "patient_id": "another", "split": "train"}
    assert command(tiny_model, save(tmp_path, [good, unneeded]), "--out", out).exit_code == 0
    assert not (out / files.LEFT_OUT).exists()
    with pytest.raises(FirstreadError, match="None of the test images can be scored: 1 refused image"):
        command(tiny_model, save(tmp_path, rows[1:2]), "--out", out)


def test_several_tables_name_each_row_that_is_left_out_by_its_table(tiny_model, phantoms, tmp_path):
    first, second = phantoms("labels", "test")[:2]
    shutil.copy(first["image"], tmp_path / "copy.png")
    tables = tmp_path / "a.csv", tmp_path / "b.csv"
    for table, rows in zip(tables, ([first], [first | {"image": "copy.png"}, second]), strict=True):
        save(tmp_path, rows).rename(table)
    assert command(tiny_model, *tables, "--out", tmp_path / "out").exit_code == 0
    (row,) = Table(tmp_path / "out" / files.LEFT_OUT)
    assert (row["row"], row["table"], row["reason"]) == ("2", f"{tmp_path.name}/b.csv", "identical image")
    assert row["detail"].endswith(f"row 2 of {tmp_path.name}/a.csv.")


def test_a_childs_film_is_scored_only_when_allowed(tiny_model, phantoms, tmp_path):
    adult, child = phantoms("labels", "test")[:2]
    (tmp_path / "child.dcm").write_bytes(dicom_file(dicom(decode(child["image"]).pixels, PatientAge="007Y")))
    table, out = save(tmp_path, [adult, child | {"image": "child.dcm"}]), tmp_path / "out"
    for flags, left_out in (([], {"child by tag": 1}), (["--allow-children"], {})):
        assert command(tiny_model, table, "--out", out, *flags).exit_code == len(left_out)
        assert json.loads((out / files.METRICS).read_text())["left_out"] == left_out


def test_children_that_only_the_table_knows_of_are_counted_in_a_note(tiny_model, phantoms, tmp_path):
    rows = [row | {"age": age} for row, age in zip(phantoms("labels", "test"), ("45", "7", "18M", ""), strict=False)]
    done = command(tiny_model, save(tmp_path, rows), "--out", tmp_path / "out")
    assert done.exit_code == 0 and "2 image(s) show children" in done.stdout


def test_a_runs_own_scores_and_other_peoples_files_are_not_overwritten(tiny_run, tiny_model, tmp_path):
    (tmp_path / files.REPORT).write_text("mine")
    for out in (tiny_run, tiny_model, tmp_path):
        with pytest.raises(FirstreadError, match="Choose another --out"):
            command(tiny_model, tiny_run / "shards", "--out", out)
    assert (tmp_path / files.REPORT).read_text() == "mine"
