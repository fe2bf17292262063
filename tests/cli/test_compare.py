import json
import shutil

import pytest
from tests.cli.calls import firstread
from tests.evaluation.browser import assert_readable, opened

from firstread.core.tables import Table, write_csv
from firstread.evaluation.evaluate import evaluate_table
from firstread.inference import folder


def changed(model, out, change):
    """A copy with the same weights, whose calibration and decision rule `change` has altered."""
    manifest = folder.read_manifest(model)
    manifest.id = "changed"
    with folder.new_model_folder(out, manifest) as local:
        shutil.copytree(model, local, dirs_exist_ok=True)
        stored = {name: json.loads((local / name).read_text()) for name in (folder.CALIBRATION, folder.DECISION)}
        change(*stored.values())
        for name, content in stored.items():
            (local / name).write_text(json.dumps(content))
    return out


def inflate(calibration, _):
    calibration["slopes"] = [slope / 10 for slope in calibration["slopes"]]
    calibration["intercepts"] = [intercept / 10 + 2 for intercept in calibration["intercepts"]]


@pytest.fixture(scope="module")
def table(tiny_run):
    return tiny_run / "shards/phantoms/pairs.csv"


@pytest.fixture(scope="module")
def inflated(tiny_model, tmp_path_factory):
    return changed(tiny_model, tmp_path_factory.mktemp("inflated") / "model", inflate)


@pytest.fixture(scope="module")
def compared(tiny_model, inflated, table):
    out = inflated.parent / "out"
    return firstread("compare", tiny_model, inflated, table, "--out", out), out


def comparison(out):
    return json.loads((out / "comparison.json").read_text())


def test_a_model_with_the_same_auc_that_overcalls_is_worse(compared):
    done, out = compared
    measures = comparison(out)["measures"]
    assert (done.status, comparison(out)["verdict"]) == (0, "worse")
    assert done.out.splitlines()[-1].startswith("Worse. The new model is worse in calibration error")
    assert abs(measures["mean_auc"]["difference"]) < 0.005
    assert [measures[name]["verdict"] for name in ("mean_auc", "calibration", "edits")] == [
        "not shown",
        "worse",
        "worse",
    ]


def test_each_side_has_the_figures_that_evaluate_gives_it(compared, inflated, table, tmp_path):
    result, scores = comparison(compared[1]), evaluate_table(inflated, table, tmp_path)["test"]
    drafts = scores["drafts"]["systems"]["drafts"]
    assert (result["images"], result["in_mean"]) == (scores["images"], scores["in_mean"])
    figures = [result["measures"][name]["new"] for name in ("mean_auc", "edits", "normals_flagged")]
    assert figures == [scores["mean_auc"], drafts["edit_ratio"], drafts["normals_flagged"]]


def test_only_the_file_of_patient_data_names_a_film(compared, table):
    done, out = compared
    assert "phantom0" not in (out / "comparison.json").read_text() + (out / "report.html").read_text() + done.out
    listed = list(Table(out / "differences.patient-data.csv"))
    assert {row["patient_id"] for row in listed} <= {
        row["patient_id"] for row in Table(table) if row["split"] == "test"
    }
    assert (listed[0]["old_call"], listed[0]["new_call"], listed[0]["closer"]) == ("absent", "present", "old")


def test_the_page_opens_with_its_verdict_and_can_be_read_on_a_phone_and_on_paper(compared):
    with opened(compared[1] / "report.html") as page:
        assert page.locator(".verdict").inner_text().startswith("Worse. The new model is worse in")
        assert page.locator(".verdict").bounding_box()["y"] < 200
    assert "Critical findings" in assert_readable(compared[1] / "report.html")


def test_patients_that_either_model_used_are_left_out_and_a_lost_critical_finding_is_named(tiny_model, table, tmp_path):
    def forget_pneumothorax(_, decision):
        for limits in ("thresholds", "rule_outs", "suggest_from"):
            del decision[limits]["pneumothorax"]

    # This copy lies apart from the run, and the table is no longer the run's, so only `tiny_model` knows its patients.
    other, rows = changed(tiny_model, tmp_path / "other", forget_pneumothorax), list(Table(table))[:120]
    cells = [[table.parent / row["image"], row["patient_id"], row["report"], f"<i>{row.number % 2}"] for row in rows]
    write_csv(tmp_path / "new.csv", ["image", "patient_id", "report", "ward"], cells)
    unseen = {row["patient_id"] for row in rows if row["split"] == "test"}
    for models, lost in (((tiny_model, other), ["pneumothorax"]), ((other, tiny_model), [])):
        done = firstread("compare", *models, tmp_path / "new.csv", "--by", "ward", "--out", tmp_path / "out")
        result = comparison(tmp_path / "out")
        assert (result["patients"], result["critical_worse"]) == (len(unseen), lost)
        assert ("no longer assesses pneumothorax" in done.out.splitlines()[-1]) == bool(lost)
        assert "<i>" not in (tmp_path / "out/report.html").read_text()


def test_a_model_of_the_earlier_release_and_a_table_of_labels_are_compared(tiny_model, table, tmp_path):
    rows = [row for row in Table(table) if row["split"] == "test"]
    cells = [[table.parent / row["image"], row["patient_id"], row.number % 2] for row in rows]
    write_csv(tmp_path / "labels.csv", ["image", "patient_id", "Effusion"], cells)
    done = firstread(
        "compare", "tests/inference/format_1/model", tiny_model, tmp_path / "labels.csv", "--out", tmp_path / "out"
    )
    assert done.status == 0, done.err
    assert {"mean_auc", "wrong_calls"} <= comparison(tmp_path / "out")["measures"].keys()
    assert [*comparison(tmp_path / "out")["findings"]] == ["pleural_effusion"]


def test_mistakes_are_named_and_give_status_2(tiny_run, tiny_model, table, tmp_path):
    (tmp_path / "report.html").write_text("someone's page")
    trained = [[table.parent / row["image"], row["report"]] for row in Table(table) if row["split"] == "train"]
    write_csv(tmp_path / "trained.csv", ["image", "report"], trained[:5])
    for arguments, cause in (
        ((tiny_model, tiny_model, tmp_path / "trained.csv", "--out", tmp_path / "out"), "neither model has used"),
        ((tiny_model, tiny_run, table, "--out", tmp_path / "out"), "is not a model folder"),
        ((tiny_model, tiny_model, tmp_path / "none.csv", "--out", tmp_path / "out"), "There is no table"),
        ((tiny_model, tiny_model, table, "--out", tmp_path), "that compare did not write"),
        ((tiny_model, tiny_model, table, "--by", "patient_id", "--out", tmp_path / "out"), "patients' details"),
    ):
        done = firstread("compare", *arguments)
        assert (done.status, cause in done.err) == (2, True), done.err
