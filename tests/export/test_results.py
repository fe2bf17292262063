import io
import json

import pydicom
import pytest
from fhir.resources import bundle as r5
from fhir.resources.R4B import bundle as r4b
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image
from tests.export.results import assert_conforms, findings_in, findings_of, texts_in
from tests.studies import BORN, NAME, PATIENT, film, lateral, reading_of, study_uid

from firstread.core.records import Call, Suggestion
from firstread.export.dicom import dicom_results
from firstread.export.fhir import fhir_bundle
from firstread.export.identity import patient_and_study
from firstread.images.tags import Tags, is_own_result
from firstread.inference.studies import study_reading

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydicom")


def busy_reading(image):
    """A study with every kind of call and remark."""
    reading = reading_of(image, 0.4, pleural_effusion=0.9, malpositioned_endotracheal_tube=0.7, nodule=0.3, hernia=0.2)
    reading.findings["nodule"].call, reading.findings["hernia"].call = Call.INDETERMINATE, Call.NOT_ASSESSED
    reading.findings["nodule"].calibrated = False
    reading.suggestions = [Suggestion("nodule", 0.3, "There is a nodule.")]
    reading.report, reading.warnings, reading.not_assessed = (
        "FINDINGS:\tA.\nIMPRESSION: B.",
        ["Cut off."],
        ["pneumonia"],
    )
    return study_reading([reading])


def made(study, image, predecessor=None):
    picture = Image.fromarray(image.pixel_array) if study.status == "ok" else None
    return [pydicom.dcmread(io.BytesIO(each.content)) for each in dicom_results(study, [image], picture, predecessor)]


def test_a_report_and_a_picture_join_the_study_and_say_what_the_record_says():
    image = film(1)
    study = busy_reading(image)
    report, picture = made(study, image)
    for result in (report, picture):
        assert (result.PatientName, result.PatientID, result.PatientBirthDate) == (NAME, PATIENT, BORN)
        assert (result.StudyInstanceUID, result.AccessionNumber) == (study_uid(1), "ACC00001")
        assert is_own_result(result) and result.ContentQualification == "RESEARCH"
    assert len({each.SeriesInstanceUID for each in (image, report, picture)}) == 3
    assert (report.VerificationFlag, report.PreliminaryFlag) == ("UNVERIFIED", "PRELIMINARY")
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    assert findings_in(report) == findings_of(json.loads(study.to_json()))
    assert dict(texts_in(report)) == {
        "notice": "Unverified AI result, for research use only. Not for diagnosis.",
        "warning": "Cut off.",
        "not_assessed": "pneumonia",
        "draft": "FINDINGS:       A.\r\nIMPRESSION: B.",
        "suggestion": "There is a nodule.",
        "others_skipped": "hernia",
    }
    named = [item for item in report.iterall() if item.keyword == "CodeMeaning"]
    assert [item.value for item in named].count("Finding") == 2, "only those called present"
    assert picture.pixel_array.shape[1:] == (1280, 3)


def test_a_study_that_was_not_read_gets_results_that_say_so():
    image = lateral(1)
    report, picture = made(study_reading([reading_of(image)]), image)
    assert findings_in(report) == {} and "has no frontal film" in dict(texts_in(report))["not_read"]
    assert "NOT READ" in report.SeriesDescription and "NOT READ" in picture.SeriesDescription


def test_a_result_keeps_its_uids_until_it_changes_and_then_names_its_predecessor():
    image = film(1)
    study = busy_reading(image)
    first, again = made(study, image)[0], made(study, image)[0]
    assert first.SOPInstanceUID == again.SOPInstanceUID != made(replace(study, model="m2"), image)[0].SOPInstanceUID
    second = made(study, image, first)[0]
    [earlier] = second.PredecessorDocumentsSequence[0].ReferencedSeriesSequence[0].ReferencedSOPSequence
    assert earlier.ReferencedSOPInstanceUID == first.SOPInstanceUID != second.SOPInstanceUID


@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"ViewPosition": "LL"},
        {"SpecificCharacterSet": "ISO_IR 192", "PatientName": "Yamada^Tarou=山田^太郎"},
        {
            "PatientAge": "51",
            "StudyDate": "2024.05.06",
            "StudyTime": "07:08",
            "PatientBirthDate": "0",
            "PatientSex": "U",
        },
    ],
)
def test_other_toolkits_find_no_error_in_a_result(tags, tmp_path):
    image = film(1, **tags)
    study = study_reading([reading_of(image)]) if "ViewPosition" in tags else busy_reading(image)
    for result in made(study, image, made(study, image)[0]):
        assert result.PatientName == image.PatientName
        result.save_as(tmp_path / "result")
        assert_conforms(tmp_path / "result")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("0123456789.:-\\ AYMF", max_size=12))
def test_whatever_a_tag_holds_a_result_carries_a_valid_value_or_none(value):
    header = pydicom.Dataset()
    keywords = ("PatientBirthDate", "PatientSex", "PatientAge", "StudyDate", "StudyTime")
    header.update(dict.fromkeys(keywords, value))
    for element in patient_and_study(header):
        if element.keyword in keywords:
            pydicom.valuerep.validate_value(element.VR, element.value, pydicom.config.RAISE)


@pytest.mark.parametrize("version", [r4b, r5])
def test_a_fhir_bundle_is_a_preliminary_report_with_an_observation_for_each_call(version):
    image = film(1)
    bundle = fhir_bundle(busy_reading(image), Tags.of(image))
    report, *observations = (entry.resource for entry in version.Bundle.model_validate(bundle).entry)
    assert {each.status for each in (report, *observations)} == {"preliminary"}
    assert [each.reference for each in report.result] == [entry["fullUrl"] for entry in bundle["entry"][1:]]
    assert (report.subject.identifier.value, report.basedOn[0].identifier.value) == (PATIENT, "ACC00001")
    *findings, urgency = observations
    assert [(each.code.coding[-1].code, each.valueCodeableConcept.text) for each in findings] == [
        ("pleural_effusion", "Present"),
        ("malpositioned_endotracheal_tube", "Present"),
        ("nodule", "Undetermined"),
        ("pneumothorax", "Absent"),
    ]
    assert findings[0].code.coding[0].code == "60046008" and float(urgency.valueQuantity.value) == 0.4
    assert all(said in report.conclusion for said in ("research use", "IMPRESSION: B.", "Cut off.", "pneumonia"))
    assert "Zebedee" not in json.dumps(bundle) and BORN not in json.dumps(bundle)

    [unread] = version.Bundle.model_validate(fhir_bundle(study_reading([reading_of(lateral(1))]), Tags())).entry
    assert "was not read" in unread.resource.conclusion
