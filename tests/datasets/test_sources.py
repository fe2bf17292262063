import gzip
import json
import zipfile

import pytest
from tests.datasets.archive import REPORT, film, save, write_table
from tests.images.files import dicom, dicom_file

from firstread.core.errors import FirstreadError
from firstread.core.tables import Table
from firstread.datasets.sources import columns_in, source_rows


def read(location, *names, **options):
    return [tuple(row.cells.get(name) for name in names) for row in source_rows(location, **options)]


def test_details_are_found_under_their_dicom_names(tmp_path):
    table = save(tmp_path / "t.csv", "image,PatientAge,Gender,Study Date,SOPInstanceUID\na.png,045Y,F,20240201,1.2\n")
    expected = ("045Y", "F", "20240201", "1.2", "045Y", None)
    assert read(table, "age", "sex", "date", "instance_uid", "patientage", "report") == [expected]


def test_a_table_with_only_a_header_is_refused(tmp_path):
    with pytest.raises(FirstreadError, match="has no rows"):
        read(save(tmp_path / "t.csv", "image,report\n"))


def test_sections_are_found_in_a_table_of_images(tmp_path):
    table = save(tmp_path / "t.csv", "image,Findings,Impression\na.png,Clear.,Normal.\n")
    assert read(table, "report") == [("FINDINGS: Clear.\n\nIMPRESSION: Normal.",)]


def test_a_mapping_applies_to_the_tables_that_have_its_headers(tmp_path):
    save(tmp_path / "pairs.csv", "Title\nFile,Body,Opinion\na.png,a,b\n")
    fitting = {"image": "file", "report": "Body + Opinion"}
    assert columns_in(tmp_path, fitting | {"patient_id": "MRN"}) == fitting
    assert columns_in(tmp_path, {"report": "Body + Opinoin"}) == {}


def test_dicom_files_join_labels_by_accession_number(tmp_path):
    for name, accession, view in (("1", "A1", "PA"), ("2", "A1", "LL"), ("3", "A2", "PA")):
        tags = {"AccessionNumber": accession, "PatientID": "P1", "ViewPosition": view, "PatientSex": "F"}
        save(tmp_path / "export" / name, dicom_file(dicom(film(0), **tags)))
    table = save(tmp_path / "labels.csv", "Accession,Mass\nA1,1\n")
    assert read(table, "view", "study_id", "accession_number", "patient_id", "sex", "mass", "report") == [
        (view, "A1", "A1", "P1", "F", "1", None) for view in ("PA", "lateral")
    ]


@pytest.mark.parametrize(
    "archive",
    [
        {"pairs.csv": "study_id,patient_id,image,report\nCXR7,CXR7,images/a.png,Clear.\n"},
        {"xml/7.xml": '<eCitation><uId id="CXR7"/><parentImage id="a"/></eCitation>'},
    ],
)
def test_labels_of_studies_take_their_images_from_the_archive_beside_them(tmp_path, archive):
    for name, content in (archive | {"images/a.png": ""}).items():
        save(tmp_path / name, content)
    table = save(tmp_path / "labels.csv", "study_id,Mass\nCXR7,1\nCXR8,0\n")
    expected = [(str(tmp_path / "images/a.png"), "CXR7", "1", None), ("", None, "0", None)]
    assert read(table, "image", "patient_id", "mass", "report") == expected


def test_mimic_labels_need_no_reports(tmp_path):
    table = save(
        tmp_path / "mimic-cxr-2.0.0-chexpert.csv", "subject_id,study_id,Edema,Fracture,No Finding\n10,5,-1.0,,\n"
    )
    with pytest.raises(FirstreadError, match=r"metadata\.csv\.gz beside it"):
        read(table)
    save(
        tmp_path / "mimic-cxr-2.0.0-metadata.csv",
        "dicom_id,subject_id,study_id,ViewPosition,StudyDate\na,10,5,AP,21800506\n",
    )
    expected = (str(tmp_path / "files/p10/p10/s5/a.jpg"), "10", "AP", "21800506", "-1.0", "0")
    assert read(table, "image", "patient_id", "view", "date", "edema", "fracture") == [expected]


