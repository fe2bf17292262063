"""In which lung and zone each finding is, as reports, boxes and masks give it, and as a map of the film shows it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firstread.core.records import Status
from firstread.datasets.annotations import Annotations
from firstread.lexicon import Lexicon
from firstread.lexicon.findings import FindingType

LUNGS = ("right", "left")
"""In the film's order: the patient's right is on its left."""
SIDES = (*LUNGS, "bilateral")
ZONES = ("upper", "mid", "lower")
ZONE_EDGES = (0.0, 0.37, 0.55, 1.0)
"""As shares of the film's height."""

_ZONE_OF = {
    **dict.fromkeys(("apex", "upper_lobe", "upper_zone", "clavicle"), 0),
    **dict.fromkeys(("mid_zone", "hilum"), 1),
    **dict.fromkeys(("lower_lobe", "lower_zone", "base", "retrocardiac", "diaphragm"), 2),
    **dict.fromkeys(("costophrenic_angle", "cardiophrenic_angle"), 2),
}
_LEAST_SHARE = 0.15
"""A drawn region counts for each place that holds this much of it."""


class Places(NamedTuple):
    """Of N images and C findings: 1 where a present finding is, 0 where it is not, and -1 where nothing says."""

    lungs: np.ndarray
    """(N, C, 2)."""
    zones: np.ndarray
    """(N, C, 2, 3)."""

    @property
    def sides(self) -> np.ndarray:
        """(N, C): a position in SIDES, or -1."""
        return np.where(self.lungs[..., 0] < 0, -1, self.lungs[..., 0] + 2 * self.lungs[..., 1] - 1)

    def of_rows(self, rows: np.ndarray | slice) -> "Places":
        return Places(self.lungs[rows], self.zones[rows])


def has_place(finding: str, lexicon: Lexicon) -> bool:
    """A line's side is where it enters the body, which need not be where the film shows most of it."""
    known = lexicon.findings.get(finding)
    lines = FindingType.TUBE_LINE, FindingType.TUBE_LINE_PLACEMENT
    return known is not None and known.sided and not known.diffuse and known.type not in lines


def zone_shares(maps: np.ndarray) -> np.ndarray:
    """How much of each map (..., H, W) lies in each lung's zones: (..., 2, 3), summing to 1."""

    def overlaps(cells: int, edges: Sequence[float]) -> np.ndarray:
        covered = (np.array(edges, dtype=np.float32)[:, None] * cells - np.arange(cells, dtype=np.float32)).clip(0, 1)
        return np.diff(covered, axis=0)

    shares = (overlaps(maps.shape[-2], ZONE_EDGES) @ maps @ overlaps(maps.shape[-1], (0, 0.5, 1)).T).swapaxes(-1, -2)
    return shares / shares.sum((-1, -2), keepdims=True)


def stated_places(annotations: Annotations, findings: Sequence[str]) -> Places:
    """A drawn region outranks the report. A kind's place is also its parents'."""
    columns = {name: column for column, name in enumerate(findings) if has_place(name, annotations.lexicon)}
    lungs = np.zeros((len(annotations), len(findings), 2), dtype=np.int8)
    zones = np.zeros((*lungs.shape, len(ZONES)), dtype=np.int8)

    def with_parents(name: str) -> list[int]:
        parents = annotations.lexicon.ancestors(name) if name in annotations.lexicon.findings else ()
        return [columns[each] for each in (name, *parents) if each in columns]

    for row, (report, targets) in enumerate(zip(annotations.reports, annotations.targets, strict=True)):
        for mention in report.findings:
            side = mention.modifiers.get("laterality")
            if side and mention.status is not Status.ABSENT and mention.finding not in targets.regions:
                cells = np.ix_(with_parents(mention.finding), [0, 1] if side == "bilateral" else [LUNGS.index(side)])
                lungs[row][cells] = 1
                if (zone := _ZONE_OF.get(mention.modifiers.get("location", ""))) is not None:
                    zones[row, ..., zone][cells] = 1
        for name in targets.regions:
            shares = zone_shares(targets.region(name).astype(np.float32))
            lungs[row, with_parents(name)] |= shares.sum(1) >= _LEAST_SHARE
            zones[row, with_parents(name)] |= shares >= _LEAST_SHARE
    present = (annotations.stated(findings) == 1)[..., None]
    sided = present & lungs.any(-1, keepdims=True)
    zoned = sided & (zones.any(-1) | (lungs == 0))
    return Places(np.where(sided, lungs, -1), np.where(zoned[..., None], zones, -1))
