"""A study's result as a FHIR bundle: a preliminary DiagnosticReport and its Observations. It is valid in R4B and R5."""

import base64
from datetime import UTC, datetime
from typing import Any

from pydicom.sr.coding import Code

from firstread import __version__
from firstread.core import storage
from firstread.core.records import Call, FindingScore, Reading
from firstread.export.codes import (
    ABNORMAL,
    CALLS,
    PRIVATE_SCHEME,
    PROCEDURE,
    URGENCY,
    finding_code,
    named_code,
    private_code,
    score_code,
)
from firstread.export.identity import NAMESPACE, result_key, result_stem, stable_uuid
from firstread.export.remarks import assessed, cautions, remarks
from firstread.images.tags import OWN_MAKER, Tags
from firstread.inference.films import tags_of

Resource = dict[str, Any]
_SYSTEMS = {
    "SCT": "http://snomed.info/sct",
    "DCM": "http://dicom.nema.org/resources/ontology/DCM",
    "LN": "http://loinc.org",
    PRIVATE_SCHEME: NAMESPACE.urn,
}
_IDENTIFIER_TYPES = "http://terminology.hl7.org/CodeSystem/v2-0203"
_SERVICES = "http://terminology.hl7.org/CodeSystem/v2-0074"
_PEAK = private_code("peak_x", "Column of the heat map's peak"), private_code("peak_y", "Row of the heat map's peak")


def fhir_bundle(study: Reading, tags: Tags) -> Resource:
    """The patient, the order and the study are named by their identifiers, for the receiver to look up."""
    key, about = result_key(study, tags.patient_id), _about(tags)
    suggested = {each.finding for each in study.suggestions or ()}
    values = {name: _finding(name, score, name in suggested) for name, score in assessed(study).items()}
    for code, probability in ((ABNORMAL, study.abnormal), (URGENCY, study.urgency)):
        if probability is not None:
            values[code.meaning] = _measured(code, probability)
    source: Resource = {"device": {"display": _maker(study)}}
    if tags.study_uid:
        source["derivedFrom"] = [
            _by_identifier("ImagingStudy", system="urn:dicom:uid", value=f"urn:oid:{tags.study_uid}")
        ]
    observations = [_resource("Observation", about | source | value, key, name) for name, value in values.items()]
    report = _resource("DiagnosticReport", about | _report(study, observations), key)
    entries = [{"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource} for resource in (report, *observations)]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def _maker(study: Reading) -> str:
    return f"{OWN_MAKER} {__version__}, model {study.model}"


def _resource(kind: str, fields: Resource, *key: str) -> Resource:
    return {"resourceType": kind, "id": str(stable_uuid(kind, *key)), "status": "preliminary"} | fields


def _concept(*meanings: Code) -> Resource:
    codings = [{"system": _SYSTEMS[c.scheme_designator], "code": c.value, "display": c.meaning} for c in meanings]
    return {"coding": codings, "text": meanings[0].meaning}


def _by_identifier(kind: str, **identifier: Any) -> Resource:
    return {"type": kind, "identifier": identifier}


def _about(tags: Tags) -> Resource:
    about: Resource = {}
    if tags.patient_id:
        about["subject"] = _by_identifier("Patient", value=tags.patient_id)
    if tags.accession_number:
        accession = {"coding": [{"system": _IDENTIFIER_TYPES, "code": "ACSN"}]}
        about["basedOn"] = [_by_identifier("ServiceRequest", type=accession, value=tags.accession_number)]
    if tags.iso_date:
        about["effectiveDateTime"] = tags.iso_date
    return about


def _measured(code: Code, value: float) -> Resource:
    return {"code": _concept(code), "valueQuantity": {"value": value}}


def _finding(name: str, score: FindingScore, suggested: bool) -> Resource:
    standard, named = finding_code(name), named_code(name)
    located = zip(_PEAK, score.peak, strict=True) if suggested or score.call is Call.PRESENT else ()
    return {
        "code": _concept(named) if standard == named else _concept(standard, named),
        "valueCodeableConcept": _concept(CALLS[score.call]),
        "component": [
            _measured(score_code(score), score.probability),
            *({"code": _concept(code), "valueInteger": pixels} for code, pixels in located),
        ],
    }


def _report(study: Reading, observations: list[Resource]) -> Resource:
    notice, *others = cautions(study)
    # The conclusion may be all that a system shows.
    conclusion = [notice.text, *filter(None, [study.report]), *(f"{each.title}: {each.text}" for each in others)]
    whole = "\n\n".join(f"{each.title}:\n{each.text}" for each in remarks(study))
    report = {
        "category": [{"coding": [{"system": _SERVICES, "code": "RAD"}]}],
        "code": _concept(PROCEDURE) | {"text": "Chest radiograph, read by AI"},
        "issued": datetime.now(UTC).isoformat(timespec="seconds"),
        "performer": [{"display": _maker(study)}],
        "conclusion": "\n\n".join(conclusion),
        "presentedForm": [
            {"contentType": "text/plain; charset=utf-8", "data": base64.b64encode(whole.encode()).decode()}
        ],
    }
    results = [{"reference": f"urn:uuid:{each['id']}"} for each in observations]
    return report | ({"result": results} if results else {})


def write_study(study: Reading, paths: list[str], folder: str) -> None:
    tags = tags_of(paths[0])
    storage.write_json(storage.join(folder, f"{result_stem(tags, paths[0])}.fhir.json"), fhir_bundle(study, tags))
