"""What the reports of a split teach: each finding's truth, and where the present ones are."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from firstread.core.records import Status
from firstread.reports import LabelledReport
from firstread.reports.targets import Target, binary_truth, finding_targets
from firstread.reports.triplets import POSITIONS, mirror, triplets
from firstread.settings.training import PretrainSettings

MIRRORED_POSITIONS = [POSITIONS.index(mirror(position)) for position in POSITIONS]
_TRUTH = {"present": 1, "absent": 0, "skip": -1, "by_hedge": -1}


def truth_of(reports: Sequence[LabelledReport], findings: Sequence[str], uncertain: str = "by_hedge") -> np.ndarray:
    """(N, C) of 1 (present), 0 (absent) or -1 (skipped). By default, as validation and calibration count."""
    return _truth(finding_targets(reports, findings), reports, findings, uncertain, "absent")


def _truth(
    targets: np.ndarray, reports: Sequence[LabelledReport], findings: Sequence[str], uncertain: str, unmentioned: str
) -> np.ndarray:
    truth = binary_truth(targets)
    truth[targets == Target.UNCERTAIN] = _TRUTH[uncertain]
    truth[targets == Target.UNMENTIONED] = _TRUTH[unmentioned]
    if uncertain == "by_hedge":
        for row, column in zip(*np.nonzero(targets == Target.UNCERTAIN), strict=True):
            likely = (each for each in reports[row].findings if each.hedge in ("probable", "alternative"))
            if any(findings[column] in (each.finding, *each.parents) for each in likely):
                truth[row, column] = 1
    return truth


class Supervision:
    def __init__(self, reports: Sequence[LabelledReport], findings: Sequence[str], settings: PretrainSettings) -> None:
        truth = partial(_truth, finding_targets(reports, findings), reports, findings)
        self.reference = truth("by_hedge", "absent")
        """(N, C): the truth to validate against, which no setting changes."""
        abnormal = (truth("present", "absent") == 1).any(1)
        healthy = np.where(abnormal, 0, [1 if report.complete else -1 for report in reports]).astype(np.int8)
        self.truth = np.column_stack([truth(settings.uncertain, settings.unmentioned), healthy])
        """(N, C + 1): the findings, then the healthy chest."""
        columns = {name: column * len(POSITIONS) for column, name in enumerate(findings)}
        cells = [
            (row, columns[finding] + POSITIONS.index(position))
            for row, report in enumerate(reports)
            for finding, position, status in triplets(report)
            if status is not Status.ABSENT and finding in columns
        ]
        places = np.array(cells, dtype=np.int64).reshape(-1, 2).T
        shape = (len(reports), (len(findings) + 1) * len(POSITIONS))
        self._positions = csr_array((np.ones(len(cells), dtype=bool), tuple(places)), shape)

    def positions(self, indices: np.ndarray) -> np.ndarray:
        """(n, C + 1, A): true at the positions of each finding that counts as present."""
        marked = self._positions[indices].toarray().reshape(len(indices), -1, len(POSITIONS))
        return marked & (self.truth[indices] == 1)[..., None]
