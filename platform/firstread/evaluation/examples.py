"""Images with their truth, from a user's table or from a run's shards, loaded a batch at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from firstread.core.errors import FirstreadError
from firstread.core.threads import loading_threads
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut, Reason
from firstread.datasets.label_cells import finding_name
from firstread.datasets.labelled import Box, Case
from firstread.datasets.shards import Shards
from firstread.evaluation.regions import SIDE
from firstread.images import Film, View, load_film
from firstread.reports import Labeller
from firstread.reports.targets import binary_truth, finding_targets

_NOTHING = ("", "normal", "no_finding")


class Facts(NamedTuple):
    """What is kept of an image once the model has read it."""

    row: int
    image: str
    patient: str
    view: str
    report: str | None
    groups: dict[str, str]


class Example(NamedTuple):
    facts: Facts
    pixels: np.ndarray
    truth: np.ndarray
    """1, 0 or -1 (not known) for each finding that is scored."""
    regions: dict[str, np.ndarray]
    """A mask for each finding whose place is known. It is empty where the finding is absent."""


class Examples(Protocol):
    def __len__(self) -> int: ...

    def load(self, indices: Sequence[int]) -> Sequence[Example | LeftOut]: ...


class ShardExamples:
    def __init__(self, shards: Shards, split: str, findings: list[str], by: Sequence[str]) -> None:
        self._rows, self._pixels, self._by = shards.rows(split), shards.pixels(split), by
        self._truth = binary_truth(finding_targets(shards.reports(split), findings))

    def __len__(self) -> int:
        return len(self._rows)

    def load(self, indices: Sequence[int]) -> list[Example]:
        examples = []
        rows = self._rows.take(list(indices)).to_pylist()
        for row, pixels, truth in zip(rows, self._pixels[indices], self._truth[list(indices)], strict=True):
            groups = {column: row[column] for column in self._by}
            facts = Facts(row["row"], row["image"], row["patient_id"], row["view"], row["report"], groups)
            examples.append(Example(facts, pixels, truth, {}))
        return examples


@dataclass(frozen=True)
class Truth:
    """Where a table's truth comes from, for the findings that are scored."""

    findings: list[str]
    from_reports: frozenset[str]
    with_regions: frozenset[str]
    unnamed: str | None
    """The finding that masks without one show."""
    labeller: Labeller


@dataclass(frozen=True)
class TableExamples:
    cases: list[Case]
    truth: Truth
    image_size: int
    by: Sequence[str]
    region_side: int = SIDE

    def __len__(self) -> int:
        return len(self.cases)

    def load(self, indices: Sequence[int]) -> list[Example | LeftOut]:
        with ThreadPoolExecutor(loading_threads()) as pool:
            return list(pool.map(self._example, (self.cases[index] for index in indices)))

    def _example(self, case: Case) -> Example | LeftOut:
        try:
            film = load_film(case.image, self.image_size)
            masks = [
                (mask.finding or self.truth.unnamed, mask.load(case.image, self.region_side)) for mask in case.masks
            ]
        except (FirstreadError, OSError) as refusal:
            return LeftOut(case.row, Reason.REFUSED_IMAGE, str(refusal), case.image)
        stated_view = View.parse(case.cells.get("view", ""))
        view = film.view if stated_view is View.UNKNOWN else stated_view
        if view in REASON_FOR_VIEW:
            return LeftOut(case.row, REASON_FOR_VIEW[view], "", case.image)

        boxes = [(box.finding, _box_mask(box, case, film, self.region_side)) for box in case.boxes]
        regions = self._regions(case, [*masks, *boxes])
        labels = {name: int(mask.any()) for name, mask in regions.items()} | dict(case.labels)
        truth = np.array([labels.get(name, -1) for name in self.truth.findings], np.int8)
        if self.truth.from_reports:
            report = self.truth.labeller.label(case.report or "")
            if report.status != "ok" and (truth < 0).all():
                return LeftOut(case.row, Reason.UNLABELLED, report.reason or "", case.image)
            read = binary_truth(finding_targets([report], self.truth.findings))[0]
            truth = np.where([name in self.truth.from_reports for name in self.truth.findings], read, truth)
        elif (truth < 0).all():
            return LeftOut(case.row, Reason.UNLABELLED, "It has no label or region for a finding in use.", case.image)
        groups = {column: case.cells[column] for column in self.by}
        patient = case.patient_id or case.study_id or case.image
        return Example(
            Facts(case.row, case.image, patient, view.value, case.report, groups), film.pixels, truth, regions
        )

    def _regions(self, case: Case, drawn: list[tuple[str | None, np.ndarray]]) -> dict[str, np.ndarray]:
        absent = [name for name in sorted(self.truth.with_regions) if case.labels.get(name) == 0]
        if not drawn and not case.labels and case.report is None:
            # A table of regions lists an image that has none with its box or mask left blank.
            named = finding_name(case.cells.get("finding", ""), self.truth.labeller)
            absent = [name for name in sorted(self.truth.with_regions) if named in (name, *_NOTHING)]
        regions = dict.fromkeys(absent, np.zeros((self.region_side, self.region_side), bool))
        for name, mask in drawn:
            if name and name in self.truth.with_regions:
                regions[name] = mask | regions.get(name, False)
        return regions


def _box_mask(box: Box, case: Case, film: Film, side: int) -> np.ndarray:
    """The pixels whose centres are in the box, and always the one at its own centre."""
    spans = []
    for start, length, whole in ((box.y, box.height, film.height), (box.x, box.width, film.width)):
        middle = (start + length / 2) / whole * side
        if not 0 <= middle < side:
            raise FirstreadError(
                f"A box for the image of row {case.row} lies outside its {film.width} x {film.height} pixels. "
                "Boxes are in pixels of the image as given; scale them if the images were resized."
            )
        spans.append(np.abs(np.arange(side) + 0.5 - middle) <= max(length / whole * side / 2, 0.5))
    return np.outer(*spans)
