"""One model from several tables, from another model, and after damage to a run's folder."""

import json
import shutil

import pytest
from tests.datasets.archive import film, pair, save, write_table
from tests.images.files import dicom, dicom_file
from tests.pipeline.test_finetune import read_rows, write_rows
from tests.pipeline.test_run import SMALLEST, CountingExecutor, work_done
from tests.tiny import tiny_settings

from firstread import Reader
from firstread.cli.run_options import weight_overrides
from firstread.core.errors import FirstreadError, FolderInUse
from firstread.core.locks import locked
from firstread.core.threads import mapped_ahead
from firstread.datasets.shards import OTHER_VIEWS, Shards
from firstread.evaluation.evaluate import evaluate_table
from firstread.pipeline.check import check_datasets
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.finetune import finetune
from firstread.pipeline.run import run_stages
from firstread.settings.finetune import resolve_finetune

OTHERS = ("consolidation", "nodule", "pneumothorax", "endotracheal_tube")


@pytest.fixture(scope="module")
def tables(tiny_run, tmp_path_factory):
    """North has reports and no case of cardiomegaly. South has labels of two findings, and boxes."""
    folder, phantoms = tmp_path_factory.mktemp("sites"), tiny_run / "shards" / "phantoms"
    pairs, labels, boxes = (read_rows(phantoms / f"{name}.csv") for name in ("pairs", "labels", "boxes"))
    south = {row["image"] for row in labels if row["cardiomegaly"] == "1" or row["patient_id"][-1] in "012"}
    (folder / "north").mkdir(), (folder / "south").mkdir()
    return [
        write_rows(folder / "north/pairs.csv", [row for row in pairs if row["image"] not in south]),
        write_rows(folder / "south/labels.csv", [row for row in labels if row["image"] in south], without=OTHERS),
        write_rows(
            folder / "south/boxes.csv", [r for r in boxes if r["image"] in south and r["finding"] not in OTHERS]
        ),
    ]


@pytest.fixture(scope="module")
def mixed(tables, tmp_path_factory):
    out = tmp_path_factory.mktemp("mixed")
    changes = {"pretrain.epochs": 5, **weight_overrides([f"{tables[1]}=2"], [*map(str, tables)])}
    return out, run_stages(tables, out, tiny_settings(changes), LocalExecutor())


def test_one_model_drafts_from_one_sites_reports_and_assesses_what_only_the_other_labels(mixed, tables):
    out, metrics = mixed
    reader = Reader.load(out / "model")
    assert "cardiomegaly" in reader.rule.thresholds and "cardiomegaly" in reader.rule.borrowed
    assert any(
        "other sites' cases are used too" in note and "cardiomegaly" in note
        for note in reader.manifest.training["validation_notes"]
    )
    assert reader.read([read_rows(tables[0])[0]["image"]])[0].report.startswith("FINDINGS:")
    north, south = (metrics["sites"][site] for site in ("north", "south"))
    assert metrics["test"]["images"] == north["images"] and "drafts" in north and "drafts" not in south
    assert set(south["findings"]) == {"cardiomegaly", "pleural_effusion"}
    assert south["findings"]["cardiomegaly"]["auc"] > 0.9 and south["pointing_game"] > 0.7
    sites = Shards.open(out / "shards").summary.sites
    seen = json.loads((out / "pretrain.json").read_text())["images_seen"]
    assert seen == 5 * (sites["north"]["train"] + 2 * sites["south"]["train"])
    assert str(tables[0].parents[1]) not in (out / "model/model.json").read_text() + (out / "report.html").read_text()


def test_evaluate_gives_the_runs_scores_from_its_tables(mixed, tables, tmp_path):
    again = evaluate_table(mixed[0] / "model", tables, tmp_path)
    for site, scores in mixed[1]["sites"].items():
        assert {name: entry["auc"] for name, entry in again["sites"][site]["findings"].items()} == {
            name: entry["auc"] for name, entry in scores["findings"].items()
        }
        assert again["sites"][site].get("pointing_game") == scores.get("pointing_game")


def test_a_model_continues_on_labels_alone_and_says_what_they_cannot_validate(tiny_model, tables, tmp_path):
    with pytest.raises(FirstreadError, match=r"No table has a column 'report'.*--from MODEL"):
        work_done(tmp_path / "run", dataset=tables[1])
    start = shutil.copytree(tiny_model, tmp_path / "start")
    changes = {"start_from": str(start), "pretrain.epochs": 2}
    metrics = run_stages(tables[1], tmp_path / "run", tiny_settings(changes), LocalExecutor())
    before, after = Reader.load(start), Reader.load(tmp_path / "run/model")
    assert metrics["test"]["mean_auc"] > 0.9 and after.seen == before.seen
    assert after.database.counts == before.database.counts
    assert after.rule.not_assessed["pneumothorax"] == "the data has no labels for it"
    assert "pneumothorax" in after.manifest.training["validation_notes"][0]
    sick = [
        row for row in read_rows(tiny_model.parent / "shards/phantoms/labels.csv") if row["endotracheal_tube"] == "1"
    ]
    readings = after.read([row["image"] for row in sick[:10]])
    assert sum(reading.findings["endotracheal_tube"].probability for reading in readings) > 7
    assert all(reading.report.startswith("FINDINGS:") for reading in readings)
    assert str(tmp_path) not in (tmp_path / "run/model/model.json").read_text()
    with pytest.raises(FirstreadError, match=r"model\.layers cannot be changed with --from"):
        work_done(tmp_path / "run", changes | {"model.layers": 3}, tables[1])
    with pytest.raises(FirstreadError, match="the model that this run would replace"):
        work_done(tmp_path / "run", {"start_from": str(tmp_path / "run/model")}, tables[1])


