"""Our labels under the column names of the NIH ChestX-ray14 and CheXpert label sets."""

from enum import StrEnum

from firstread.core.records import Status
from firstread.lexicon.findings import PATHOLOGY
from firstread.reports.records import STRENGTH, LabelledReport

NO_FINDING = "No Finding"


class Scheme(StrEnum):
    NIH = "nih"
    CHEXPERT = "chexpert"


_TUBES = ("tube_or_line", "endotracheal_tube", "enteric_tube", "chest_tube", "central_venous_catheter", "picc")
# Each column with the findings that count for it, in the order of the set's own files.
COLUMNS: dict[Scheme, dict[str, tuple[str, ...]]] = {
    Scheme.NIH: {
        "Atelectasis": ("atelectasis",),
        "Cardiomegaly": ("cardiomegaly",),
        "Effusion": ("pleural_effusion",),
        "Infiltration": ("infiltrate",),
        "Mass": ("mass",),
        "Nodule": ("nodule",),
        "Pneumonia": ("pneumonia",),
        "Pneumothorax": ("pneumothorax",),
        "Consolidation": ("consolidation",),
        "Edema": ("edema",),
        "Emphysema": ("emphysema",),
        "Fibrosis": ("fibrosis",),
        "Pleural_Thickening": ("pleural_thickening",),
        "Hernia": ("hernia",),
    },
    Scheme.CHEXPERT: {
        "Enlarged Cardiomediastinum": ("mediastinal_widening",),
        "Cardiomegaly": ("cardiomegaly",),
        "Lung Lesion": ("nodule", "mass", "cavity", "malignancy"),
        "Lung Opacity": ("opacity", "airspace_disease", "infiltrate", "interstitial_markings", "scarring"),
        "Edema": ("edema", "vascular_congestion", "heart_failure"),
        "Consolidation": ("consolidation",),
        "Pneumonia": ("pneumonia",),
        "Atelectasis": ("atelectasis",),
        "Pneumothorax": ("pneumothorax",),
        "Pleural Effusion": ("pleural_effusion",),
        "Pleural Other": ("pleural_thickening", "fibrosis"),
        "Fracture": ("fracture",),
        "Support Devices": (*_TUBES, "pacemaker", "circulatory_support", "prosthetic_valve", "stent"),
    },
}
_NIH_FINDINGS = frozenset(name for names in COLUMNS[Scheme.NIH].values() for name in names)


def scheme_labels(report: LabelledReport, scheme: Scheme) -> dict[str, Status]:
    """The report's labels by the scheme's columns. Only a complete report can have No Finding."""
    labels = {}
    for column, names in COLUMNS[scheme].items():
        if statuses := [report.labels[name] for name in names if name in report.labels]:
            labels[column] = max(statuses, key=STRENGTH.__getitem__)
    # To the NIH it means none of their 14. To CheXpert it means no pathology at all, though there may be devices.
    found = [mention for mention in report.findings if mention.status is not Status.ABSENT]
    if scheme is Scheme.NIH:
        abnormal = any(not _NIH_FINDINGS.isdisjoint((mention.finding, *mention.parents)) for mention in found)
    else:
        abnormal = any(mention.type in PATHOLOGY for mention in found)
    if report.complete and not abnormal:
        labels[NO_FINDING] = Status.PRESENT
    return labels
