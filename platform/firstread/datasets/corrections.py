"""Labels that override the labeller's: RadGraph's annotations, and a user's corrections."""

from collections import defaultdict
from typing import NamedTuple

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.records import Status
from firstread.core.tables import Row, Table, column_name
from firstread.datasets.files import locate
from firstread.datasets.label_cells import ABSENT, PRESENT, UNCERTAIN, finding_name, label_value
from firstread.lexicon import MODIFIER_KINDS
from firstread.reports import LabelledReport, Labeller
from firstread.reports.radgraph import read_radgraph
from firstread.reports.records import STRENGTH
from firstread.reports.summary import roll_up
from firstread.settings.data import DataSettings

_STATUS_FOR = {PRESENT: Status.PRESENT, ABSENT: Status.ABSENT, UNCERTAIN: Status.UNCERTAIN}


class _Correction(NamedTuple):
    finding: str
    status: Status
    modifiers: dict[str, str]


class RadGraphLabels:
    key = "study_id"

    def __init__(self, location: str, labeller: Labeller) -> None:
        self.location = location
        self._labels = {
            str(report.key["study_id"]): ours.to_json() for report, ours in read_radgraph(location, labeller)
        }

    def _stored(self, study: str) -> str | None:
        """MIMIC's files put an s before the study_id of its tables."""
        return self._labels.get(study) or self._labels.get(f"s{study}")

    def coverage(self, studies: set[str]) -> str:
        if not (covered := sum(1 for study in studies if self._stored(study))):
            raise FirstreadError(f"No report in {self.location} has the study_id of a study in the archive.")
        return f"RadGraph's labels cover {covered:,} of {len(studies):,} studies; the labeller reads the rest."

    def apply(self, key: str, report: LabelledReport) -> LabelledReport:
        return LabelledReport.from_json(stored) if (stored := self._stored(key)) else report


class Corrections:
    """Rows name a `study_id` or an `image`, then a `finding` with its `status`, or have a column for each finding."""

    def __init__(self, location: str, labeller: Labeller, encoding: str = "utf-8") -> None:
        table = Table(location, optional=("study_id", "image", "finding", "status"), encoding=encoding)
        if not {"study_id", "image"} & set(table.columns):
            raise FirstreadError(f"{location} needs a study_id or an image column, to say what each row corrects.")
        self.location, self._labeller = location, labeller
        self.key = "study_id" if "study_id" in table.columns else "image"
        """The column of the pairs that rows are matched on."""
        self._first_rows: dict[str, int] = {}
        self._corrections: dict[str, list[_Correction]] = defaultdict(list)
        named = {column: finding_name(column, labeller) for column in table.columns}
        wide = {column: name for column, name in named.items() if name in labeller.lexicon.findings}
        if not wide and not {"finding", "status"} <= set(table.columns):
            raise FirstreadError(f"{location} needs finding and status columns, or a column for each finding.")
        for row in table:
            key = row["study_id"] if self.key == "study_id" else locate(storage.parent(location), row["image"])
            self._first_rows.setdefault(key, row.number)
            for column, name in wide.items():
                if (value := label_value(row, column)) is not None:
                    self._corrections[key].append(_Correction(name, _STATUS_FOR[value], {}))
            if row["finding"] and (value := label_value(row, "status")) is not None:
                self._corrections[key].append(_Correction(self._finding(row), _STATUS_FOR[value], self._modifiers(row)))

    def _finding(self, row: Row) -> str:
        name, known = finding_name(row["finding"], self._labeller), self._labeller.lexicon.findings
        if name not in known:
            raise row.error(f"its finding is not in the lexicon.{suggestion(name, known)}")
        return name

    def _modifiers(self, row: Row) -> dict[str, str]:
        modifiers = {kind: column_name(row[kind]) for kind in MODIFIER_KINDS if row[kind]}
        for kind, value in modifiers.items():
            if value not in (known := self._labeller.lexicon.modifiers[kind]):
                raise row.error(f"its {kind} is not in the lexicon.{suggestion(value, known)}")
        return modifiers

    def coverage(self, keys: set[str]) -> str:
        """How many of the archive's studies or images are corrected, and which rows match none."""
        stray = [str(number) for key, number in self._first_rows.items() if key not in keys]
        if len(stray) == len(self._first_rows):
            raise FirstreadError(f"No row of {self.location} has the {self.key} of a usable row of the archive.")
        applied = f"Corrections apply to {len(self._first_rows) - len(stray):,} of {len(keys):,} {self.key} values."
        shown = ", ".join(stray[:10]) + (", ..." if stray[10:] else "")
        return f"{applied} {len(stray):,} match nothing usable: see their rows {shown}." if stray else applied

    def apply(self, key: str, report: LabelledReport) -> LabelledReport:
        """Mentions that a correction contradicts go. One that it only confirms keeps its side and size."""
        if not (corrections := self._corrections.get(key)):
            return report
        mentions = report.findings
        for name in dict.fromkeys(correction.finding for correction in corrections):
            stated = [correction for correction in corrections if correction.finding == name]
            status = max((correction.status for correction in stated), key=STRENGTH.__getitem__)
            if report.labels.get(name) is status and not any(correction.modifiers for correction in stated):
                continue
            mentions = [
                mention
                for mention in mentions
                if mention.finding != name
                and not (name in mention.parents and STRENGTH[mention.status] > STRENGTH[status])
            ]
            finding = self._labeller.lexicon.findings[name]
            mentions += [self._labeller.mention(finding, said.status, said.modifiers, (0, 0)) for said in stated]
        normal = report.normal and all(m.status is Status.ABSENT for m in mentions if m not in report.findings)
        return msgspec.structs.replace(report, status="ok", labels=roll_up(mentions), findings=mentions, normal=normal)


def label_overrides(settings: DataSettings, labeller: Labeller) -> list[RadGraphLabels | Corrections]:
    """In the order to apply them, so that corrections have the last word."""
    imported = [RadGraphLabels(settings.radgraph, labeller)] if settings.radgraph else []
    corrected = [Corrections(settings.corrections, labeller, settings.encoding)] if settings.corrections else []
    return [*imported, *corrected]
