"""What a DICOM file's tags say of its patient and study, and which files they rule out."""

import math
import re
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from firstread.core.errors import RefusedImage
from firstread.core.records import Identifiers
from firstread.images.film import ADULT_AGE, FRONTAL_ONLY, View, check_size

if TYPE_CHECKING:
    from pydicom import Dataset

OWN_MAKER, RESULT_SERIES = "firstread", "unverified, research only"
"""The Manufacturer of firstread's own results, and how their Series Description ends."""
# Secondary captures and scanned films carry the last few; the pixels decide for those.
RADIOGRAPHY = {"CR", "DX", "DR", "RG", "XR", "OT", "SC", ""}
_MODALITIES = {
    "CT": "a CT image",
    "MR": "an MR image",
    "US": "an ultrasound image",
    "MG": "a mammogram",
    "PT": "a PET image",
    "NM": "a nuclear medicine image",
    "XA": "an angiogram",
    "RF": "a fluoroscopy image",
    "XC": "a photograph",
    "SR": "a structured report",
}
_CHEST = re.compile("CHEST|THORAX|TORAX|LUNG")
# Sites spell the chest in many ways and languages, so only a term known to mean something else refuses a film.
_ELSEWHERE = re.compile(
    "ABDOMEN|PELVIS|HIP|SKULL|HEAD|BRAIN|NECK|JAW|SPINE|COCCYX|SHOULDER|CLAVICLE|BREAST|EXTREMITY|LIMB|"
    r"HUMERUS|ELBOW|ARM\b|WRIST|HAND|FINGER|THUMB|FEMUR|THIGH|KNEE|TIBIA|FIBULA|PATELLA|LEG\b|ANKLE|FOOT|TOE\b|"
    r"CALCANEUS|JOINT|SCAPULA|SACRUM|ILIUM|VERTEBRA|CRANIUM|MANDIBLE|MAXILLA|MASTOID|FACIAL|NASAL|ORBIT|SINUS|ZYGOMA|"
    r"\bKUB\b|URINARY|BLADDER|STOMACH|INTESTINE|COLON|TEETH|TOOTH|DENTAL"
)
_RETIRED_REGIONS = {"113345001": "Abdomen", "12921003": "Pelvis"}
"""The standard has replaced these codes, but older machines still write them."""
_DIGITAL_X_RAY_FOR_PROCESSING = "1.2.840.10008.5.1.4.1.1.1.1.1"
_UNITS_IN_A_YEAR = {"Y": 1, "": 1, "M": 12, "W": 365.25 / 7, "D": 365.25}
_OLDEST = 125
_DEVICE = ("Manufacturer", "ManufacturerModelName", "StationName")
_EARLIEST_REAL_STUDY = date(1950, 1, 1)


class Tags(NamedTuple):
    accession_number: str = ""
    patient_id: str = ""
    view: View = View.UNKNOWN
    age: float | None = None
    """In years."""
    sex: str = ""
    date: str = ""
    """Of the study, as YYYYMMDD."""
    study_uid: str = ""
    series_uid: str = ""
    instance_uid: str = ""
    mirrored: bool = False
    device: str = ""
    """The X-ray unit's maker, model and station."""

    @classmethod
    def of(cls, dataset: "Dataset") -> "Tags":
        coded_view = " ".join(term(item, "CodeMeaning") for item in values(dataset, "ViewCodeSequence"))
        sex = term(dataset, "PatientSex")[:1]
        return cls(
            accession_number=text(dataset, "AccessionNumber"),
            patient_id=text(dataset, "PatientID"),
            view=View.parse(term(dataset, "ViewPosition") or coded_view),
            age=_age(dataset),
            sex=sex if sex in ("F", "M", "O") else "",
            date=text(dataset, "StudyDate"),
            study_uid=text(dataset, "StudyInstanceUID"),
            series_uid=text(dataset, "SeriesInstanceUID"),
            instance_uid=text(dataset, "SOPInstanceUID"),
            # Rows run towards the patient's left on a frontal film as it is hung.
            mirrored=term(dataset, "PatientOrientation").startswith("R"),
            device=" ".join(filter(None, (text(dataset, keyword) for keyword in _DEVICE))),
        )

    @property
    def iso_date(self) -> str:
        """Blank for a date that is malformed, or that an anonymiser made up."""
        day = _parse_date(self.date)
        return day.isoformat() if day and day >= _EARLIEST_REAL_STUDY else ""

    @property
    def ids(self) -> Identifiers:
        return Identifiers(self.accession_number, self.study_uid, self.series_uid, self.instance_uid)


def values(dataset: "Dataset", keyword: str) -> list[Any]:
    """A tag's values or items. One that is absent, empty or malformed has none, and spoils no other."""
    try:
        element = dataset[keyword]
        return (
            [] if element.is_empty else list(element.value) if element.VM > 1 or element.VR == "SQ" else [element.value]
        )
    except Exception:
        return []


