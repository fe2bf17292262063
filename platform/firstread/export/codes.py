"""The codes that results use. Standard ones come from pydicom's tables, and the rest are of a private scheme."""

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from firstread.core.records import Call, FindingScore

PRIVATE_SCHEME = "99FIRSTREAD"
_LONGEST_MEANING = 64

# Only where the concept means what the lexicon's finding means: SNOMED's Aspiration is a procedure, for one.
_FINDINGS: dict[str, Code] = {
    "opacity": codes.DCM.Opacity,
    "infiltrate": codes.DCM.Infiltrate,
    "edema": codes.SCT.PulmonaryEdema,
    "nodule": codes.SCT.Nodule,
    "mass": codes.SCT.Mass,
    "fibrosis": codes.SCT.Fibrosis,
    "pleural_effusion": codes.SCT.PleuralEffusion,
    "pneumothorax": codes.SCT.Pneumothorax,
    "cardiomegaly": codes.SCT.Cardiomegaly,
    "pericardial_effusion": codes.SCT.PericardialEffusion,
    "pneumomediastinum": codes.SCT.Pneumomediastinum,
    "lymphadenopathy": codes.SCT.Lymphadenopathy,
    "heart_failure": codes.SCT.HeartFailure,
    "pulmonary_hypertension": codes.SCT.PulmonaryHypertension,
    "endotracheal_tube": codes.SCT.EndotrachealTube,
    "chest_tube": codes.DCM.ChestTube,
    "central_venous_catheter": codes.SCT.CentralVenousCatheter,
    "pulmonary_artery_catheter": codes.SCT.PulmonaryArteryCatheter,
    "pacemaker": codes.SCT.CardiacPacemaker,
    "prosthetic_valve": codes.SCT.HeartValveProsthesis,
    "stent": codes.SCT.Stent,
    "foreign_body": codes.SCT.ForeignBody,
}
CALLS: dict[Call, Code] = {
    Call.PRESENT: codes.cid240.Present,
    Call.ABSENT: codes.cid240.Absent,
    Call.INDETERMINATE: codes.cid240.Undetermined,
}
PROCEDURE: Code = codes.cid100.XRUnspecifiedBodyRegion


def private_code(value: str, meaning: str) -> Code:
    return Code(value, PRIVATE_SCHEME, meaning[:_LONGEST_MEANING])


def named_code(finding: str) -> Code:
    """A finding by its name in the model's lexicon."""
    return private_code(finding, finding.replace("_", " ").capitalize())


def finding_code(finding: str) -> Code:
    return _FINDINGS.get(finding) or named_code(finding)


def score_code(score: FindingScore) -> Code:
    """A score that only ranks must not pass for a probability."""
    return codes.DCM.Probability if score.calibrated else private_code("score", "Uncalibrated score")


ABNORMAL = private_code("abnormal", "Probability of any finding")
URGENCY = private_code("urgency", "Probability of any critical finding that was assessed")