def test_r2gen_annotations_of_iu_x_ray_and_of_mimic(tmp_path):
    save(tmp_path / "images/a/0.png", "")
    iu = {"id": "CXR7_IM-1", "report": "Clear.", "image_path": ["a/0.png", "a/1.png"]}
    mimic = {"id": "f0", "study_id": 5, "subject_id": 10, "report": "Mass.", "image_path": ["b.jpg"], "split": "test"}
    save(tmp_path / "annotation.json", json.dumps({"train": [iu], "val": [], "test": [mimic]}))
    assert read(tmp_path, "image", "patient_id", "study_id", "split", "report") == [
        (str(tmp_path / "images/a/0.png"), "CXR7", "CXR7_IM-1", "train", "Clear."),
        (str(tmp_path / "images/a/1.png"), "CXR7", "CXR7_IM-1", "train", "Clear."),
        (str(tmp_path / "images/b.jpg"), "10", "5", "test", "Mass."),
    ]
    with pytest.raises(FirstreadError, match="--column image=image_path"):
        read(save(tmp_path / "t.csv", "id,image_path,report\n1,a.png,Clear.\n"))


def test_open_i_xml(tmp_path):
    image = save(tmp_path / "NLMCXR_png/CXR7_IM-1-1001.png", "")
    save(
        tmp_path / "ecgen-radiology/7.xml",
        '<eCitation><uId id="CXR7"/><AbstractText Label="COMPARISON"/><AbstractText Label="FINDINGS">A &amp; B.'
        '</AbstractText><parentImage id="CXR7_IM-1-1001"/><parentImage id="CXR7_IM-1-2001"/></eCitation>',
    )
    for dataset in (tmp_path, tmp_path / "ecgen-radiology"):
        assert read(dataset, "image", "patient_id", "report")[0] == (
            str(image),
            "CXR7",
            "COMPARISON:\nFINDINGS: A & B.",
        )
        assert [row.number for row in source_rows(dataset)] == [1, 2]


def test_open_i_as_distributed_gives_the_images_and_reports_of_its_table(public_data):
    table = Table(public_data / "openi/pairs.csv")
    expected = {str(public_data / "openi" / row["image"]): (row["study_id"], row["report"].split()) for row in table}
    found = {row["image"]: (row["study_id"], row["report"].split()) for row in source_rows(public_data / "openi/xml")}
    assert found.items() >= expected.items()


@pytest.mark.parametrize("reports", ["zip", "", "mimic-cxr-reports"])
def test_mimic(tmp_path, reports):
    study = "files/p10/p10000032/s50414267"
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
    assert read(tmp_path, "image", "view", "split", "patient_id", "report") == [
        (str(tmp_path / study / "a1.jpg"), "PA", "validate", "10000032", REPORT),
        (str(tmp_path / study / "b2.jpg"), "left lateral", "validate", "10000032", REPORT),
    ]


def test_chexpert_plus_finds_its_images_under_another_extension(tmp_path):
    rows, expected = [], []
    for name, view, projection in (("view1_frontal", "Frontal", "AP"), ("view2_lateral", "Lateral", "")):
        image = save(tmp_path / f"PNG/valid/patient64541/study1/{name}.png", "")
        row = {"path_to_image": f"valid/patient64541/study1/{name}.jpg", "frontal_lateral": view, "ap_pa": projection}
        rows.append(
            row | {"deid_patient_id": "patient64541", "report": REPORT, "section_findings": "A.", "age": "73.0"}
        )
        expected.append((str(image), projection or view, "patient64541", "patient64541/study1", REPORT, "73.0"))
    write_table(tmp_path / "df_chexpert_plus_240401.csv", rows)
    assert read(tmp_path, "image", "view", "patient_id", "study_id", "report", "age") == expected


def test_dicom_files_join_their_reports_by_accession_number(tmp_path):
    for name, accession, view in (("a/1", "00123", "PA"), ("a/2", "00123", "LL"), ("b/1.dcm", "777", "")):
        tags = {"AccessionNumber": accession, "PatientID": f"P{accession}", "ViewPosition": view}
        save(tmp_path / "export" / name, dicom_file(dicom(film(0), **tags)))
    save(tmp_path / "export/readme.txt", "Exported on Monday.")
    table = save(tmp_path / "reports.csv", "Accession Number,Report\n00123,Clear.\n555,Effusion.\n")
    assert [(row.number, row["patient_id"], row["view"], row["report"]) for row in source_rows(tmp_path)] == [
        (2, "P00123", "PA", "Clear."),
        (2, "P00123", "lateral", "Clear."),
        (3, "", "", "Effusion."),
        (4, "P777", "", ""),
    ]
    with pytest.raises(FirstreadError, match="leading zeros"):
        read(save(table, "AccessionNumber,Report\n123,Clear.\n"))


def test_a_folder_of_no_known_layout_says_what_was_sought(tmp_path):
    with pytest.raises(FirstreadError, match=r"holds no pairs\.csv"):
        read(tmp_path)
