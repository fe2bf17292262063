"""What fine-tuning takes from a set of studies: its findings, a share of its patients, and their shards as films."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from firstread.core.errors import FirstreadError, suggestion
from firstread.datasets.annotations import REGION_SIDE, Targets
from firstread.datasets.label_cells import ABSENT, finding_name
from firstread.datasets.shards import Shards
from firstread.datasets.studies import UNNAMED, Studies, StudyImage
from firstread.reports import Labeller
from firstread.settings.finetune import Kind
from firstread.training.finetuning import LabelledFilms

LESION = "lesion"
"""What masks show when neither their table nor the user says."""


def draw_patients(patients: Sequence[str], fraction: float, seed: int) -> set[str]:
    """At least one patient. Whatever the rows' order, a smaller fraction's patients are among a larger one's."""
    everyone = sorted(set(patients))
    count = math.ceil(Fraction(str(fraction)) * len(everyone))
    return {everyone[place] for place in np.random.default_rng(seed).permutation(len(everyone))[:count]}


def to_learn(kind: Kind, studies: Studies, asked: Sequence[str], labeller: Labeller) -> tuple[Studies, list[str]]:
    """The findings to learn, and the studies with nothing but those findings' labels or regions."""
    wanted, named = list(dict.fromkeys(finding_name(name, labeller) for name in asked)), studies.findings
    if kind == "classifier":
        held = {name for image in studies.images for name in image.labels if "labels" in studies.kinds}
        needs = "a column of 0 and 1 for each finding"
    else:
        held, needs = {name for image in studies.images for name in image.drawn}, "a mask column, or boxes"
        if UNNAMED in held:
            if len(wanted) > 1 or len(held) > 1:
                raise FirstreadError("To segment several findings, name each mask's finding in a `finding` column.")
            named = wanted or [LESION]
            studies, held = studies.naming_masks(named[0]), set(named)
    if not held:
        raise FirstreadError(f"To train a {kind}, the table needs {needs}. Name yours with --column NAME=THEIRS.")
    for name in wanted:
        if name not in held:
            raise FirstreadError(f"The table has nothing on '{name}' for a {kind} to learn.{suggestion(name, held)}")
    findings = wanted or [name for name in named if name in held]
    columns = {name for table in studies.tables if "labels" in table.kinds for name in table.findings}
    columns &= {name for image in studies.images for name in image.labels}

    def for_classifier(image: StudyImage) -> StudyImage:
        return replace(image, report=None, boxes=[], masks=[])

    def for_segmenter(image: StudyImage) -> StudyImage:
        """An image with regions drawn on it lacks the findings that have none, unless those have a column of labels."""
        implied = dict.fromkeys(set(findings) - columns if image.drawn else (), ABSENT)
        absent = {name: ABSENT for name, value in image.labels.items() if value == ABSENT}
        return replace(image, report=None, labels=dict(sorted((implied | absent).items())))

    return studies.mapped(for_classifier if kind == "classifier" else for_segmenter).about(findings), findings


def for_preparation(studies: Studies, patients: set[str]) -> Studies:
    """Of training, only these patients. Held-out images come first, so that a copy of one is what is left out."""
    images = [image for image in studies.images if image.split != "train" or image.patient_id in patients]
    images.sort(key=lambda image: ("test", "val", "train").index(image.split))
    return replace(studies, images=images, listings=[])


@dataclass(frozen=True)
class _Masks:
    """Each image's regions as (C, M, M), unpacked only when asked for."""

    targets: Sequence[Targets]
    findings: list[str]
    side: int

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, indices: np.ndarray) -> np.ndarray:
        masks = np.zeros((len(indices), len(self.findings), self.side, self.side), np.uint8)
        for planes, targets in zip(masks, (self.targets[index] for index in indices), strict=True):
            for name in targets.regions:
                planes[self.findings.index(name)] = targets.region(name)
        return masks


def labelled_films(kind: Kind, shards: Shards, split: str, findings: list[str]) -> LabelledFilms:
    known = shards.annotations(split)
    patients = np.unique(shards.column(split, "patient_id").to_pylist(), return_inverse=True)[1]
    masks = _Masks(known.targets, findings, max(REGION_SIDE, shards.image_size)) if kind == "segmenter" else None
    return LabelledFilms(shards.pixels(split), known.stated(findings, "skip"), patients, masks)
