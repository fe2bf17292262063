"""Labelled reports as a matrix to train on."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from firstread.core.records import Status
from firstread.reports.records import LabelledReport
from firstread.reports.summary import likely_findings


class Target(IntEnum):
    PRESENT = 1
    ABSENT = 0
    """The report denies it."""
    UNCERTAIN = -1
    UNMENTIONED = -2
    """A complete report leaves it out, so it is very likely absent."""
    UNKNOWN = -3
    """Left out of a report that only compares, is non-diagnostic or is unlabelled."""


_TARGET_FOR = {Status.PRESENT: Target.PRESENT, Status.ABSENT: Target.ABSENT, Status.UNCERTAIN: Target.UNCERTAIN}


def finding_targets(
    reports: Sequence[LabelledReport], findings: Sequence[str], by_hedge: bool = False
) -> NDArray[np.int8]:
    """A `Target` for each report and finding, after roll-up: (N, C). `by_hedge` makes the likely ones present."""
    columns = {name: column for column, name in enumerate(findings)}
    targets = np.empty((len(reports), len(findings)), dtype=np.int8)
    for row, report in zip(targets, reports, strict=True):
        row[:] = Target.UNMENTIONED if report.complete else Target.UNKNOWN
        for name, status in report.labels.items():
            if name in columns:
                likely = by_hedge and status is Status.UNCERTAIN and name in likely_findings(report)
                row[columns[name]] = Target.PRESENT if likely else _TARGET_FOR[status]
    return targets


def binary_truth(targets: np.ndarray) -> np.ndarray:
    """`Target` codes as 1, 0 or -1 (not known). What a complete report leaves out is absent."""
    negative = (targets == Target.ABSENT) | (targets == Target.UNMENTIONED)
    return np.select([targets == Target.PRESENT, negative], [1, 0], -1).astype(np.int8)