def test_a_users_finding_reaches_the_models_that_continue_and_that_are_fine_tuned(tiny_model, tables, tmp_path):
    (tmp_path / "mine.yaml").write_text("findings: {boot_heart: {terms: [boot heart], criticality: 9}}")
    rows = [row | {"boot_heart": row["cardiomegaly"]} for row in read_rows(tables[1])]
    table = write_rows(tmp_path / "labels.csv", rows, without=["cardiomegaly"])
    changes = {"start_from": str(tiny_model), "data.lexicon": str(tmp_path / "mine.yaml"), "pretrain.epochs": 2}
    assert (
        run_stages(table, tmp_path / "run", tiny_settings(changes), LocalExecutor())["test"]["findings"]["boot_heart"][
            "auc"
        ]
        > 0.8
    )
    job = resolve_finetune(
        "classifier", "demo", {"finetune.epochs": 3, "finetune.stages": 3, "finetune.image_size": 64}
    )
    finetune("classifier", tmp_path / "run/model", table, tmp_path / "tuned", job.finetune, LocalExecutor())
    assert "boot_heart" in json.loads((tmp_path / "tuned/model/decision.json").read_text())["critical"]


def test_laterals_identifiers_and_ages_are_kept(tmp_path):

    rows = [pair(tmp_path, seed) for seed in range(20)]
    for name, view in (("front", "PA"), ("side", "LL")):
        tags = {"ViewPosition": view, "PatientAge": "045Y", "AccessionNumber": "A7"}
        save(tmp_path / name, dicom_file(dicom(film(50 + len(name)), **tags)))
        rows.append(rows[0] | {"image": name, "study_id": "both"})
    work_done(tmp_path / "run", SMALLEST, write_table(tmp_path / "pairs.csv", rows), "prepare")
    shards = Shards.open(tmp_path / "run/shards")
    [lateral] = shards.rows(OTHER_VIEWS).to_pylist()
    [frontal] = [row for row in shards.rows(lateral["split"]).to_pylist() if row["study_id"] == "both"]
    assert [(row["view"], row["age"], row["accession_number"]) for row in (frontal, lateral)] == [
        ("PA", "45", "A7"),
        ("lateral", "45", "A7"),
    ]


def test_check_predicts_what_a_model_can_assess(tiny_run, tables, tmp_path, monkeypatch):
    monkeypatch.setattr("firstread.pipeline.estimate.training_seconds", lambda *arguments: 1.0)
    outlook = check_datasets(tables, tiny_settings(), LocalExecutor())
    assert "cardiomegaly" in outlook.assessable and "The tables share" in "\n".join(outlook.lines())
    few = write_rows(tmp_path / "pairs.csv", read_rows(tables[0])[:30])
    assert "can assess none of its" in "\n".join(check_datasets(few, tiny_settings(), LocalExecutor()).lines())


def zero_a_tenth(file):
    content, tenth = file.read_bytes(), file.stat().st_size // 10
    file.write_bytes(content[: 5 * tenth] + bytes(tenth) + content[6 * tenth :])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    table = write_table(folder / "pairs.csv", [pair(folder, seed) for seed in range(24)])
    changes = SMALLEST | {"pretrain.cached_views": 0, "labels.epochs": 1}
    work_done(folder / "run", changes, table)
    return folder / "run", changes, table


@pytest.mark.parametrize(
    "pattern",
    [
        "model/weights.safetensors",
        "model/model.json",
        "shards/train.parquet",
        "shards/shards.json",
        "stages/pretrain-*/network/weights.safetensors",
        "stages/patterns-*/patterns.json",
    ],
)
def test_a_damaged_file_is_named_and_made_again(small, tmp_path, capsys, pattern):
    out = shutil.copytree(small[0], tmp_path / "run")
    zero_a_tenth(file := next(out.glob(pattern)))
    work_done(out, *small[1:])
    assert f"{file} is incomplete or damaged" in capsys.readouterr().err
    assert Reader.load(out / "model").manifest.id == Reader.load(small[0] / "model").manifest.id


def test_zeroed_pixels_are_never_trained_on(small, tmp_path, capsys):
    out = shutil.copytree(small[0], tmp_path / "run", ignore=shutil.ignore_patterns("stages"))
    for part in (out / "shards/parts").iterdir():
        zero_a_tenth(part)
    work_done(out, *small[1:])
    assert "parquet is incomplete or damaged, so the shards are made again" in capsys.readouterr().err
    assert Reader.load(out / "model").manifest.id == Reader.load(small[0] / "model").manifest.id


def test_a_second_run_in_the_same_folder_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(FolderInUse):
        list(mapped_ahead(lambda out: run_stages(None, out, tiny_settings(), CountingExecutor()), [tmp_path], 1))
