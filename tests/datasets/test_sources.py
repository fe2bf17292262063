import json

import pytest
from tests.datasets.archive import film, save
from tests.images.files import dicom, dicom_file

from firstread.core.errors import FirstreadError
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
