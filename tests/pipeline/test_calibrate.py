"""`calibrate`, on phantoms of another site: other patients, and films that are darker than the model's own."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tests.cli.calls import firstread
from tests.evaluation.browser import assert_readable

from firstread import Reader
from firstread.core.errors import FirstreadError
from firstread.datasets.phantoms import FINDINGS, write_phantoms
from firstread.datasets.reading import read_studies
from firstread.evaluation.evaluate import evaluate_table
from firstread.evaluation.held_out import used_by
from firstread.evaluation.lineage import lineage_of
from firstread.images.film import Edge
from firstread.inference import folder
from firstread.lexicon.descriptions import shipped_descriptions
from firstread.pipeline.calibrate.calibrate import CalibrationOptions, calibrate_model
from firstread.settings.data import DataSettings

FORMAT_1 = Path(__file__).parents[1] / "inference" / "format_1" / "model"


def read_rows(table):
    with Path(table).open() as file:
        return [row | {"image": str(Path(table).parent / row["image"])} for row in csv.DictReader(file)]


def save(path, rows, without=()):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [name for name in rows[0] if name not in without], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    place = tmp_path_factory.mktemp("site")
    write_phantoms(place, 130, seed=5, test_fraction=0.25)
    for image in (place / "images").iterdir():
        Image.open(image).point(lambda grey: 255 * (grey / 255) ** 1.4).save(image, compress_level=1)
    return place


@pytest.fixture(scope="module")
def labels(site):
    """One film a patient, of those who are not test patients."""
    rows = [row for row in read_rows(site / "labels.csv") if row["split"] != "test"]
    return list({row["patient_id"]: row for row in rows}.values())


@pytest.fixture(scope="module")
def calibrated(tiny_model, site, tmp_path_factory):
    """On reports, from a copy of the model in which the user has left a file."""
    work = tmp_path_factory.mktemp("calibrated")
    shutil.copytree(tiny_model, work / "source")
    (work / "source" / "readings.jsonl").write_text("phantom00001")
    rows = read_rows(site / "pairs.csv")
    rows = [
        row | {"age": 20 + int(row["patient_id"][-3:]) % 70, "sex": "FM"[int(row["patient_id"][-1]) % 2]}
        for row in rows
    ]
    done = firstread("calibrate", work / "source", save(work / "pairs.csv", rows), "--out", work / "model")
    assert done.status == 0, done.err
    return work, rows, done.out


def test_it_keeps_the_weights_and_refits_the_rest_on_the_rows_that_are_not_test(calibrated, tiny_model):
    work, rows, printed = calibrated
    old, new = (folder.read_manifest(each) for each in (tiny_model, work / "model"))
    changed = {name for name in new.digests if new.digests[name] != old.digests.get(name)}
    assert changed - {"view_check.safetensors"} == {
        *("calibration.json", "decision.json", "triage.json", "reference.json"),
        *("model_card.json", "model_card.html"),
    }
    assert new.id != old.id
    assert [(step.command, step.source) for step in lineage_of(new)] == [("run", None), ("calibrate", old.id)]
    used = [row for row in rows if row["split"] != "test"]
    assert f"Calibrated on {len(used)} images" in printed
    assert f"Set aside: {len(rows) - len(used)} test images" in printed
    assert "pleural effusion" in printed and "cannot judge: pneumoperitoneum" in printed

    readings = Reader.load(work / "model").read([row["image"] for row in used])
    outcome = new.training["calibration"]["findings"]
    for name in FINDINGS:
        expected = sum(reading.findings[name].probability for reading in readings)
        assert expected == pytest.approx(outcome[name]["cases"], rel=0.02)
    assert all(1 >= each.abnormal >= each.urgency >= each.findings["pneumothorax"].probability for each in readings)
    assert outcome["fracture"]["more_cases"] >= 5


def test_a_film_with_anatomy_cut_off_is_never_set_aside(calibrated, monkeypatch):
    reader, images = Reader.load(calibrated[0] / "model"), [row["image"] for row in calibrated[1][:16]]
    whole, floor = reader.read(images), reader.triage.assessed["urgency"].prevalence
    monkeypatch.setattr(type(reader.view_check), "verdicts", lambda _, films: [(None, tuple(Edge)[:1])] * len(films))
    assert min(reading.urgency for reading in whole) < floor
    for before, after in zip(whole, reader.read(images), strict=True):
        assert after.urgency == pytest.approx(max(before.urgency, floor), abs=1e-6)
        assert after.abnormal >= max(after.urgency, round(reader.triage.set_aside_below, 6))


def test_the_folder_and_its_card_hold_nothing_of_any_patient(calibrated, site):
    work, *_ = calibrated
    for file in (work / "model").rglob("*"):
        if file.suffix in (".json", ".html", ".jsonl") and file.parent.name != "text_encoder":
            assert not [word for word in ("phantom0", ".png", str(site), str(work)) if word in file.read_text()], file
    card = json.loads((work / "model" / "model_card.json").read_text())
    cohort = card["lineage"][-1]["cohorts"]["calibration"]
    assert sum(cohort["ages"].values()) == sum(cohort["sexes"].values()) == cohort["images"]
    assert {"sex", "age"} <= card["sites"][""]["subgroups"].keys()


def test_the_card_is_readable_and_opens_with_its_verdict(calibrated):
    printed = assert_readable(calibrated[0] / "model" / "model_card.html")
    titles = ["In short", "What it assesses", "Lineage and data", "Safety", "Sorting a worklist", "Subgroups", "Limits"]
    places = [printed.index(title) for title in titles]
    assert places == sorted(places)
    assert "Neither score covers" in printed


def test_evaluate_knows_the_patients_of_a_calibration_and_shows_what_triage_buys(calibrated, tiny_run, tmp_path):
    work, rows, _ = calibrated
    model, manifest = work / "model", folder.read_manifest(work / "model")
    scores = evaluate_table(model, work / "pairs.csv", tmp_path)["test"]
    assert scores["images"] == sum(row["split"] == "test" for row in rows)
    triage = scores["triage"]
    assert triage["urgency"]["auc"] > 0.7
    assert triage["worklist"]["place"] < 0.5
    assert triage["set_aside"]["critical_cases"] == triage["urgency"]["cases"]
    assert "fracture" in triage["cannot_cover"]
    assert "Neither score covers" in (tmp_path / "report.html").read_text()

    lexicon = Reader.load(model).lexicon
    for table, uses in (
        (work / "pairs.csv", {"train": "val", "val": "val", "test": ""}),
        (next(tiny_run.rglob("pairs.csv")), {"train": "train", "val": "val", "test": ""}),
    ):
        studies = read_studies(table, DataSettings(), lexicon)
        assert used_by(studies, model, manifest) == [uses[image.split] for image in studies.images]


def test_a_copy_of_the_model_is_not_calibrated_on_its_own_training_rows(calibrated, tiny_run, tmp_path):
    data = folder.read_manifest(source := calibrated[0] / "source").training["data"]["images"]
    outcome = calibrate_model(source, next(tiny_run.rglob("labels.csv")), tmp_path / "new")
    assert (outcome.images, outcome.set_aside) == (data["val"], {"test": data["test"], "train": data["train"]})


def test_findings_fail_stay_unchecked_or_are_gained_by_description(tiny_model, labels, tmp_path):
    noise = np.random.default_rng(0).integers(2, size=len(labels))
    rows = [
        row | {"cardiomegaly": label, "blot": row["pleural_effusion"]} for row, label in zip(labels, noise, strict=True)
    ]
    table = save(tmp_path / "labels.csv", rows, without=["split", "pneumothorax", "consolidation", "endotracheal_tube"])
    options = CalibrationOptions(describe={"blot": shipped_descriptions()["pleural_effusion"]})
    outcome = calibrate_model(tiny_model, table, tmp_path / "new", options)
    old, new = Reader.load(tiny_model), Reader.load(tmp_path / "new")

    assert outcome.findings["cardiomegaly"].standing == "no longer assessed"
    assert outcome.findings["blot"].standing == "newly assessed"
    assert {"pneumothorax", "consolidation"} & old.rule.thresholds.keys() <= {*outcome.unchecked}
    assert outcome.triage["urgency"] == "unchecked at this site"
    images = [row["image"] for row in rows[:24]]
    for before, after in zip(old.read(images), readings := new.read(images), strict=True):
        for name in outcome.unchecked:
            assert after.findings[name].probability == pytest.approx(before.findings[name].probability, abs=1e-3)
            assert not after.findings[name].calibrated
        assert after.unchecked == [*outcome.unchecked, "urgency", "abnormal"]
        assert after.findings["cardiomegaly"].call == "not_assessed"
        assert (after.findings["blot"].seen, after.findings["blot"].calibrated) == (False, True)
        assert ("blot" in after.report.lower()) >= (after.findings["blot"].call == "present")
    assert {"present", "absent"} <= {reading.findings["blot"].call for reading in readings}

    # With no split column every row was used, so none is left to score.
    with pytest.raises(FirstreadError, match="has no test images"):
        evaluate_table(tmp_path / "new", table, tmp_path / "scores")


def test_a_sites_own_word_for_a_finding_is_read_in_its_reports(calibrated, tmp_path):
    work, rows, _ = calibrated
    rows = [row | {"report": row["report"].replace("odule", "odulo")} for row in rows if row["split"] != "test"][:60]
    (tmp_path / "terms.yaml").write_text("findings: {nodule: {terms: [nodulo, nodulos]}, blot: {terms: [blot]}}")
    options = CalibrationOptions(lexicon=str(tmp_path / "terms.yaml"))
    outcome = calibrate_model(work / "model", save(tmp_path / "pairs.csv", rows), tmp_path / "new", options)
    assert outcome.findings["nodule"].cases == sum("odulo" in row["report"].split("IMPRESSION")[1] for row in rows) > 0
    assert outcome.findings["blot"].more_cases == 5
    assert [step.command for step in lineage_of(folder.read_manifest(tmp_path / "new"))] == ["run", *["calibrate"] * 2]


def test_children_are_admitted_only_where_their_own_films_validate_the_model(tiny_model, labels, tmp_path):
    def fitted(children, wrong=False):
        rows = [row | {"age": 9 if place < children else 50} for place, row in enumerate(labels)]
        for row in rows[:children] if wrong else ():
            row |= dict.fromkeys(FINDINGS, int("1" not in map(row.get, FINDINGS)))
        outcome = calibrate_model(tiny_model, save(tmp_path / "labels.csv", rows), tmp_path / "new")
        return folder.read_manifest(tmp_path / "new").reads_children, outcome.images

    assert fitted(60) == (True, len(labels))
    assert fitted(60, wrong=True) == (False, len(labels) - 60)
    assert fitted(49) == (False, len(labels) - 49)


def test_a_model_of_format_1_gains_triage_a_card_and_a_new_view_check(site, tmp_path):
    calibrate_model(FORMAT_1, site / "pairs.csv", tmp_path / "new")
    reader = Reader.load(tmp_path / "new")
    assert reader.read(FORMAT_1.parent / "phantom.png")[0].abnormal is not None
    assert reader.view_check.cuts is not None
    assert Reader.load(FORMAT_1).read(FORMAT_1.parent / "phantom.png")[0].abnormal is None
    card = json.loads((tmp_path / "new" / "model_card.json").read_text())
    assert card["lineage"][0]["cohorts"]["train"]["patients"] == 180


@pytest.mark.parametrize(
    ("without", "split", "flags", "message"),
    [
        ((), "test", (), "leaves no frontal film to calibrate on"),
        (("patient_id",), "train", (), "has no patient ids"),
        (FINDINGS, "train", (), "knows none of the findings"),
        ((), "train", ("--set", "pretrain.epochs=2"), "is a setting of training"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_leaves_nothing(labels, tmp_path, without, split, flags, message):
    rows = [row | {"split": split, "goitre": place % 2} for place, row in enumerate(labels[:6])]
    done = firstread("calibrate", FORMAT_1, save(tmp_path / "t.csv", rows, without), "--out", tmp_path / "new", *flags)
    assert (done.status, message in done.err) == (2, True), done.err
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_it_replaces_no_other_model_and_no_file_of_the_users(calibrated, site, tmp_path):
    source, earlier = calibrated[0] / "source", shutil.copytree(calibrated[0] / "model", tmp_path / "earlier")
    (earlier / "notes.txt").write_text("mine")
    for model, out in ((source, source), (FORMAT_1, calibrated[0] / "model"), (earlier, source), (source, earlier)):
        with pytest.raises(FirstreadError, match="--out"):
            calibrate_model(model, site / "pairs.csv", out)
