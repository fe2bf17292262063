"""Whose study a result belongs to, and the result's own identifiers."""

import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import date

from pydicom import Dataset
from pydicom.valuerep import TM

from firstread.core import storage
from firstread.core.records import Reading
from firstread.images.tags import Tags, text, values
from firstread.inference.overlay import file_stem
from firstread.inference.studies import study_key

NAMESPACE = uuid.UUID("6d0c1a52-7b3e-4f0a-9c55-2f8a41e7b9d3")


def stable_uuid(*parts: object) -> uuid.UUID:
    return uuid.uuid5(NAMESPACE, repr(parts))


def stable_uid(*parts: object) -> str:
    return f"2.25.{stable_uuid(*parts).int}"


def result_key(study: Reading, patient_id: str) -> str:
    """The same study, read alike, gets the same identifiers: a PACS then holds its result once, however often sent."""
    images = sorted(image.ids.instance_uid if image.ids else image.image for image in study.images or ())
    calls = {name: score.call for name, score in (study.findings or {}).items()}
    study_uid = study.ids.study_uid if study.ids else ""
    return storage.fingerprint(patient_id, study_uid, images, study.model, study.status, study.report, calls)


def _date(value: str) -> str:
    digits = re.sub(r"\D", "", value)
    return digits if re.fullmatch(r"[12]\d{7}", digits) and date.fromisoformat(digits) else ""


def _time(value: str) -> str:
    return str(TM(value.replace(":", "")) or "")


def _matching(pattern: str) -> Callable[[str], str]:
    return lambda value: value if re.fullmatch(pattern, value) else ""


# A PACS files a result by these, so they are copied as they are, even where they break the standard's rules.
_AS_GIVEN = ("PatientName", "PatientID", "AccessionNumber", "StudyInstanceUID", "StudyID", "ReferringPhysicianName")
_MENDED: dict[str, Callable[[str], str]] = {
    "PatientBirthDate": _date,
    "PatientSex": _matching("[FMO]"),
    "StudyDate": _date,
    "StudyTime": _time,
}
_IF_SOUND = {
    "IssuerOfPatientID": _matching(r"[^\\]{1,64}"),
    "StudyDescription": _matching(r"[^\\]{1,64}"),
    "PatientAge": _matching(r"\d{3}[DWMY]"),
}


def patient_and_study(header: Dataset) -> Dataset:
    """An image's patient and study, for a result to carry. A malformed date, time, sex or age is mended or left out."""
    details = Dataset()
    for keyword in _AS_GIVEN:
        setattr(details, keyword, text(header, keyword))
    for keyword, mend in _MENDED.items():
        setattr(details, keyword, "")
        with suppress(ValueError):
            setattr(details, keyword, mend(text(header, keyword)))
    for keyword, check in _IF_SOUND.items():
        if value := check(text(header, keyword)):
            setattr(details, keyword, value)
    # Two hospitals of one archive may use the same accession numbers.
    for issuer in values(header, "IssuerOfAccessionNumberSequence")[:1]:
        known = ("LocalNamespaceEntityID", "UniversalEntityID", "UniversalEntityIDType")
        details.IssuerOfAccessionNumberSequence = [Dataset()]
        details.IssuerOfAccessionNumberSequence[0].update(
            {key: text(issuer, key) for key in known if text(issuer, key)}
        )
    return details


def result_stem(tags: Tags, path: str) -> str:
    """The same for a study whatever its files are called, so that a second call replaces the first one's results."""
    if not (key := study_key(tags)):
        return file_stem(path)
    return f"{re.sub(r'[^0-9A-Za-z.]', '_', key[0])[:64].lstrip('.')}-{storage.fingerprint(key)[:8]}"
