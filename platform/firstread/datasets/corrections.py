"""Labels that override the labeller's: RadGraph's annotations, and a user's corrections."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.records import Status
from firstread.core.tables import Row, Table, column_name
from firstread.datasets.files import locate
from firstread.datasets.label_cells import ABSENT, PRESENT, UNCERTAIN, finding_name, label_value
from firstread.datasets.radgraph_labels import RadGraphLabels
from firstread.lexicon import MODIFIER_KINDS
from firstread.reports import LabelledReport, Labeller
from firstread.reports.audit.score import NONE, corrected_modifiers
from firstread.reports.audit.sheet import ANSWER_COLUMNS
from firstread.reports.records import STRENGTH
from firstread.reports.summary import roll_up
from firstread.settings.data import DataSettings

_STATUS_FOR = {PRESENT: Status.PRESENT, ABSENT: Status.ABSENT, UNCERTAIN: Status.UNCERTAIN}


class _Correction(NamedTuple):
    finding: str
    status: Status | None
    """None withdraws the finding's mentions, and says no more."""
    modifiers: dict[str, str] | None = None


class Corrections:
    """An audit sheet; or rows of `study_id` or `image`, with `finding` and `status` or a column for each finding."""

    credit = "your corrections"

    def __init__(self, location: str, labeller: Labeller, encoding: str = "utf-8", images: str | None = None) -> None:
        table = Table(location, optional=("study_id", "image", "finding", "status"), encoding=encoding)
        self.location, self._labeller = location, labeller
        self._key = "image" if "image" in table.columns and "study_id" not in table.columns else "study_id"
        """The column of the pairs that rows are matched on."""
        self._folders = [storage.parent(location), *([storage.absolute(images)] if images else [])]
        self._ignored: list[str] = []
        self._first_rows: dict[str, int] = {}
        self._corrections: dict[str, list[_Correction]] = defaultdict(list)
        is_sheet = {"source", *ANSWER_COLUMNS} <= set(table.columns)
        for key, row, correction in self._of_sheet(table) if is_sheet else self._of_table(table):
            self._first_rows.setdefault(key, row.number)
            self._corrections[key].append(correction)
        if not self._corrections:
            raise FirstreadError(f"{location} corrects nothing.")

    def _of_table(self, table: Table) -> Iterator[tuple[str, Row, _Correction]]:
        if self._key not in table.columns:
            raise FirstreadError(f"{self.location} needs a study_id or an image column, to say what each row corrects.")
        named = {column: finding_name(column, self._labeller) for column in table.columns}
        wide = {column: name for column, name in named.items() if name in self._labeller.lexicon.findings}
        if not wide and not {"finding", "status"} <= set(table.columns):
            raise FirstreadError(f"{self.location} needs finding and status columns, or a column for each finding.")
        # A misspelt finding or modifier would otherwise correct nothing, unseen.
        read = {"study_id", "image", "patient_id", "finding", "status", *MODIFIER_KINDS, *wide}
        self._ignored = [header for name, header in table.headers.items() if name not in read]
        for row in table:
            key = row["study_id"] if self._key == "study_id" else self._image(row)
            for column, name in wide.items():
                if (value := label_value(row, column)) is not None:
                    yield key, row, _Correction(name, _STATUS_FOR[value])
            if row["finding"] and (value := label_value(row, "status")) is not None:
                name = self._finding(row, row["finding"])
                yield key, row, _Correction(name, _STATUS_FOR[value], self._modifiers(row) or None)

    def _of_sheet(self, table: Table) -> Iterator[tuple[str, Row, _Correction]]:
        """An audit sheet has a row for each mention, so one corrected mention brings its finding's others along."""
        lexicon = self._labeller.lexicon
        edited = {(r["source"], r["finding"]) for r in table if r["correct_status"] or r["correct_modifiers"]}
        for row in table:
            if row["finding"] and (row["source"], row["finding"]) in edited:
                values = corrected_modifiers(row, lexicon) if row["correct_modifiers"] else row["modifiers"].split()
                modifiers = {lexicon.kind_of[value]: value for value in sorted(values) if value in lexicon.kind_of}
                column = "correct_status" if row["correct_status"] else "status"
                value = None if row[column].lower() == NONE else label_value(row, column)
                status = None if value is None else _STATUS_FOR[value]
                yield row["source"], row, _Correction(self._finding(row, row["finding"]), status, modifiers)
            for text in re.split("[,;]", row["missed"]):
                if text.strip().lower() not in ("", NONE):
                    yield row["source"], row, _Correction(self._finding(row, text), Status.PRESENT)

    def _image(self, row: Row) -> str:
        paths = [locate(folder, row["image"]) for folder in self._folders]
        return next((path for path in paths[:-1] if path and storage.exists(path)), paths[-1])

    def _finding(self, row: Row, text: str) -> str:
        name, known = finding_name(text, self._labeller), self._labeller.lexicon.findings
        if name not in known:
            raise row.error(f"its finding is not in the lexicon.{suggestion(name, known)}")
        return name

    def _modifiers(self, row: Row) -> dict[str, str]:
        modifiers = {kind: column_name(row[kind]) for kind in MODIFIER_KINDS if row[kind]}
        for kind, value in modifiers.items():
            if value not in (known := self._labeller.lexicon.modifiers[kind]):
                raise row.error(f"its {kind} is not in the lexicon.{suggestion(value, known)}")
        return modifiers

    def covers(self, row: Mapping[str, Any]) -> bool:
        return row[self._key] in self._corrections

    def coverage(self, rows: Iterable[Mapping[str, Any]]) -> str:
        """How many of the archive's studies or images are corrected, and which rows match none."""
        keys = {row[self._key] for row in rows}
        stray = [str(number) for key, number in self._first_rows.items() if key not in keys]
        if len(stray) == len(self._first_rows):
            raise FirstreadError(f"No row of {self.location} has the {self._key} of a usable row of the archive.")
        applied = f"Corrections apply to {len(self._first_rows) - len(stray):,} of {len(keys):,} {self._key} values."
        if self._ignored:
            applied += f" These columns name no finding, and are ignored: {', '.join(self._ignored)}."
        shown = ", ".join(stray[:10]) + (", ..." if stray[10:] else "")
        return f"{applied} {len(stray):,} match nothing usable: see their rows {shown}." if stray else applied

    def apply(self, row: Mapping[str, Any], report: LabelledReport) -> LabelledReport:
        """Mentions that a correction contradicts go. One that it only confirms keeps its side and size."""
        if not (corrections := self._corrections.get(row[self._key])):
            return report
        mentions = report.findings
        for name in dict.fromkeys(correction.finding for correction in corrections):
            stated = [correction for correction in corrections if correction.finding == name]
            calls = [(said.status, said.modifiers or {}) for said in stated if said.status]
            strongest = max((STRENGTH[status] for status, _ in calls), default=STRENGTH[Status.PRESENT])
            if all(said.modifiers is None and said.status is report.labels.get(name) for said in stated):
                continue
            mentions = [
                mention
                for mention in mentions
                if mention.finding != name and not (name in mention.parents and STRENGTH[mention.status] > strongest)
            ]
            mentions += [self._labeller.mention(self._labeller.lexicon.findings[name], *call, (0, 0)) for call in calls]
        normal = report.normal and all(m.status is Status.ABSENT for m in mentions if m not in report.findings)
        return msgspec.structs.replace(report, status="ok", labels=roll_up(mentions), findings=mentions, normal=normal)


Override = RadGraphLabels | Corrections
"""Each takes rows that have `study_id`, `image` and `report`."""


def label_overrides(settings: DataSettings, labeller: Labeller) -> list[Override]:
    """In the order to apply them, so that corrections have the last word."""
    overrides: list[Override] = []
    if settings.radgraph:
        overrides.append(RadGraphLabels(settings.radgraph, labeller))
    if settings.corrections:
        overrides.append(Corrections(settings.corrections, labeller, settings.encoding, settings.images))
    return overrides
