"""A study's reading as the content of a DICOM structured report: TID 1500, as IHE's AI Results profile uses it."""

import numpy as np
from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from firstread import __version__
from firstread.core.records import Call, FindingScore, Reading
from firstread.export.codes import ABNORMAL, CALLS, PROCEDURE, URGENCY, finding_code, private_code, score_code
from firstread.export.identity import stable_uid
from firstread.export.remarks import assessed, remarks
from firstread.images.tags import OWN_MAKER, is_image

_CONTAINS = sr.RelationshipTypeValues.CONTAINS
_EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")


def report_content(study: Reading, film: Dataset, key: str) -> Dataset:
    """`film` is the image that the study's record is of, and `key` makes the tracking UIDs."""
    suggested = {each.finding for each in study.suggestions or ()}
    groups = [
        _finding_group(name, score, film if score.call is Call.PRESENT or name in suggested else None, key)
        for name, score in assessed(study).items()
    ]
    groups.insert(0, _study_group(study, film, key))
    [root] = sr.MeasurementReport(_observer(study), PROCEDURE, groups)
    # Named once above the groups, the algorithm holds for them all.
    measurements = root.ContentSequence[-1]
    algorithm = sr.AlgorithmIdentification(OWN_MAKER, study.model or "", [f"{OWN_MAKER} {__version__}"])
    measurements.ContentSequence = sr.ContentSequence([*algorithm, *measurements.ContentSequence])
    root.ContentSequence.append(_in_words(study))
    # Viewers would run the items of a continuous container together, as one sentence.
    for container in (root, measurements, root.ContentSequence[-1], *(group[0] for group in groups)):
        container.ContinuityOfContent = "SEPARATE"
    return root


def _observer(study: Reading) -> sr.ObservationContext:
    device = sr.DeviceObserverIdentifyingAttributes(
        stable_uid("device", study.model), OWN_MAKER, OWN_MAKER, model_name=study.model
    )
    return sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DCM.Device, device))


def _measurement(name: Code, value: float) -> sr.Measurement:
    return sr.Measurement(name, float(value), codes.UCUM.NoUnits)


def _study_group(study: Reading, film: Dataset, key: str) -> sr.MeasurementsAndQualitativeEvaluations:
    outcome = codes.DCM.Succeeded if study.status == "ok" else codes.DCM.NotAttempted
    overall = ((ABNORMAL, study.abnormal), (URGENCY, study.urgency))
    return sr.MeasurementsAndQualitativeEvaluations(
        sr.TrackingIdentifier(stable_uid(key, "study"), "whole study"),
        measurements=[_measurement(name, value) for name, value in overall if value is not None],
        qualitative_evaluations=[sr.QualitativeEvaluation(codes.DCM.SummaryOfDetections, outcome)],
        source_images=[sr.SourceImageForMeasurementGroup(film.SOPClassUID, film.SOPInstanceUID)]
        if is_image(film)
        else None,
    )


def _finding_group(
    name: str, score: FindingScore, shown_on: Dataset | None, key: str
) -> sr.MeasurementsAndQualitativeEvaluations | sr.PlanarROIMeasurementsAndQualitativeEvaluations:
    """Viewers may show a group's Finding and its point without its call, so an absent finding has neither."""
    tracking = sr.TrackingIdentifier(stable_uid(key, "finding", name), name)
    measurements = [_measurement(score_code(score), score.probability)]
    evaluations = [sr.QualitativeEvaluation(finding_code(name), CALLS[score.call])]
    if shown_on is None:
        return sr.MeasurementsAndQualitativeEvaluations(
            tracking, measurements=measurements, qualitative_evaluations=evaluations
        )
    image = sr.SourceImageForRegion(shown_on.SOPClassUID, shown_on.SOPInstanceUID)
    return sr.PlanarROIMeasurementsAndQualitativeEvaluations(
        tracking,
        # DICOM counts from a pixel's corner.
        referenced_region=sr.ImageRegion(sr.GraphicTypeValues.POINT, np.array([score.peak]) + 0.5, image),
        finding_type=finding_code(name) if score.call is Call.PRESENT else None,
        measurements=measurements,
        qualitative_evaluations=evaluations,
        geometric_purpose=codes.DCM.Center,
    )


def _in_words(study: Reading) -> sr.ContainerContentItem:
    container = sr.ContainerContentItem(_EVALUATIONS, relationship_type=_CONTAINS)
    container.ContentSequence = sr.ContentSequence(
        [
            sr.TextContentItem(private_code(code, title), "\r\n".join(text.expandtabs().splitlines()), _CONTAINS)
            for code, title, text in remarks(study)
        ]
    )
    return container
