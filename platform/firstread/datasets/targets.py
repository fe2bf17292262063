"""What a table's columns say that its images show: labels, boxes and masks."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from firstread.core.errors import FirstreadError
from firstread.core.tables import Row, column_name
from firstread.datasets.label_cells import ABSENT, PRESENT, finding_name, label_value, spelt_label
from firstread.datasets.masks import Mask
from firstread.reports import Labeller

BOX = ("x", "y", "width", "height")
LISTED = "finding_labels"
"""A column that lists an image's findings with | between. Those that only other rows list are absent."""
UNKNOWN = "unknown_labels"
"""Beside it, the findings that are not absent for being unlisted."""
RUN_LENGTHS = "encoded_pixels"

_NO_FINDING = ("normal", "no_finding")
# Columns that may hold only 0 and 1 without naming a finding. A fold is cross-validation's, unless it is the skin's.
_NOT_FINDINGS = re.compile(
    r"(.*_)?(id|uid|index|split|view|sex|gender|male|female|age|site|date|number)|synthetic|follow_up|unnamed_\d+"
    r"|((cv|k|cross_val|cross_validation|strat|stratified|group|train|val|valid|validation|test|inner|outer)_?)*fold"
    rf"(_?\d+)?|image|mask|report|finding|{'|'.join((*BOX, *_NO_FINDING, LISTED, UNKNOWN, RUN_LENGTHS))}"
)


class Box(NamedTuple):
    """In pixels of the image as given, from its top left corner."""

    finding: str
    x: float
    y: float
    width: float
    height: float


def _names_finding(text: str) -> bool:
    return column_name(text) not in ("", *_NO_FINDING)


def region(row: Row) -> list[str]:
    """What tells the rows of one image apart. Two that agree in it are duplicates."""
    return [row[name] for name in ("finding", "mask", RUN_LENGTHS, *BOX)]


class TargetColumns:
    """Which columns of a table hold targets, and so what the rows of each image say.

    A table of reports is an export with columns of every sort, so there a column that cannot be read is passed over
    with a note, and a 0/1 column outside the lexicon (`portable`, `urgent`) is a finding only with `new_findings`.
    """

    def __init__(self, rows: Sequence[Row], labeller: Labeller, *, new_findings: bool = False) -> None:
        self.notes: list[str] = []
        """Sentences for the user, about columns that look like targets and were passed over."""
        self._source, self._lexicon = rows[0].source, labeller.lexicon.findings
        self._name = cache(lambda text: finding_name(text, labeller))
        self._names_in = cache(lambda cell: [self._name(text) for text in cell.split("|") if _names_finding(text)])
        present = dict.fromkeys(name for names in dict.fromkeys(tuple(row.cells) for row in rows) for name in names)
        self._has_reports = "report" in present
        self._columns = self._label_columns(list(present), rows, new_findings or not self._has_reports)
        listed = {name for row in rows for name in self._names_in(row[LISTED])} if LISTED in present else set()
        self._listed = dict.fromkeys(sorted(listed), ABSENT)
        lacking = sorted({"finding", *BOX}.difference(present))
        if lacking and "x" in present and "y" in present:
            self._pass_over(f"has boxes, but no column {' or '.join(lacking)}. See --column.")
        has_masks = "mask" in present and (not self._has_reports or any("." in row["mask"] for row in rows))
        kinds = {
            "labels": self._columns or self._listed,
            "boxes": not lacking,
            "masks": has_masks or RUN_LENGTHS in present,
            "reports": self._has_reports,
        }
        self.kinds = {kind for kind, held in kinds.items() if held}
        """Which of labels, boxes, masks and reports the table holds."""
        drawn = [self._name(row["finding"]) for row in rows if row["finding"] and self._is_drawn(row)]
        self.findings = list(dict.fromkeys([*self._columns.values(), *self._listed, *drawn]))
        """Those with a label, a box or a mask: by the lexicon's name, or else the table's own in snake_case."""

    def labels(self, rows: Sequence[Row]) -> dict[str, int]:
        """1, 0, or -1 for uncertain, from the rows of one image. A finding that is not here is unknown."""
        stated = dict(self._listed) if any(row[LISTED] for row in rows) else {}
        for name in (name for row in rows for name in self._names_in(row[UNKNOWN])):
            stated.pop(name, None)
        for row in rows:
            for column, name in self._columns.items():
                if (value := label_value(row, column)) is not None and stated.get(name) != PRESENT:
                    stated[name] = value
            stated |= dict.fromkeys(self._names_in(row[LISTED]), PRESENT)
        return stated

    def boxes(self, rows: Sequence[Row]) -> list[Box]:
        return [self._box(row) for row in rows if self._has_box(row)]

    def masks(self, rows: Sequence[Row]) -> list[Mask]:
        return [self._mask(row) for row in rows if self._has_mask(row)]

    def _pass_over(self, problem: str) -> None:
        if not self._has_reports:
            raise FirstreadError(f"{self._source} {problem}")
        self.notes.append(f"{self._source} {problem} Until then they are not used.")

    def _label_columns(self, present: list[str], rows: Sequence[Row], new_findings: bool) -> dict[str, str]:
        possible = (column for column in present if column in self._lexicon or not _NOT_FINDINGS.fullmatch(column))
        named = {column: self._name(column) for column in possible}
        columns = {
            column: name
            for column, name in named.items()
            if (new_findings or name in self._lexicon) and self._holds_labels(column, rows)
        }
        names = list(columns.values())
        if twins := [column for column, name in columns.items() if names.count(name) > 1]:
            self._pass_over(f"has columns for the same finding: {', '.join(twins)}. Keep one.")
        return {column: name for column, name in columns.items() if column not in twins}

    def _holds_labels(self, column: str, rows: Sequence[Row]) -> bool:
        values = {row[column] for row in rows} - {""}
        others = {value for value in values if spelt_label(value) is None}
        if self._name(column) not in self._lexicon:
            return bool(values) and not others
        # A column of words may share a finding's name, as `device` does.
        if others == values and not any(value[0].isdigit() for value in others):
            return False
        if others and self._has_reports:
            number = next(row.number for row in rows if row[column] in others)
            self._pass_over(
                f"has cells in '{column}' that are not labels, as in row {number}. Write 1, 0, -1 or blank."
            )
            return False
        return True

    def _is_drawn(self, row: Row) -> bool:
        return self._has_box(row) or self._has_mask(row)

    def _has_box(self, row: Row) -> bool:
        return "boxes" in self.kinds and any(row[name] for name in BOX)

    def _has_mask(self, row: Row) -> bool:
        return "masks" in self.kinds and bool(row["mask"] or row[RUN_LENGTHS])

    def _box(self, row: Row) -> Box:
        numbers = [value for value in map(row.value, BOX) if value is not None]
        if len(numbers) < len(BOX) or min(numbers[2:]) <= 0 or not row["finding"]:
            raise row.error("a box needs a finding, x, y, and a width and height above 0.")
        if max(numbers) <= 1:
            raise row.error("a box is in pixels of the image, not in fractions of its width and height.")
        return Box(self._name(row["finding"]), *numbers)

    def _mask(self, row: Row) -> Mask:
        steps = row[RUN_LENGTHS].split()
        if len(steps) % 2 or not all(step.isdecimal() and len(step) < 10 for step in steps):
            raise row.error("run lengths are pairs of whole numbers, or -1.")
        return Mask(self._name(row["finding"]) if row["finding"] else None, row["mask"], row[RUN_LENGTHS])
