"""The study, which is the unit of all data: a patient's films of one visit, with their report and their targets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from firstread.core.errors import FirstreadError
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut, Reason
from firstread.datasets.masks import Mask
from firstread.datasets.splits import NO_PATIENT_IDS, Listing, SplitRule, Splitter
from firstread.datasets.targets import Box
from firstread.images import View
from firstread.settings.data import DataSettings

UNNAMED = ""
"""Stands for the finding of masks whose table names none."""


@dataclass(slots=True)
class StudyImage:
    """One film, with all that its rows say in every table."""

    location: str
    listing: Listing
    """Its first row."""
    tables: tuple[int, ...]
    """The tables that list it, by their places in the command."""
    study_id: str
    site: str
    view: View
    report: str | None
    """None where none of its tables has reports."""
    labels: Mapping[str, int]
    """1, 0, or -1 for uncertain. A finding that is not here is unknown."""
    boxes: list[Box]
    masks: list[Mask]
    cells: dict[str, str]
    """Its first row as text: age, sex, identifiers and the user's own columns."""
    has_row: bool = True
    """False for a file of a DICOM export that its table does not list."""

    @property
    def patient_id(self) -> str:
        return self.listing.patient_id

    @property
    def split(self) -> str:
        return self.listing.split

    @property
    def is_frontal(self) -> bool:
        """As far as its table says. A film with no view may still be found lateral by its tags or its pixels."""
        return self.view not in REASON_FOR_VIEW

    @property
    def drawn(self) -> set[str]:
        """The findings that have a box or a mask on it."""
        return {box.finding for box in self.boxes} | {mask.finding or UNNAMED for mask in self.masks}

    def left_out(self, reason: Reason, detail: str = "") -> LeftOut:
        return LeftOut(self.listing.row, reason, detail, self.location, self.listing.table)

    def in_split(self, split: str) -> "StudyImage":
        return self if split == self.split else replace(self, listing=self.listing._replace(split=split))


class Study(NamedTuple):
    frontals: list[StudyImage]
    other_views: list[StudyImage]


@dataclass(frozen=True)
class SourceTable:
    location: str
    name: str
    """Its folder and file, which tell it from the others. Empty where it is the only one."""
    kinds: set[str]
    """Which of reports, labels, boxes and masks it holds."""
    findings: list[str]
    """Those with a label, a box or a mask: by the lexicon's name, or else the table's own in snake_case."""
    patient_set: str
    fingerprint: str
    """Changes with any cell, and with any file's size or time of change."""


@dataclass(frozen=True)
class Studies:
    tables: list[SourceTable]
    images: list[StudyImage]
    """In the order of the tables' rows, laterals included."""
    listings: list[Listing]
    """Every row, left out or not, so that a lost file moves no patient to another split."""
    left_out: list[LeftOut]
    image_bytes: int
    notes: list[str] = field(default_factory=list)
    """For the user's screen: they may name a table's path."""
    split_rule: SplitRule | None = None

    @property
    def kinds(self) -> set[str]:
        return {kind for table in self.tables for kind in table.kinds}

    @property
    def findings(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.tables for name in table.findings))

    @property
    def sites(self) -> list[str]:
        """Table by table, the largest first. The first is the site that a model's probabilities are for."""
        counts = Counter((image.tables[0], image.site) for image in self.images)
        return list(dict.fromkeys(site for _, site in sorted(counts, key=lambda key: (key[0], -counts[key]))))

    @property
    def states_splits(self) -> bool:
        return any(listing.split for listing in self.listings)

    @property
    def is_synthetic(self) -> bool:
        return any(image.cells.get("synthetic") == "1" for image in self.images)

    def by_study(self) -> list[Study]:
        studies: dict[tuple[str, ...], Study] = defaultdict(lambda: Study([], []))
        for image in self.images:
            study = studies[image.site, image.patient_id, image.study_id or image.location]
            (study.frontals if image.is_frontal else study.other_views).append(image)
        return list(studies.values())

    def splitter(self) -> Splitter:
        return Splitter([listing for listing in self.listings if listing.patient_id])

    def with_splits(self, settings: DataSettings, kept: SplitRule | None = None, *, refit: bool = True) -> "Studies":
        """Every image in its patient's split. One without a patient is left out.

        With `refit`, a kept rule gives way where it would leave a split empty.
        """
        named = {table for image in self.images if image.patient_id for table in image.tables}
        named |= {place for place, table in enumerate(self.tables) if self._names_patients(table)}
        if anonymous := [table for place, table in enumerate(self.tables) if place not in named]:
            raise FirstreadError(f"{anonymous[0].name or 'The table'} {NO_PATIENT_IDS}")
        splitter = self.splitter()
        splits = splitter.splits(rule := kept if kept and not refit else splitter.rule(settings, kept))
        images = [image.in_split(splits[image.listing.patient]) for image in self.images if image.patient_id]
        left_out = [image.left_out(Reason.NO_PATIENT) for image in self.images if not image.patient_id]
        return replace(self, images=images, left_out=self.left_out + left_out, split_rule=rule)

    def _names_patients(self, table: SourceTable) -> bool:
        return any(listing.patient_id for listing in self.listings if listing.table == table.name)

    def about(self, findings: Collection[str]) -> "Studies":
        """Without the labels, boxes and masks of other findings."""

        def narrowed(image: StudyImage) -> StudyImage:
            if all(name in findings for name in (*image.labels, *image.drawn)):
                return image
            return replace(
                image,
                labels={name: value for name, value in image.labels.items() if name in findings},
                boxes=[box for box in image.boxes if box.finding in findings],
                masks=[mask for mask in image.masks if (mask.finding or UNNAMED) in findings],
            )

        return self.mapped(narrowed)

    def naming_masks(self, finding: str) -> "Studies":
        """Masks that name no finding are taken to show this one."""

        def named(image: StudyImage) -> StudyImage:
            labels = {name or finding: value for name, value in sorted(image.labels.items())}
            masks = [replace(mask, finding=mask.finding or finding) for mask in image.masks]
            return replace(image, labels=labels, masks=masks)

        return self.mapped(named)

    def mapped(self, change: Callable[[StudyImage], StudyImage]) -> "Studies":
        return replace(self, images=[change(image) for image in self.images])
