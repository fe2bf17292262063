import pytest
from tests.cli.calls import firstread

import firstread as api
from firstread.core.tables import Table
from firstread.datasets.phantoms import FINDINGS
from firstread.datasets.sources import source_rows


def export(folder, seed=0):
    done = firstread("phantoms", "--out", folder, "--patients", 10, "--seed", seed)
    assert done.status == 0, done.err
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return export(tmp_path_factory.mktemp("export"))


def test_every_report_finds_its_film_and_says_what_the_true_labels_do(first):
    rows = list(source_rows(first / "reports.csv"))
    truth = {row["accession_number"]: row for row in Table(first / "labels.csv")}
    reported = [row for row in rows if row["report"]]
    assert len(reported) == len(truth) and len(rows) == len(truth) + 12
    assert len({row["patient_id"] for row in reported}) == 10
    for row in reported:
        assert row["image"].endswith(f"{row['accession_number']}.dcm") and row["synthetic"] == "1"
        assert row["sex"] and row["age"] and row["date"]
        labels = api.label(row["report"]).labels
        stated = {name for name in FINDINGS if labels.get(name) == "present"}
        assert stated == {name for name in FINDINGS if truth[row["accession_number"]][name] == "1"}


def test_a_seed_gives_the_same_files_and_another_seed_other_patients(first, tmp_path):
    assert contents(export(tmp_path / "again")) == contents(first)
    ours, theirs = (list(source_rows(folder / "reports.csv")) for folder in (first, export(tmp_path / "other", 1)))
    for name in ("patient_id", "accession_number", "study_uid", "instance_uid"):
        assert not {row[name] for row in ours} & {row[name] for row in theirs}


@pytest.mark.parametrize("out", [".", "reports.csv"])
def test_nothing_is_overwritten(tmp_path, out):
    (tmp_path / "reports.csv").write_text("ours")
    done = firstread("phantoms", "--out", tmp_path / out)
    assert done.status == 2 and "Choose another --out" in done.err
    assert list(contents(tmp_path).values()) == [b"ours"]
