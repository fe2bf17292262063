"""The one path from tables to studies. Every command that reads images with their truth goes through it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row
from firstread.datasets.files import LeftOut, Reason, in_table_order, require_images, stamps
from firstread.datasets.label_cells import ABSENT, finding_name
from firstread.datasets.locations import Datasets, dataset_list
from firstread.datasets.mixing import mixed
from firstread.datasets.sources import columns_in, source_rows
from firstread.datasets.splits import Listing, leak, patient_set, stated_split
from firstread.datasets.studies import UNNAMED, SourceTable, Studies, StudyImage
from firstread.datasets.targets import TargetColumns, region
from firstread.images import View
from firstread.lexicon import Lexicon
from firstread.reports import Labeller
from firstread.settings.data import DataSettings

_NO_FINDING = ("", "normal", "no_finding")


def read_studies(
    datasets: Datasets, settings: DataSettings, lexicon: Lexicon, *, new_findings: bool = False
) -> Studies:
    """With the splits that the tables state. `new_findings` takes any 0/1 column beside reports for a finding."""
    locations, labeller = dataset_list(datasets), Labeller(lexicon)
    folders = _short_names([place if storage.is_folder(place) else storage.parent(place) for place in locations])
    names, parts = _short_names(locations, at_least=2) if locations[1:] else [""], []
    for place, (location, own) in enumerate(zip(locations, _settings_for_each(locations, settings), strict=True)):
        table = _TableReader(location, names[place], own, labeller, new_findings, shares_flags=len(locations) > 1)
        parts.append(table.studies(place, folders[place]))
    return mixed(parts)


def _short_names(locations: list[str], at_least: int = 1) -> list[str]:
    """As few of the last parts of each path as tell different ones apart."""
    paths, depth = [PurePosixPath(location).parts[1:] for location in locations], at_least
    while len({path[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return ["/".join(path[-depth:]) for path in paths]


def _settings_for_each(locations: list[str], settings: DataSettings) -> list[DataSettings]:
    """Of several tables, each takes the --column flags that fit it."""
    if len(locations) == 1 or not settings.columns:
        return [settings] * len(locations)
    fitting = [columns_in(location, settings.columns, settings.encoding) for location in locations]
    for ours, theirs in settings.columns.items():
        if not any(ours in columns for columns in fitting):
            raise FirstreadError(f"--column {ours}={theirs} fits none of the tables: they have no such column.")
    return [replace(settings, columns=columns) for columns in fitting]


class _TableReader:
    def __init__(
        self,
        location: str,
        name: str,
        settings: DataSettings,
        labeller: Labeller,
        new_findings: bool,
        *,
        shares_flags: bool,
    ) -> None:
        self.location, self.name, self.settings, self.labeller = location, name, settings, labeller
        self.rows, self.files = self._rows(settings.images)
        if shares_flags and settings.images and not self._present():
            # --images was meant for another table.
            self.rows, self.files = self._rows(None)
        require_images(location, bool(present := self._present()))
        self.targets = TargetColumns(present, labeller, new_findings=new_findings)
        if not self.targets.kinds:
            raise FirstreadError(
                f"{location} has no column 'report', and nothing else to learn from or compare with: no 0/1 column for "
                "a finding; no finding, x, y, width and height; and no mask. Name yours with --column NAME=THEIRS, "
                "as in --column report=THEIRS."
            )
        self._folder = storage.parent(location)
        self._texts: dict[str, str] = {}

    def _rows(self, images: str | None) -> tuple[list[Row], dict[str, tuple[int, int]]]:
        columns, encoding = self.settings.columns, self.settings.encoding
        rows = list(source_rows(self.location, images=images, columns=columns, encoding=encoding))
        return rows, stamps(row[name] for row in rows for name in ("image", "mask"))

    def _present(self) -> list[Row]:
        return [row for row in self.rows if row["image"] in self.files]

    def studies(self, place: int, folder_name: str) -> Studies:
        listings = [Listing(self.name, row.number, self._patient(row), stated_split(row)) for row in self.rows]
        by_image, left_out = self._by_image(listings)
        images = [self._image([row for row, _ in own], own[0][1], place, folder_name) for own in by_image.values()]
        if self.targets.kinds & {"boxes", "masks"} and "reports" not in self.targets.kinds:
            self._mark_empty_regions(images)
        patients = patient_set(listing.patient_id for listing in listings)
        fingerprint = storage.fingerprint([row.cells for row in self.rows], self.files)
        table = SourceTable(self.location, self.name, self.targets.kinds, self.targets.findings, patients, fingerprint)
        size = sum(self.files[image.location][0] for image in images)
        return Studies([table], images, listings, in_table_order(left_out), size, self.targets.notes)

    def _patient(self, row: Row) -> str:
        if row["patient_id"] or not self.settings.one_study_per_patient:
            return row["patient_id"]
        # A moved archive keeps this stand-in.
        return row["study_id"] or row["image"].removeprefix(self._folder)

    def _by_image(self, listings: list[Listing]) -> tuple[dict[str, list[tuple[Row, Listing]]], list[LeftOut]]:
        by_image: dict[str, list[tuple[Row, Listing]]] = defaultdict(list)
        left_out, unmasked = [], set()

        def leave_out(row: Row, reason: Reason, detail: str = "") -> None:
            left_out.append(LeftOut(row.number, reason, detail, row["image"], self.name))

        for row, listing in zip(self.rows, listings, strict=True):
            earlier = by_image.get(image := row["image"], [])
            if earlier and (first := earlier[0][1]).split and listing.split not in ("", first.split):
                raise leak("image", first, listing)
            if image not in self.files:
                leave_out(row, Reason.MISSING_IMAGE)
            elif "masks" in self.targets.kinds and row["mask"] and row["mask"] not in self.files:
                leave_out(row, Reason.MISSING_MASK)
                unmasked.add(image)
            elif twin := next((other for other, _ in earlier if region(other) == region(row)), None):
                leave_out(row, Reason.DUPLICATE_ROW, f"The image of row {twin.number}.")
            else:
                by_image[image].append((row, listing))
        # An image that lost one of its masks would count the lesion as healthy lung.
        for row, _ in (each for image in sorted(unmasked) for each in by_image.pop(image, [])):
            leave_out(row, Reason.MISSING_MASK)
        return by_image, left_out

    def _image(self, rows: Sequence[Row], listing: Listing, place: int, folder_name: str) -> StudyImage:
        first, report = rows[0], None
        if "reports" in self.targets.kinds:
            report = self._texts.setdefault(text := first["report"], text)
        # Without ids, the images of a patient that share a report are one study.
        same_study = storage.fingerprint(first["image"].removeprefix(self._folder) if report is None else report)[:8]
        return StudyImage(
            location=first["image"],
            listing=listing,
            tables=(place,),
            study_id=first["study_id"] or (listing.patient_id and f"{listing.patient_id}:{same_study}"),
            site=first["site"] or folder_name,
            view=View.parse(first["view"]),
            report=report,
            labels=self.targets.labels(rows),
            boxes=self.targets.boxes(rows),
            masks=self.targets.masks(rows),
            cells={name: first.text(name) for name in first.cells if name != "report"},
            has_row=first.source != first["image"],
        )

    def _mark_empty_regions(self, images: list[StudyImage]) -> None:
        """A table of regions lists an image that has none with its box or mask left blank."""
        drawn = sorted({name for image in images for name in image.drawn})
        for image in images:
            if not image.drawn and not image.labels:
                named = finding_name(image.cells.get("finding", ""), self.labeller)
                image.labels = {name: ABSENT for name in drawn if named in (name, *_NO_FINDING) or name == UNNAMED}
