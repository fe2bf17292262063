"""Images with their truth, from a user's table or from a run's shards, loaded a batch at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from firstread.core.errors import ChildImage, RefusedImage
from firstread.core.threads import loading_threads
from firstread.datasets.annotations import NO_REPORT, Annotations, Targets
from firstread.datasets.decoding import decode_image
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut, Reason
from firstread.datasets.shards import Shards
from firstread.datasets.studies import StudyImage
from firstread.evaluation.regions import SIDE
from firstread.images.film import Edge
from firstread.lexicon import Lexicon
from firstread.reports import LabelledReport, Labeller

_NOT_FOR_CHILDREN = "The model was not validated on children. See --allow-children."


class Facts(NamedTuple):
    """What is kept of an image once the model has read it."""

    row: int
    image: str
    patient: str
    view: str
    report: str | None
    groups: dict[str, str]
    table: str = ""
    """Its table's name, where there are several."""

    def left_out(self, reason: Reason, detail: str) -> LeftOut:
        return LeftOut(self.row, reason, detail, self.image, self.table)


class Example(NamedTuple):
    facts: Facts
    pixels: np.ndarray
    truth: np.ndarray
    """1, 0 or -1 (not known) for each finding that is scored."""
    regions: dict[str, np.ndarray]
    """A mask for each finding whose place is known. It is empty where the finding is absent."""
    cut_off: tuple[Edge, ...] = ()


class Examples(Protocol):
    def __len__(self) -> int: ...

    def load(self, indices: Sequence[int]) -> Sequence[Example | LeftOut]: ...


@dataclass(frozen=True)
class ScoredFindings:
    """The findings that are scored at a site, and where their truth comes from."""

    findings: list[str]
    labelled: frozenset[str]
    """Those with a column of labels, which outranks the report even where it is blank."""
    with_regions: frozenset[str]
    lexicon: Lexicon

    def example(self, facts: Facts, pixels: np.ndarray, report: LabelledReport, targets: Targets) -> Example | LeftOut:
        stated = Annotations([report], [targets], self.lexicon, np.zeros(1, int)).stated(self.findings, "skip")[0]
        for column, name in enumerate(self.findings):
            if name in self.labelled or name not in self.lexicon.findings:
                stated[column] = targets.labels.get(name, -1)
        if report.status != "ok" and (stated < 0).all():
            cause = (
                report.reason
                if facts.report is not None
                else "It has no label or region for any finding that is being scored."
            )
            return facts.left_out(Reason.UNLABELLED, cause or "")
        regions = {
            name: np.zeros((SIDE, SIDE), bool) for name in sorted(self.with_regions) if targets.labels.get(name) == 0
        }
        regions |= {name: _at_side(targets.region(name)) for name in targets.regions if name in self.with_regions}
        return Example(facts, pixels, stated, regions)


def _at_side(region: np.ndarray) -> np.ndarray:
    return region if len(region) == SIDE else np.asarray(Image.fromarray(region).resize((SIDE, SIDE)))


class ShardExamples:
    def __init__(
        self, shards: Shards, split: str, places: np.ndarray, scored: ScoredFindings, by: Sequence[str], children: bool
    ) -> None:
        """Of the images at `places` in the split."""
        self._rows, self._pixels, self._annotations = (
            shards.rows(split),
            shards.pixels(split),
            shards.annotations(split),
        )
        self._places, self._scored, self._by = places, scored, by
        self._refused = shards.column(split, "_child").to_numpy() & (not children)

    def __len__(self) -> int:
        return len(self._places)

    def load(self, indices: Sequence[int]) -> list[Example | LeftOut]:
        places, known = self._places[list(indices)], self._annotations
        examples: list[Example | LeftOut] = []
        for place, row, pixels in zip(places, self._rows.take(places).to_pylist(), self._pixels[places], strict=True):
            groups = {column: row[column] for column in self._by}
            facts = Facts(row["row"], row["image"], row["patient_id"], row["view"], row["report"], groups)
            if self._refused[place]:
                examples.append(facts.left_out(Reason.CHILD, _NOT_FOR_CHILDREN))
            else:
                examples.append(self._scored.example(facts, pixels, known.reports[place], known.targets[place]))
        return examples


@dataclass(frozen=True)
class TableExamples:
    images: list[StudyImage]
    scored: ScoredFindings
    image_size: int
    by: Sequence[str]
    children: bool

    def __len__(self) -> int:
        return len(self.images)

    def load(self, indices: Sequence[int]) -> list[Example | LeftOut]:
        with ThreadPoolExecutor(loading_threads()) as pool:
            return list(pool.map(self._example, (self.images[index] for index in indices)))

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.scored.lexicon)

    def _example(self, image: StudyImage) -> Example | LeftOut:
        try:
            film, view, regions = decode_image(image, self.image_size, SIDE, children=self.children)
        except ChildImage:
            return image.left_out(Reason.CHILD, _NOT_FOR_CHILDREN)
        except RefusedImage as refusal:
            return image.left_out(Reason.REFUSED_IMAGE, str(refusal))
        if view in REASON_FOR_VIEW:
            return image.left_out(REASON_FOR_VIEW[view])
        groups = {column: image.cells.get(column, "") for column in self.by}
        patient, listing = image.patient_id or image.study_id or image.location, image.listing
        facts = Facts(listing.row, image.location, patient, view.value, image.report, groups, listing.table)
        report = NO_REPORT if image.report is None else self._labeller.label(image.report)
        return self.scored.example(facts, film.pixels, report, Targets.of(image.labels, regions))
