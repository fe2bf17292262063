"""The phantom set: synthetic films with their reports and true labels, boxes and masks, all drawn from a seed."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from firstread.core import storage
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets.phantom_drawing import ZONES, Build, Lesion, draw_film
from firstread.datasets.splits import SplitRule
from firstread.images.film import Pixels
from firstread.settings.data import DataSettings

PREVALENCE = 0.2
REPEAT_SHARE = 0.25

# For each finding, wordings that state it and wordings that deny it. The impression uses the first.
_WORDINGS = {
    "cardiomegaly": (
        ["{severity} cardiomegaly.", "The heart is {severity}ly enlarged.", "There is {severity} cardiomegaly."],
        ["The heart size is normal.", "No cardiomegaly.", "The heart is not enlarged."],
    ),
    "consolidation": (
        [
            "{side} {lobe} lobe consolidation.",
            "There is consolidation in the {side} {lobe} lobe.",
            "Consolidation is seen in the {side} {lobe} lobe.",
        ],
        ["No consolidation.", "There is no focal consolidation.", "No focal consolidation is seen."],
    ),
    "nodule": (
        [
            "{size} nodule in the {side} {zone} lung.",
            "There is a {size} nodule in the {side} {zone} lung.",
            "A {size} {side} {zone} lung nodule is noted.",
        ],
        ["No nodules.", "No pulmonary nodule is seen.", "There are no suspicious nodules."],
    ),
    "pleural_effusion": (
        [
            "{size} {side} pleural effusion.",
            "There is a {size} {side} pleural effusion.",
            "A {size} {side} effusion is present.",
        ],
        ["No pleural effusion.", "There is no pleural effusion.", "No effusion is seen."],
    ),
    "pneumothorax": (
        ["{size} {side} pneumothorax.", "There is a {size} {side} pneumothorax.", "{size} pneumothorax on the {side}."],
        ["No pneumothorax.", "There is no evidence of pneumothorax.", "Negative for pneumothorax."],
    ),
    "endotracheal_tube": (
        ["Endotracheal tube in place.", "An endotracheal tube is present.", "ET tube is in place."],
        [],
    ),
}
FINDINGS = tuple(_WORDINGS)
BOX_COLUMNS = ("finding", "x", "y", "width", "height")
# These name findings whatever the film shows, as real requests do.
_INDICATIONS = ("Cough.", "Chest pain.", "Short of breath.", "Evaluate for pneumothorax.", "Fever, rule out effusion.")


@dataclass(frozen=True)
class PhantomStudy:
    patient: int
    visit: int
    lesions: list[Lesion]
    pixels: Pixels
    masks: list[NDArray[np.bool_]]
    """One for each lesion."""
    report: str

    @property
    def labels(self) -> list[int]:
        """In the order of FINDINGS."""
        return [int(any(lesion.finding == finding for lesion in self.lesions)) for finding in FINDINGS]

    @property
    def boxes(self) -> list[list[Any]]:
        """In the order of BOX_COLUMNS."""
        return [[lesion.finding, *_box(mask)] for lesion, mask in zip(self.lesions, self.masks, strict=True)]


def draw_studies(patients: Iterable[int], seed: int) -> Iterator[PhantomStudy]:
    for number in patients:
        random = np.random.default_rng([seed, number])
        build = Build.draw(random)
        for visit in range(1 + (random.random() < REPEAT_SHARE)):
            lesions = draw_lesions(random)
            pixels, masks = draw_film(build, lesions, random)
            yield PhantomStudy(number, visit + 1, lesions, pixels, masks, write_report(lesions, random))


def write_phantoms(folder: Location, patients: int, seed: int, **fractions: Any) -> str:
    """Write the images, pairs.csv, labels.csv, boxes.csv and masks.csv. Returns the location of pairs.csv."""
    folder = storage.absolute(folder)
    names = [f"phantom{number:05d}" for number in range(patients)]
    splits = SplitRule.by_count(names, DataSettings(seed=seed, **fractions))
    tables: dict[str, list[list[Any]]] = {"pairs": [], "labels": [], "boxes": [], "masks": []}
    for study in draw_studies(range(patients), seed):
        patient = names[study.patient]
        study_id = f"{patient}-{study.visit}"
        film = [_save(folder, f"images/{study_id}.png", study.pixels), patient, splits.draw(patient), 1]
        tables["pairs"].append([*film, study_id, "PA", study.report])
        tables["labels"].append([*film, *study.labels])
        tables["boxes"] += [[*film, *box] for box in study.boxes]
        for lesion, mask in zip(study.lesions, study.masks, strict=True):
            tables["masks"].append(
                [*film, lesion.finding, _save(folder, f"masks/{study_id}-{lesion.finding}.png", mask)]
            )
    headers = {
        "labels": FINDINGS,
        "boxes": BOX_COLUMNS,
        "masks": ("finding", "mask"),
        "pairs": ("study_id", "view", "report"),
    }
    for name, header in headers.items():
        write_csv(
            storage.join(folder, f"{name}.csv"), ["image", "patient_id", "split", "synthetic", *header], tables[name]
        )
    return storage.join(folder, "pairs.csv")


def draw_lesions(random: np.random.Generator) -> list[Lesion]:
    lesions: list[Lesion] = []
    for finding in FINDINGS:
        if random.random() >= PREVALENCE:
            continue
        side = None if finding in ("cardiomegaly", "endotracheal_tube") else _pick(random, ("left", "right"))
        zone = None
        if finding == "consolidation":
            zone = _pick(random, ("upper", "lower"))
        elif finding == "nodule":
            taken = [lesion.zone for lesion in lesions if lesion.side == side]
            zone = _pick(random, [zone for zone in ZONES if zone not in taken])
        lesions.append(Lesion(finding, side, zone, large=random.random() < 0.5))
    return lesions


def write_report(lesions: list[Lesion], random: np.random.Generator) -> str:
    by_finding = {lesion.finding: lesion for lesion in lesions}
    findings = []
    for finding in random.permutation(FINDINGS).tolist():
        stated, denied = _WORDINGS[finding]
        if finding in by_finding:
            findings.append(_sentence(_pick(random, stated), by_finding[finding]))
        elif denied and (random.random() < 0.7 or finding == "pneumothorax"):
            findings.append(_pick(random, denied))
    summary = [_sentence(_WORDINGS[lesion.finding][0][0], lesion) for lesion in lesions]
    impression = " ".join(summary) or _pick(random, ("No acute cardiopulmonary abnormality.", "Normal chest."))
    return f"INDICATION: {_pick(random, _INDICATIONS)}\nFINDINGS: {' '.join(findings)}\nIMPRESSION: {impression}"


def _sentence(wording: str, lesion: Lesion) -> str:
    text = wording.format(
        side=lesion.side,
        lobe=lesion.zone,
        zone="mid" if lesion.zone == "middle" else lesion.zone,
        size="large" if lesion.large else "small",
        severity="severe" if lesion.large else "mild",
    )
    return text[0].upper() + text[1:]


def _pick(random: np.random.Generator, choices: Sequence[str]) -> str:
    return choices[int(random.integers(len(choices)))]


def _box(mask: NDArray[np.bool_]) -> list[int]:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return [int(value) for value in (columns[0], rows[0], np.ptp(columns) + 1, np.ptp(rows) + 1)]


def _save(folder: str, name: str, pixels: NDArray[Any]) -> str:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=1)
    storage.write_bytes(storage.join(folder, name), encoded.getvalue())
    return name
