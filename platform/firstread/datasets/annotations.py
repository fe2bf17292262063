"""What is known of each image, from its report and from tables of labels, boxes and masks, as truth to learn from."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from firstread.lexicon import Lexicon
from firstread.reports import LabelledReport
from firstread.reports.targets import Target, binary_truth, finding_targets

REGION_SIDE = 256
"""Regions are kept at least this fine, which is the size at which they are scored."""
NO_REPORT = LabelledReport("unlabelled", {}, [], complete=False, reason="It has no report.")
_COUNTS_AS = {"present": 1, "absent": 0, "skip": -1, "by_hedge": -1}

Region = NDArray[np.bool_]


class Targets(msgspec.Struct, frozen=True, omit_defaults=True):
    """What tables say of an image, apart from its report."""

    labels: dict[str, int] = {}
    """1, 0, or -1 for uncertain. A finding that is not here is unknown."""
    regions: dict[str, bytes] = {}
    """The union of each finding's boxes and masks, as a square of compressed bits."""

    @classmethod
    def of(cls, labels: Mapping[str, int], regions: Mapping[str, Region]) -> "Targets":
        """A lesion that somebody drew outranks a label, and an empty mask says that there is none."""
        drawn = {name: zlib.compress(np.packbits(mask).tobytes()) for name, mask in regions.items() if mask.any()}
        return cls({**dict.fromkeys(regions, 0), **labels, **dict.fromkeys(drawn, 1)}, drawn)

    def region(self, finding: str) -> Region:
        bits = np.unpackbits(np.frombuffer(zlib.decompress(self.regions[finding]), np.uint8))
        # At most seven bits of padding, which no larger square fits into.
        side = int(len(bits) ** 0.5)
        return bits[: side * side].reshape(side, side).astype(bool)


@dataclass(frozen=True)
class Annotations:
    """Of N images, row for row."""

    reports: Sequence[LabelledReport]
    targets: Sequence[Targets]
    lexicon: Lexicon
    sites: NDArray[np.int64]
    """Each image's site, where 0 is the model's own."""

    def __len__(self) -> int:
        return len(self.reports)

    def stated(self, findings: Sequence[str], uncertain: str = "by_hedge", unmentioned: str = "absent") -> np.ndarray:
        """(N, C) of 1 (present), 0 (absent) or -1 (unknown). A label outranks the report."""
        codes = finding_targets(self.reports, findings, by_hedge=uncertain == "by_hedge")
        # The labeller does not look for these, so a report's silence says nothing of them.
        codes[:, [name not in self.lexicon.findings for name in findings]] = Target.UNKNOWN
        truth = binary_truth(codes)
        truth[codes == Target.UNCERTAIN] = _COUNTS_AS[uncertain]
        truth[codes == Target.UNMENTIONED] = _COUNTS_AS[unmentioned]
        columns = {name: column for column, name in enumerate(findings)}
        for row, report, targets in zip(truth, self.reports, self.targets, strict=True):
            if targets.labels and report.status == "ok":
                self._reconcile(row, columns, report, targets.labels)
            for name, value in targets.labels.items():
                if name in columns:
                    row[columns[name]] = value if value >= 0 else _COUNTS_AS[uncertain]
        return truth

    def _reconcile(
        self, row: np.ndarray, columns: dict[str, int], report: LabelledReport, labels: dict[str, int]
    ) -> None:
        """Where a label contradicts the report, what the report said of that finding's relatives is in doubt."""
        for name, value in labels.items():
            reported = report.labels.get(name, "absent") != "absent"
            if name in self.lexicon.findings and reported != (value == 1):
                relatives = self.lexicon.ancestors(name) + (self.lexicon.descendants(name) if reported else ())
                for column in (columns[other] for other in relatives if other in columns):
                    row[column] = -1 if row[column] == reported else row[column]

    def truth(self, findings: Sequence[str], uncertain: str = "by_hedge", unmentioned: str = "absent") -> np.ndarray:
        """As `stated`, for training and validation: a site whose tables give only a finding's cases says nothing of it.

        Such cases, as from a table of boxes alone, would teach a model to recognise the hospital.
        """
        truth = self.stated(findings, uncertain, unmentioned)
        unreported = np.array([report.status != "ok" for report in self.reports], dtype=bool)
        if unreported.any():
            absent = (truth if unmentioned == "absent" else self.stated(findings)) == 0
            for site in np.unique(self.sites):
                at_site = self.sites == site
                truth[np.ix_(at_site & unreported, ~absent[at_site].any(0))] = -1
        return truth
