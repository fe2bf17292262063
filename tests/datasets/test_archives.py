import gzip
import zipfile

import pytest
from tests.datasets.archive import REPORT, film, pair, save, write_table
from tests.images.files import dicom, dicom_file, picture_file

from firstread.core.errors import FirstreadError
from firstread.core.tables import Table
from firstread.datasets.pairs import read_pairs
from firstread.settings.data import DataSettings


def read(dataset, **settings):
    pairs = read_pairs(str(dataset), DataSettings(**settings))
    return pairs.table.to_pylist(), {row.row: row.reason for row in pairs.left_out}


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


def test_open_i_xml(tmp_path):
    save(tmp_path / "NLMCXR_png/CXR7_IM-1-1001.png", picture_file(film(0)))
    save(
        tmp_path / "ecgen-radiology/7.xml",
        '<eCitation><uId id="CXR7"/><AbstractText Label="COMPARISON"/><AbstractText Label="FINDINGS">A &amp; B.'
        '</AbstractText><parentImage id="CXR7_IM-1-1001"/><parentImage id="CXR7_IM-1-2001"/></eCitation>',
    )
    for dataset in (tmp_path, tmp_path / "ecgen-radiology"):
        rows, left_out = read(dataset)
        assert cells(rows, "patient_id", "report", "view") == [("CXR7", "COMPARISON:\nFINDINGS: A & B.", "unknown")]
        assert left_out == {2: "missing image"}


def test_open_i_as_distributed_gives_the_images_and_reports_of_its_table(public_data):
    rows, _ = read(public_data / "openi/xml")
    table = Table(public_data / "openi/pairs.csv")
    expected = {str(public_data / "openi" / row["image"]): (row["study_id"], row["report"].split()) for row in table}
    assert {row["image"]: (row["study_id"], row["report"].split()) for row in rows} == expected


@pytest.mark.parametrize("reports", ["zip", "", "mimic-cxr-reports"])
def test_mimic(tmp_path, reports):
    study = "files/p10/p10000032/s50414267"
    for name in ("a1", "b2"):
        save(tmp_path / study / f"{name}.jpg", picture_file(film(0), "JPEG"))
    metadata = (
        "dicom_id,subject_id,study_id,ViewPosition,Rows,StudyDate,ViewCodeSequence_CodeMeaning\n"
        "a1,10000032,50414267,PA,3056,21800506,postero-anterior\nb2,10000032,50414267,,3056,21800506,left lateral\n"
    )
    splits = "dicom_id,study_id,subject_id,split\na1,50414267,10000032,validate\nb2,50414267,10000032,validate\n"
    save(tmp_path / "mimic-cxr-2.0.0-metadata.csv.gz", gzip.compress(metadata.encode()))
    save(tmp_path / "mimic-cxr-2.0.0-split.csv.gz", gzip.compress(splits.encode()))
    with pytest.raises(FirstreadError, match=r"Put mimic-cxr-reports\.zip"):
        read(tmp_path)
    if reports == "zip":
        with zipfile.ZipFile(tmp_path / "mimic-cxr-reports.zip", "w") as packed:
            packed.writestr(f"{study}.txt", REPORT)
    else:
        save(tmp_path / reports / f"{study}.txt", REPORT)
    rows, _ = read(tmp_path)
    assert cells(rows, "view", "split", "patient_id", "report") == [
        ("PA", "val", "10000032", REPORT),
        ("lateral", "val", "10000032", REPORT),
    ]


def test_chexpert_plus_finds_its_images_under_another_extension(tmp_path):
    rows = []
    for name, view, projection in (("view1_frontal", "Frontal", "AP"), ("view2_lateral", "Lateral", "")):
        save(tmp_path / f"PNG/valid/patient64541/study1/{name}.png", picture_file(film(0)))
        row = {"path_to_image": f"valid/patient64541/study1/{name}.jpg", "frontal_lateral": view, "ap_pa": projection}
        rows.append(row | {"deid_patient_id": "patient64541", "report": REPORT, "age": "73.0", "split": "valid"})
    write_table(tmp_path / "df_chexpert_plus_240401.csv", rows)
    rows, _ = read(tmp_path)
    study = ("patient64541", "patient64541/study1", "val", "73.0")
    assert cells(rows, "view", "patient_id", "study_id", "split", "age") == [("AP", *study), ("lateral", *study)]


def test_dicom_files_join_their_reports_by_accession_number(tmp_path):
    for name, accession, view in (("a/1", "00123", "PA"), ("a/2", "00123", "LL"), ("b/1.dcm", "777", "")):
        tags = {"AccessionNumber": accession, "PatientID": f"P{accession}", "ViewPosition": view}
        save(tmp_path / "export" / name, dicom_file(dicom(film(0), **tags)))
    save(tmp_path / "export/readme.txt", "Exported on Monday.")
    table = save(tmp_path / "reports.csv", "Accession Number,Report\n00123,Clear.\n555,Effusion.\n")
    rows, left_out = read(table)
    assert cells(rows, "row", "patient_id", "view", "report") == [
        (2, "P00123", "PA", "Clear."),
        (2, "P00123", "lateral", "Clear."),
        (4, "P777", "unknown", ""),
    ]
    assert left_out == {3: "missing image"}
    with pytest.raises(FirstreadError, match="leading zeros"):
        read(save(table, "AccessionNumber,Report\n123,Clear.\n"))


def test_a_folder_of_no_known_layout_says_what_was_sought(tmp_path):
    with pytest.raises(FirstreadError, match=r"holds no pairs\.csv"):
        read(tmp_path)
