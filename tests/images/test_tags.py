import logging
import warnings

import pydicom
import pytest
from tests.images.files import dicom, dicom_file, phantom

from firstread.core.errors import ChildImage, RefusedImage
from firstread.core.records import Identifiers
from firstread.images import load_film
from firstread.images.dicom import read_tags

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydicom")
GREY = phantom(0)


def film_with(**tags):
    return dicom_file(dicom(GREY, **tags))


@pytest.mark.parametrize(
    ("age", "born", "years"),
    [
        ("045Y", "", 45),
        ("62", "", 62),
        ("7", "", 7),
        ("018M", "", 1.5),
        ("002W", "", 0.04),
        ("000D", "", 0),
        ("016Y", "", 16),
        ("412", "", None),
        ("unknown", "", None),
        ("", "20100601", 16),
        ("", "20100602", 15),
        ("", "20260601", 0),
        ("", "20300101", None),
        ("000Y", "19600101", 66),
        ("050Y", "20260101", 50),
    ],
)
def test_a_child_is_refused_unless_children_are_asked_for(age, born, years):
    content = film_with(PatientAge=age, PatientBirthDate=born, StudyDate="20260601")
    assert load_film(content, 64, children=True).age == pytest.approx(years, abs=0.01)
    if years is not None and years < 16:
        with pytest.raises(ChildImage, match="child under 16"):
            load_film(content, 64)
    else:
        load_film(content, 64)


def test_an_anonymisers_dates_make_nobody_a_child():
    assert load_film(film_with(PatientBirthDate="19010101", StudyDate="19010101"), 64).age is None


@pytest.mark.parametrize(("orientation", "mirrored"), [(["L", "F"], False), (["R", "F"], True), ("", False)])
def test_a_mirrored_orientation_is_noted_and_nothing_is_flipped(orientation, mirrored):
    film = load_film(film_with(PatientOrientation=orientation), 64)
    assert film.mirrored == mirrored and (film.pixels == load_film(GREY, 64).pixels).all()


def region(value, scheme, meaning):
    item = pydicom.Dataset()
    item.CodeValue, item.CodingSchemeDesignator, item.CodeMeaning = value, scheme, meaning
    return {"AnatomicRegionSequence": [item]}


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        (region("818981001", "SCT", "Abdomen"), "abdomen"),
        (region("T-D4000", "SRT", "Bauch"), "abdomen"),
        (region("122495006", "SCT", "Brustwirbelsaeule"), "spine"),
        (region("T-11100", "SNM3", ""), "skull"),
        (region("7", "99LOCAL", "Left knee"), "knee"),
        ({"PresentationIntentType": "FOR PROCESSING"}, "FOR PROCESSING"),
        ({"SOPClassUID": pydicom.uid.DigitalXRayImageStorageForProcessing}, "FOR PROCESSING"),
        (region("T-D3000", "SRT", "Brustkorb") | {"PresentationIntentType": "FOR PRESENTATION"}, None),
        (region("416550000", "SCT", "Chest and Abdomen"), None),
        (region("", "", ""), None),
    ],
)
def test_other_regions_and_raw_images_are_refused(tags, cause):
    if cause is None:
        assert load_film(film_with(**tags), 64).width == 256
        return
    with pytest.raises(RefusedImage, match=cause):
        load_film(film_with(**tags), 64)


@pytest.mark.parametrize("undefined_length", [False, True])
@pytest.mark.parametrize("group", [0x0007, 0x0009, 0x0029])
def test_the_tags_after_a_long_header_are_read(tmp_path, group, undefined_length):
    uids = {"StudyInstanceUID": "1.2", "SeriesInstanceUID": "1.3", "SOPInstanceUID": "1.4"}
    dataset = dicom(GREY, AccessionNumber="007", PatientID="P", PatientAge="045Y", PatientSex="F", **uids)
    item = pydicom.Dataset()
    item.EncapsulatedDocument = bytes(600_000)
    dataset.private_block(group, "VENDOR", create=True).add_new(1, "SQ", [item])
    dataset[group, 0x1001].is_undefined_length = undefined_length
    (tmp_path / "film").write_bytes(dicom_file(dataset))
    tags = read_tags(str(tmp_path / "film"))
    assert (tags.patient_id, tags.age, tags.sex) == ("P", 45, "F")
    assert tags.ids == load_film(tmp_path / "film", 64).ids == Identifiers("007", "1.2", "1.3", "1.4")


def test_no_warning_or_log_quotes_a_tag(tmp_path, caplog):
    (tmp_path / "film").write_bytes(film_with(StudyInstanceUID="Zebedee", AccessionNumber="Zebedee" * 5))
    logging.getLogger("pydicom").disabled = False
    caplog.clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert (
            read_tags(str(tmp_path / "film")).study_uid == load_film(tmp_path / "film", 64).ids.study_uid == "Zebedee"
        )
    assert not caught and not caplog.records