def text(dataset: "Dataset", keyword: str) -> str:
    return "\\".join(map(str, values(dataset, keyword))).strip(" \0")


def term(dataset: "Dataset", keyword: str) -> str:
    return text(dataset, keyword).upper()


def numbers(dataset: "Dataset", keyword: str) -> list[float]:
    try:
        return list(filter(math.isfinite, map(float, values(dataset, keyword))))
    except (TypeError, ValueError):
        return []


def parse_age(text: str) -> float | None:
    """Years, from an age such as 045Y, 018M or 45. An impossible one is unknown."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([YMWD])[A-Z]*)?", text.strip().upper())
    years = float(found[1]) / _UNITS_IN_A_YEAR[found[2] or ""] if found else None
    return years if years is not None and years <= _OLDEST else None


def is_child(age: str | None) -> bool:
    return (years := parse_age(age or "")) is not None and years < ADULT_AGE


def _age(dataset: "Dataset") -> float | None:
    """The stated age comes first, since anonymisers shift dates. They also write 0 for an age that they remove."""
    stated = parse_age(term(dataset, "PatientAge"))
    if stated:
        return stated
    born = _date(dataset, "PatientBirthDate")
    days = (_date(dataset, f"{event}Date") for event in ("Study", "Acquisition", "Content", "Series"))
    taken = next((day for day in days if day and day >= _EARLIEST_REAL_STUDY), None)
    if not born or not taken or born > taken:
        return stated
    whole_years = taken.year - born.year - ((taken.month, taken.day) < (born.month, born.day))
    years = whole_years or (taken - born).days / _UNITS_IN_A_YEAR["D"]
    return float(years) if years <= _OLDEST else stated


def _date(dataset: "Dataset", keyword: str) -> date | None:
    return _parse_date(term(dataset, keyword))


def _parse_date(text: str) -> date | None:
    try:
        return date.fromisoformat(re.sub(r"\D", "", text)[:8])
    except ValueError:
        return None


def is_own_result(dataset: "Dataset") -> bool:
    return term(dataset, "Manufacturer") == OWN_MAKER.upper() and text(dataset, "SeriesDescription").endswith(
        RESULT_SERIES
    )


def is_image(dataset: "Dataset") -> bool:
    """As against a report, a presentation state or a segmentation. Where the class is unknown, one that has pixels."""
    known = [each.name for each in values(dataset, "SOPClassUID") if getattr(each, "keyword", "")]
    return "Image Storage" in known[0] if known else "Rows" in dataset


def refuse_by_tags(dataset: "Dataset") -> None:
    if is_own_result(dataset):
        raise RefusedImage(f"This is one of firstread's own results; {FRONTAL_ONLY}")
    modality = term(dataset, "Modality")
    if modality not in RADIOGRAPHY:
        raise RefusedImage(f"This is {_MODALITIES.get(modality, 'not a radiograph, by its modality')}; {FRONTAL_ONLY}")
    if elsewhere := _other_body_part(dataset):
        raise RefusedImage(f"This shows another body part ({elsewhere.lower()}), by its tags; {FRONTAL_ONLY}")
    intent = term(dataset, "PresentationIntentType")
    if "PROCESSING" in intent or term(dataset, "SOPClassUID") == _DIGITAL_X_RAY_FOR_PROCESSING:
        raise RefusedImage(
            "This is a detector's raw image (FOR PROCESSING), by its tags. Give the study's FOR PRESENTATION image."
        )
    if "PixelData" not in dataset:
        raise RefusedImage("The DICOM file holds no image: it is truncated, or another kind of object.")
    if any(count > 1 for count in numbers(dataset, "NumberOfFrames")):
        raise RefusedImage(f"The DICOM file holds several frames; {FRONTAL_ONLY}")
    check_size(dataset.Columns, dataset.Rows)


def _other_body_part(dataset: "Dataset") -> str | None:
    """Where any tag names the chest, the pixels decide."""
    names = []
    for name in _body_parts(dataset):
        if _CHEST.search(name):
            return None
        names.append(name)
    found = _ELSEWHERE.search(" ".join(names))
    return found[0] if found else None


def _body_parts(dataset: "Dataset") -> Iterator[str]:
    yield term(dataset, "BodyPartExamined")
    for region in values(dataset, "AnatomicRegionSequence"):
        yield term(region, "CodeMeaning")
        # The meaning may be blank or in another language.
        from pydicom.sr.codedict import Collection
        from pydicom.sr.coding import Code

        code = Code(term(region, "CodeValue"), term(region, "CodingSchemeDesignator").replace("SNM3", "SRT"), "")
        retired = [Code(value, "SCT", meaning) for value, meaning in _RETIRED_REGIONS.items()]
        yield from (
            known.meaning.upper() for known in (*Collection("CID4009").concepts.values(), *retired) if known == code
        )
