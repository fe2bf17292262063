import pytest
from tests.datasets.archive import pair, save, write_table

from firstread.core.errors import FirstreadError
from firstread.datasets.reading import read_studies
from firstread.lexicon import Lexicon
from firstread.pipeline.selection import index_row
from firstread.settings.data import DataSettings


def read(dataset, **settings):
    settings = DataSettings(**settings)
    studies = read_studies(dataset, settings, Lexicon.load()).with_splits(settings)
    return [index_row(image) for image in studies.images], {row.row: row.reason for row in studies.left_out}


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_other_headers_folders_and_windows_paths(tmp_path):
    pair(tmp_path / "films", 1)
    table = save(tmp_path / "export.csv", "File;MRN;Text;Site;Width\n.\\images\\1.png;007;Clear.;North;9\n")
    columns = {"image": "File", "patient_id": "MRN", "report": "Text"}
    rows, _ = read(table, columns=columns, images=str(tmp_path / "films"))
    expected = (str(tmp_path / "films/images/1.png"), "007", "Clear.", "North", "9")
    assert cells(rows, "image", "patient_id", "report", "site", "their_width") == [expected]
    with pytest.raises(FirstreadError, match=r"None of the images.*--images"):
        read(table, columns=columns)


def test_without_patient_ids_each_study_must_be_declared_a_patient(tmp_path):
    table = write_table(tmp_path / "t.csv", [pair(tmp_path, n, patient_id="", study_id=f"s{n // 2}") for n in range(8)])
    with pytest.raises(FirstreadError, match="--one-study-per-patient"):
        read(table)
    rows, _ = read(table, one_study_per_patient=True)
    assert len(set(cells(rows, "study_id", "split"))) == 4


def test_na_is_nobodys_id_but_may_be_a_site(tmp_path):
    rows = [pair(tmp_path, seed, site="NA") for seed in range(3)] + [pair(tmp_path, 3, patient_id="NA")]
    rows, left_out = read(write_table(tmp_path / "t.csv", rows))
    assert (cells(rows, "site"), left_out) == ([("NA",)] * 3, {5: "no patient id"})
