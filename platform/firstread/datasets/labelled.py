"""Images with their truth (labels, boxes, masks or reports), for evaluation and fine-tuning."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Status
from firstread.core.storage import Location
from firstread.core.tables import Row
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut, Reason, require_images, stamps
from firstread.datasets.label_cells import ABSENT, PRESENT, finding_name, label_value, spelt_label
from firstread.datasets.masks import Mask
from firstread.datasets.public_labels import LISTED, RUN_LENGTHS, labelled_rows
from firstread.datasets.splits import NO_PATIENT_IDS, assign_splits, leak, patient_set, stand_in, stated_split
from firstread.images import View
from firstread.lexicon import Lexicon
from firstread.reports import Labeller
from firstread.settings.data import DataSettings

_BOX = ("x", "y", "width", "height")
_NO_FINDING = ("normal", "no_finding")
# Columns that may hold only 0 and 1 without naming a finding.
_NOT_FINDINGS = re.compile(
    r"(.*_)?(id|index|split|fold|view|sex|gender|male|female|age|site|date|number)|synthetic|follow_up|unnamed_\d+"
    rf"|image|mask|report|finding|{'|'.join((*_BOX, *_NO_FINDING, LISTED, RUN_LENGTHS))}"
)


class Box(NamedTuple):
    """In pixels of the image as given, from its top left corner."""

    finding: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Case:
    """One image, with all that its rows say."""

    image: str
    row: int
    patient_id: str
    study_id: str
    split: str
    """Empty where the table has none."""
    labels: Mapping[str, int]
    """1, 0, or -1 for uncertain. A finding that is not here is unknown."""
    boxes: list[Box]
    masks: list[Mask]
    report: str | None
    cells: dict[str, str]
    """Its first row, to group by."""

    def mask(self, size: int, finding: str | None = None) -> NDArray[np.bool_]:
        """The union of its masks, or of those that may show one finding, as (size, size)."""
        union = np.zeros((size, size), dtype=np.bool_)
        for mask in self.masks:
            if finding is None or mask.finding in (finding, None):
                union |= mask.load(self.image, size)
        return union


class _Listing(NamedTuple):
    number: int
    patient_id: str
    stand_in: str
    split: str


@dataclass(frozen=True)
class LabelledSet:
    cases: list[Case]
    findings: list[str]
    """Those with a label, a box or a mask: by the lexicon's name, or else the table's own in snake_case."""
    kinds: set[str]
    """Which of labels, boxes, masks and reports the table holds."""
    left_out: list[LeftOut]
    fingerprint: str
    """Changes with any cell, and with any file's size or time of change."""
    roster: list[_Listing]
    """Every row, left out or not, so that splits are drawn as `prepare` draws them."""

    @property
    def patient_set(self) -> str:
        """Equal to the shards' where both tables have the same patients."""
        named = any(row.patient_id for row in self.roster)
        return patient_set(row.patient_id if named else row.stand_in for row in self.roster)

    def with_splits(self, seed: int, one_study_per_patient: bool = False, **fractions: Any) -> "LabelledSet":
        """Every case with a split, by patient. `fractions` are DataSettings' val_fraction and test_fraction."""
        patients = [row.patient_id or (row.stand_in if one_study_per_patient else "") for row in self.roster]
        named = [(row.number, name, row.split) for row, name in zip(self.roster, patients, strict=True) if name]
        if not named:
            raise FirstreadError(NO_PATIENT_IDS)
        splits = assign_splits(named, DataSettings(seed=seed, **fractions))
        patient_of = {number: name for number, name, _ in named}
        cases, left_out = [], list(self.left_out)
        for case in self.cases:
            if patient := patient_of.get(case.row):
                cases.append(replace(case, patient_id=patient, split=splits[patient]))
            else:
                left_out.append(LeftOut(case.row, Reason.NO_PATIENT, "", case.image))
        return replace(self, cases=cases, left_out=left_out)


def read_labelled(
    location: Location,
    lexicon: Lexicon,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    images: str | None = None,
) -> LabelledSet:
    """Read one of our tables or a public set's own. `images` is their folder, where it is not the table's."""
    rows = list(labelled_rows(storage.absolute(location), images, dict(columns or {}), encoding))
    if not rows:
        raise FirstreadError(f"{location} has no rows.")
    found = stamps(row[name] for row in rows for name in ("image", "mask"))
    require_images(str(location), any(row["image"] in found for row in rows))
    truth = _Truth([row for row in rows if row["image"] in found], Labeller(lexicon))
    if not truth.kinds:
        raise FirstreadError(
            f"{location} holds nothing to compare with. It needs a 0/1 column for each finding; or finding, x, y, "
            "width and height; or mask; or report. Name yours with --column NAME=THEIRS."
        )
    by_image: dict[str, list[Row]] = defaultdict(list)
    left_out = []
    for row in rows:
        image, earlier = row["image"], by_image.get(row["image"], [])
        if earlier and stated_split(earlier[0]) != stated_split(row):
            raise leak("image", (earlier[0].number, stated_split(earlier[0])), (row.number, stated_split(row)))
        if image not in found:
            left_out.append(LeftOut(row.number, Reason.MISSING_IMAGE, "", image))
        elif row["mask"] and row["mask"] not in found:
            left_out.append(LeftOut(row.number, Reason.MISSING_MASK, "", image))
        elif reason := REASON_FOR_VIEW.get(View.parse(row["view"])):
            left_out.append(LeftOut(row.number, reason, "", image))
        elif twin := next((other for other in earlier if _region(other) == _region(row)), None):
            left_out.append(LeftOut(row.number, Reason.DUPLICATE_ROW, f"The image of row {twin.number}.", image))
        else:
            by_image[image].append(row)
    # An image that lost one of its masks would count the lesion as healthy lung.
    for lost in [row for row in left_out if row.reason is Reason.MISSING_MASK]:
        left_out += [lost._replace(row=row.number) for row in by_image.pop(lost.image, [])]
    cases = [truth.case(of_image) for of_image in by_image.values()]
    regions = [box.finding for case in cases for box in case.boxes]
    regions += [mask.finding for case in cases for mask in case.masks if mask.finding]
    findings = list(dict.fromkeys([*truth.columns.values(), *truth.listed, *regions]))
    fingerprint = storage.fingerprint([row.cells for row in rows], found)
    roster = [_Listing(row.number, row["patient_id"], stand_in(row, location), stated_split(row)) for row in rows]
    return LabelledSet(cases, findings, truth.kinds, sorted(left_out), fingerprint, roster)


