"""MAVL's (entity, position, existence) triplets, as a projection of the fine finding labels."""

from typing import NamedTuple

from firstread.core.records import Status
from firstread.reports.records import STRENGTH, LabelledReport, Mention

_SIDES = ("left", "right")
# Sites that have sides: the name of their position on one side, and with no side.
_PAIRED = {
    "hilum": ("hilum", "hilum"),
    "pleura": ("pleura", "pleura"),
    "fissure": ("pleura", "pleura"),
    "diaphragm": ("diaphragm", "diaphragm"),
    "costophrenic_angle": ("costophrenic_angle", "costophrenic_angle"),
    "apex": ("apical_lung", "lung_apices"),
    "upper_lobe": ("upper_lobe", "lung_apices"),
    "upper_zone": ("upper_lung", "lung_apices"),
    "middle_lobe": ("mid_lung", "lungs"),
    "lingula": ("mid_lung", "lungs"),
    "mid_zone": ("mid_lung", "lungs"),
    "lower_lobe": ("lower_lobe", "lung_bases"),
    "lower_zone": ("lower_lung", "lung_bases"),
    "base": ("lower_lung", "lung_bases"),
    "lung": ("lung", "lungs"),
}
_SINGLE = {
    "heart": "heart_size",
    "cardiophrenic_angle": "cardiophrenic_sulcus",
    "atrium": "right_atrium",
    "ventricle": "right_ventricle",
    "svc": "superior_vena_cava",
    "main_bronchus": "trachea",
    "esophagus": "mediastinum",
    "sternum": "mediastinum",
    "pulmonary_artery": "hilum",
    "bone": "unspecified",
    "chest_wall": "unspecified",
} | {
    site: site
    for site in (
        "retrocardiac",
        "aorta",
        "cavoatrial_junction",
        "trachea",
        "mediastinum",
        "spine",
        "clavicle",
        "rib",
        "stomach",
    )
}
# Findings whose position says more than their default site does.
_BY_FINDING = {
    "low_lung_volumes": "lung_volumes",
    "hyperinflation": "lung_volumes",
    "interstitial_markings": "interstitium",
    "interstitial_lung_disease": "interstitium",
    "airspace_disease": "parenchyma",
    "pericardial_effusion": "heart_border",
    "heart_failure": "cardiopulmonary",
}

POSITIONS: tuple[str, ...] = tuple(
    dict.fromkeys(
        [
            *(f"{side}_{sided}" for sided, _ in _PAIRED.values() for side in _SIDES),
            "right_middle_lobe",
            *(unsided for _, unsided in _PAIRED.values()),
            *_BY_FINDING.values(),
            *_SINGLE.values(),
            "other",
        ]
    )
)


class Triplet(NamedTuple):
    finding: str
    position: str
    status: Status


def position_text(position: str) -> str:
    """The sentence that the text encoder reads for a position."""
    if position in ("unspecified", "other"):
        return f"The location is {position}."
    return f"It is located at the {position.replace('_', ' ')}."


def mirror(position: str) -> str:
    """The position that a film flipped left to right would show it at."""
    if position == "right_middle_lobe":
        return "left_mid_lung"
    side, _, rest = position.partition("_")
    other = f"{'right' if side == 'left' else 'left'}_{rest}"
    return other if side in _SIDES and other in POSITIONS else position


def triplets(report: LabelledReport) -> list[Triplet]:
    """One triplet for each finding and position, after roll-up. A bilateral finding has a position on each side."""
    cells: dict[tuple[str, str], Status] = {}
    for mention in report.findings:
        names = [mention.finding] if mention.status is Status.ABSENT else [mention.finding, *mention.parents]
        for cell in ((name, position) for name in names for position in _positions(mention)):
            cells[cell] = max(cells.get(cell, mention.status), mention.status, key=STRENGTH.__getitem__)
    return [Triplet(finding, position, status) for (finding, position), status in cells.items()]


def _positions(mention: Mention) -> list[str]:
    side = mention.modifiers.get("laterality")
    if mention.finding in _BY_FINDING and side is None and "location" not in mention.modifiers:
        return [_BY_FINDING[mention.finding]]
    if mention.site not in _PAIRED:
        return [_SINGLE.get(mention.site, "other")]
    sided, unsided = _PAIRED[mention.site]
    if side is None:
        return [unsided]
    if (side, mention.site) == ("right", "middle_lobe"):
        return ["right_middle_lobe"]
    return [f"{each}_{sided}" for each in (_SIDES if side == "bilateral" else (side,))]
