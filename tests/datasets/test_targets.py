import pytest
from tests.datasets.archive import save

from firstread.core.errors import FirstreadError
from firstread.datasets.sources import source_rows
from firstread.datasets.targets import Box, TargetColumns
from firstread.reports import Labeller


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


@pytest.fixture
def read(tmp_path, labeller):
    def read(text, **options):
        rows = list(source_rows(save(tmp_path / "table.csv", text)))
        return TargetColumns(rows, labeller, **options), rows

    return read


def test_labels_keep_unknown_uncertain_and_absent_apart_in_any_spelling(read):
    targets, rows = read(
        "image;Sex;Effusion;Pulmonary Oedema;COVID-19;No Finding;device\n"
        "a;1;1.000e+00;;TRUE;0;Mobile\nb;0;0,0;\N{MINUS SIGN}1,0;no;0;Room\n"
    )
    assert (targets.kinds, targets.findings) == ({"labels"}, ["pleural_effusion", "edema", "covid_19"])
    assert [targets.labels([row]) for row in rows] == [
        {"pleural_effusion": 1, "covid_19": 1},
        {"pleural_effusion": 0, "edema": -1, "covid_19": 0},
    ]


def test_a_list_of_findings_denies_only_what_other_rows_list(read):
    targets, rows = read("image,Finding Labels\na,Effusion|Mass\nb,No Finding\nc,\n")
    expected = [{"mass": 1, "pleural_effusion": 1}, {"mass": 0, "pleural_effusion": 0}, {}]
    assert [targets.labels([row]) for row in rows] == expected


@pytest.mark.parametrize("column", ["skin_fold", "Skin Fold", "axillary_fold", "fold_artifact"])
def test_a_fold_of_the_body_is_a_finding_and_one_of_cross_validation_is_not(read, column):
    targets, rows = read(f"image,fold,cv_fold,KFold,fold_2,test_fold,{column}\na,0,0,0,0,0,1\n")
    assert list(targets.labels(rows).values()) == [1]


def test_an_image_gathers_its_boxes(read):
    targets, rows = read("image;finding;x;y;width;height\na;Mass;1,5;2;3;4\na;Effusion;5;6;7;8\nb;;;;;\n")
    assert targets.boxes(rows[:2]) == [Box("mass", 1.5, 2, 3, 4), Box("pleural_effusion", 5, 6, 7, 8)]
    assert (targets.boxes(rows[2:]), targets.findings) == ([], ["mass", "pleural_effusion"])


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("mass", "72", "'mass' should be 1, 0"),
        ("mass,Masses", "1,0", "same finding"),
        ("x,y", "1,2", "no column finding or height or width"),
    ],
)
def test_an_odd_column_is_an_error_among_labels_and_a_note_beside_reports(read, header, cells, message):
    with pytest.raises(FirstreadError, match=message):
        targets, rows = read(f"image,{header}\na,{cells}\n")
        targets.labels(rows)
    targets, rows = read(f"image,report,{header}\na,Clear.,{cells}\n")
    assert (targets.kinds, targets.labels(rows), len(targets.notes)) == ({"reports"}, {}, 1)


def test_a_flag_beside_reports_is_a_finding_only_on_request(read):
    text = "image,report,portable,mask,edema\na,Clear.,1,yes,0\n"
    targets, rows = read(text)
    assert (targets.kinds, targets.labels(rows), targets.masks(rows)) == ({"reports", "labels"}, {"edema": 0}, [])
    assert read(text, new_findings=True)[0].findings == ["portable", "edema"]