def _region(row: Row) -> list[str]:
    return [row[name] for name in ("finding", "mask", RUN_LENGTHS, *_BOX)]


class _Truth:
    """What a table's columns say, and so what each image's rows do."""

    def __init__(self, rows: list[Row], labeller: Labeller) -> None:
        self._labeller = labeller
        self._name = cache(lambda text: finding_name(text, labeller))
        self._implied = cache(self._read_listed)
        present = rows[0].cells.keys()
        if {"x", "y"} <= present and (lacking := sorted({"finding", *_BOX} - present)):
            raise FirstreadError(f"{rows[0].source} has boxes, but no column {' or '.join(lacking)}. See --column.")
        self.columns = {column: self._name(column) for column in present if self._holds_labels(column, rows)}
        if len(set(self.columns.values())) < len(self.columns):
            twins = [column for column, name in self.columns.items() if [*self.columns.values()].count(name) > 1]
            raise FirstreadError(f"{rows[0].source} has columns for the same finding: {', '.join(twins)}. Keep one.")
        self.listed = dict.fromkeys(sorted({name for row in rows for name in self._listed_in(row)}), ABSENT)
        kinds = {
            "labels": self.columns or self.listed,
            "boxes": {"finding", *_BOX} <= present,
            "masks": {"mask", RUN_LENGTHS} & present,
            "reports": "report" in present,
        }
        self.kinds = {kind for kind, held in kinds.items() if held}

    def _holds_labels(self, column: str, rows: list[Row]) -> bool:
        if _NOT_FINDINGS.fullmatch(column):
            return False
        values = {row[column] for row in rows} - {""}
        others = {value for value in values if spelt_label(value) is None}
        if self._name(column) not in self._labeller.lexicon.findings:
            return bool(values) and not others
        # A column of words may share a finding's name, as `device` does.
        return others != values or any(value[0].isdigit() for value in others)

    def _listed_in(self, row: Row) -> list[str]:
        return [name for text in row[LISTED].split("|") if text for name in self._implied(text)]

    def _read_listed(self, text: str) -> list[str]:
        """'Laminar atelectasis' is also atelectasis, and whatever that rolls up to."""
        if self._name(text) in _NO_FINDING:
            return []
        labels = self._labeller.label(text).labels
        return [self._name(text), *(name for name, status in labels.items() if status is Status.PRESENT)]

    def case(self, rows: list[Row]) -> Case:
        first = rows[0]
        stated: dict[str, int] = {}
        for row in rows:
            for column, name in self.columns.items():
                if (value := label_value(row, column)) is not None and stated.get(name) != PRESENT:
                    stated[name] = value
        stated |= dict.fromkeys(self._listed_in(first), PRESENT)
        return Case(
            image=first["image"],
            row=first.number,
            patient_id=first["patient_id"],
            study_id=first["study_id"],
            split=stated_split(first),
            labels=ChainMap(stated, self.listed) if first[LISTED] else stated,
            boxes=[self._box(row) for row in rows if "boxes" in self.kinds and any(row[name] for name in _BOX)],
            masks=[self._mask(row) for row in rows if row["mask"] or row[RUN_LENGTHS]],
            report=first["report"] if "reports" in self.kinds else None,
            cells={name: first.text(name) for name in first.cells},
        )

    def _box(self, row: Row) -> Box:
        numbers = [value for value in map(row.value, _BOX) if value is not None]
        if len(numbers) < len(_BOX) or min(numbers[2:]) <= 0 or not row["finding"]:
            raise row.error("a box needs a finding, x, y, and a width and height above 0.")
        if max(numbers) <= 1:
            raise row.error("a box is in pixels of the image, not in shares of its side.")
        return Box(self._name(row["finding"]), *numbers)

    def _mask(self, row: Row) -> Mask:
        steps = row[RUN_LENGTHS].split()
        if len(steps) % 2 or not all(step.isdecimal() and len(step) < 10 for step in steps):
            raise row.error("run lengths are pairs of whole numbers, or -1.")
        return Mask(self._name(row["finding"]) if row["finding"] else None, row["mask"], row[RUN_LENGTHS])
