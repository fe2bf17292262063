"""A labelled report as a line of JSON or a row of CSV."""

from dataclasses import dataclass

import msgspec

from firstread.core.records import Status
from firstread.reports.labeller import ReportLabeller
from firstread.reports.records import LabelledReport
from firstread.reports.schemes import COLUMNS, NO_FINDING, Scheme, scheme_labels
from firstread.reports.sources import Report
from firstread.reports.summary import in_two_classes

_CELL_FOR: dict[Status | None, int | str] = {Status.PRESENT: 1, Status.ABSENT: 0, Status.UNCERTAIN: -1, None: ""}

Line = str | list[str | int]


@dataclass(frozen=True)
class Formatter:
    labeller: ReportLabeller
    scheme: Scheme | None = None
    as_csv: bool = False
    two_classes: bool = False

    def __call__(self, report: Report) -> tuple[bool, Line]:
        return self.format(report, self.labeller.label(report.text))

    def format(self, report: Report, labelled: LabelledReport) -> tuple[bool, Line]:
        """Whether the report is labelled, and its line."""
        if self.two_classes:
            labelled = in_two_classes(labelled)
        labels = scheme_labels(labelled, self.scheme) if self.scheme else labelled.labels
        if not self.as_csv:
            record = msgspec.structs.replace(labelled, labels=labels).to_json()
            return labelled.status == "ok", f"{msgspec.json.encode(report.key).decode()[:-1]},{record[1:]}"
        opening: list[str | int] = [report.text]
        if self.scheme is not Scheme.CHEXPERT:
            opening = [*report.key.values(), labelled.status, int(labelled.complete)]
        unmentioned = Status.ABSENT if self.two_classes and labelled.complete else None
        return labelled.status == "ok", opening + [
            _CELL_FOR[labels.get(column, unmentioned)] for column in self._columns()
        ]

    def header(self, key: str) -> list[str]:
        """With the CheXpert scheme, exactly that labeller's own."""
        return [*(["Reports"] if self.scheme is Scheme.CHEXPERT else [key, "status", "complete"]), *self._columns()]

    def _columns(self) -> list[str]:
        return [NO_FINDING, *COLUMNS[self.scheme]] if self.scheme else list(self.labeller.lexicon.findings)
