import csv
import json

import pytest
from typer.testing import CliRunner

from firstread import FirstreadError
from firstread.cli.main import build_app
from firstread.core.tables import write_csv


def run(*arguments):
    return CliRunner().invoke(build_app(["audit"]), ["audit", *map(str, arguments)], catch_exceptions=False).stdout


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows):
    write_csv(path, list(rows[0]), (row.values() for row in rows))


@pytest.fixture
def archive(tmp_path):
    texts = ["Lungs are clear."] * 200 + ["=Left pneumothorax. Deep sulcus phenomenon."] * 2 + ["Right nodule.", ""]
    write_csv(tmp_path / "reports.csv", ["study_id", "report"], enumerate(texts))
    return tmp_path / "reports.csv"


def test_the_sample_is_seeded_and_holds_the_rare_findings(archive, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(archive, "--out", tmp_path / name, "--size", 8, "--seed", seed)
    first, again, other = (rows_of(tmp_path / name / "sheet.csv") for name in "abc")
    assert first == again != other
    assert len({row["item"] for row in first}) == 8
    assert {row["stratum"] for row in first} == {"normal", "pneumothorax", "nodule", "unlabelled"}
    marked = next(row for row in first if row["finding"] == "pneumothorax")
    assert (marked["sentence"], marked["span"], marked["modifiers"]) == ("Left [[pneumothorax]].", "[6, 18]", "left")
    assert [row["phrase"] for row in rows_of(tmp_path / "a" / "unmatched.csv")] == ["phenomenon"]


def test_a_sheet_is_never_overwritten(archive, tmp_path):
    run(archive, "--out", tmp_path)
    with pytest.raises(FirstreadError, match="may hold corrections"):
        run(archive, "--out", tmp_path)


@pytest.fixture
def sheet(tmp_path):
    text = "Small left effusion. Right nodule. No edema. Possible mass. Something odd. Cardiomegaly. Emphysema."
    write_csv(tmp_path / "reports.csv", ["report"], [[text]])
    run(tmp_path / "reports.csv", "--out", tmp_path)
    return tmp_path / "sheet.csv"


def test_a_corrected_sheet_is_scored(sheet):
    rows = rows_of(sheet)
    rows[0]["correct_modifiers"] = "Right, small, lower lobe"
    rows[1]["correct_status"] = "none"
    rows[2]["correct_status"] = "Present"
    rows[3]["correct_status"] = "present"
    rows[4]["missed"] = "hernia; pleural thickening"
    rows[5]["checked"] = "x"
    save(sheet, rows)
    score = json.loads(run(sheet, "--score"))
    assert score.pop("errors_by_finding")["nodule"] == {"overcalls": 1}
    assert score == {
        "reports": 1,
        "rows_checked": 6,
        "rows_unchecked": 1,
        "labels": 5,
        "missed": 3,
        "overcalls": 1,
        "other_status_errors": 1,
        "wrong_modifiers": 1,
        "missed_modifiers": 2,
        "precision": 0.75,
        "recall": 0.5,
        "modifier_precision": 0.5,
        "modifier_recall": 0.3333,
    }


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({}, "No row"),
        ({"correct_status": "absnt"}, "row 2.*Did you mean 'absent'"),
        ({"correct_modifiers": "lef"}, "'left'"),
    ],
)
def test_an_unread_or_mistyped_sheet_gets_no_score(sheet, answer, message):
    rows = rows_of(sheet)
    rows[0] |= answer
    save(sheet, rows)
    with pytest.raises(FirstreadError, match=message):
        run(sheet, "--score")
