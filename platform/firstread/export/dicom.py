"""A study's result as two DICOM objects that join it: a structured report and a secondary capture."""

import io
import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import highdicom
import numpy as np
from highdicom.coding_schemes import CodingSchemeIdentificationItem
from PIL import Image
from pydicom import Dataset, uid

from firstread import __version__
from firstread.core import storage
from firstread.core.records import Reading
from firstread.export.codes import PRIVATE_SCHEME
from firstread.export.identity import NAMESPACE, patient_and_study, result_key, result_stem, stable_uid
from firstread.export.result_picture import PANEL_SIDE, result_picture
from firstread.export.structured_report import report_content
from firstread.images.loading import picture_of
from firstread.images.tags import OWN_MAKER, RESULT_SERIES, Tags, text
from firstread.inference.films import header_of

REPORT, HEAT_MAPS = "report", "heat_maps"
_FIRST_SERIES_NUMBER = 9000
_REFERENCE = ("StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")
_BLANK = ("PatientID", "PatientBirthDate", "PatientSex", "AccessionNumber", "StudyID", "StudyDate", "StudyTime")

# It logs UIDs.
logging.getLogger("highdicom").setLevel(logging.ERROR)


class DicomResult(NamedTuple):
    kind: str
    instance_uid: str
    content: bytes


def can_join(header: Dataset) -> bool:
    """Whether an image has the UIDs by which a result refers to it and to its study."""
    return all(text(header, keyword) for keyword in _REFERENCE)


def dicom_results(
    study: Reading, headers: Sequence[Dataset], film: Image.Image | None, predecessor: Dataset | None = None
) -> list[DicomResult]:
    """From a study's record with heat maps, its images' headers, the one that the record is of first, and its picture.

    `predecessor` is the header of the study's last report. Each version has series of its own.
    """
    evidence = [_reference(header) for header in headers if can_join(header)]
    details = patient_and_study(headers[0])
    key = stable_uid(result_key(study, details.PatientID), predecessor and str(predecessor.SOPInstanceUID))
    version = int(predecessor.InstanceNumber) + 1 if predecessor else 1
    made = {
        REPORT: _report(study, evidence, key, predecessor, _series(study, REPORT, key, version)),
        HEAT_MAPS: _capture(study, evidence[0], film, version, _series(study, HEAT_MAPS, key, version)),
    }
    return [DicomResult(kind, str(each.SOPInstanceUID), _encoded(each, details)) for kind, each in made.items()]


def _reference(header: Dataset) -> Dataset:
    """highdicom is shown no patient: it stops at a malformed date, and its warnings quote names."""
    image = Dataset()
    for keyword in (*_REFERENCE, *_BLANK):
        setattr(image, keyword, text(header, keyword) if keyword in _REFERENCE else None)
    image.PatientName = "^"
    return image


def _series(study: Reading, kind: str, key: str, version: int) -> dict[str, Any]:
    subject = kind.replace("_", " ") if study.status == "ok" else "study NOT READ"
    return {
        "series_instance_uid": stable_uid(key, kind, "series"),
        "series_number": _FIRST_SERIES_NUMBER + 2 * version - (kind == REPORT),
        "series_description": f"AI {subject}{f' v{version}' if version > 1 else ''} - {RESULT_SERIES}",
        "sop_instance_uid": stable_uid(key, kind),
        "instance_number": version,
        "manufacturer": OWN_MAKER,
        "manufacturer_model_name": OWN_MAKER,
        "software_versions": (__version__, f"model {study.model}"),
        "content_qualification": "RESEARCH",
    }


def _report(
    study: Reading, evidence: list[Dataset], key: str, predecessor: Dataset | None, series: dict[str, Any]
) -> Dataset:
    scheme = CodingSchemeIdentificationItem(PRIVATE_SCHEME, uid=f"2.25.{NAMESPACE.int}", name="firstread terms")
    return highdicom.sr.Comprehensive3DSR(
        evidence,
        report_content(study, evidence[0], key),
        is_complete=True,
        previous_versions=[predecessor] if predecessor else None,
        coding_schemes=[scheme],
        **series,
    )


def _capture(
    study: Reading, source: Dataset, film: Image.Image | None, version: int, series: dict[str, Any]
) -> Dataset:
    capture = highdicom.sc.SCImage(
        np.asarray(result_picture(study, film, replaces=version > 1)),
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("L", "F"),
        study_instance_uid=source.StudyInstanceUID,
        **series,
    )
    # A page of panels has no orientation, and a viewer would print L and R on it. The film may have a name burned in.
    capture.PatientOrientation, capture.ConversionType, capture.BurnedInAnnotation = [], "WSD", "YES"
    if study.status == "ok":
        capture.BodyPartExamined = "CHEST"
    else:
        capture.Laterality = ""
    capture.SourceImageSequence = [Dataset()]
    capture.SourceImageSequence[0].ReferencedSOPClassUID = source.SOPClassUID
    capture.SourceImageSequence[0].ReferencedSOPInstanceUID = source.SOPInstanceUID
    return capture


def _encoded(result: Dataset, details: Dataset) -> bytes:
    result.update(details)
    # Older systems know Latin-1 but not UTF-8.
    texts = (str(element.value) for element in result.iterall() if element.VR in ("PN", "LO", "SH", "UT", "UC"))
    result.SpecificCharacterSet = "ISO_IR 100" if max("".join(texts)) <= "\xff" else "ISO_IR 192"
    result.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    result.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def write_study(study: Reading, paths: list[str], folder: str) -> str | None:
    headers = [header_of(path) for path in paths]
    if not (headers[0] and can_join(headers[0])):
        return "A DICOM result needs a DICOM image with its UIDs, because it is added to that image's study."
    film = picture_of(paths[0], PANEL_SIDE) if study.status == "ok" else None
    for result in dicom_results(study, list(filter(None, headers)), film):
        name = f"{result_stem(Tags.of(headers[0]), paths[0])}.{result.kind}.dcm"
        storage.write_bytes(storage.join(folder, name), result.content)
    return None
