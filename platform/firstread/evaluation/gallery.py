"""A page of the model's surest hits, worst misses and worst false alarms. It holds patient data."""

import base64
import io
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import Image

from firstread.core.storage import Location
from firstread.evaluation.examples import Example, Examples
from firstread.evaluation.findings import Threshold
from firstread.evaluation.observer import Observer
from firstread.evaluation.pages import write_page
from firstread.evaluation.regions import SIDE
from firstread.evaluation.sample import Sample
from firstread.inference.overlay import draw_overlay

MOST_FINDINGS = 8
PER_KIND = 2


def _choose(sample: Sample, column: int, threshold: Threshold | None) -> dict[str, list[int]]:
    """Rows of the sample for each kind of answer, the most extreme first."""
    falling = sorted(range(len(sample.facts)), key=lambda row: -sample.probabilities[row][column])
    cases, others = ([row for row in falling if sample.truth[row][column] == value] for value in (1, 0))
    called = {row for row in falling if threshold and sample.probabilities[row][column] >= threshold.value}
    name = sample.findings[column]
    pointed = {row: region.pointed for row in cases for region in sample.located[row] if region.finding == name}
    if pointed:
        kinds = {"Peak in the region": [row for row in pointed if pointed[row]]}
        kinds["Peak outside it"] = [row for row in pointed if not pointed[row]]
    elif threshold:
        kinds = {"Hits": [row for row in cases if row in called]}
        kinds["Misses"] = [row for row in reversed(cases) if row not in called]
    else:
        kinds = {"Cases scored highest": cases, "Cases scored lowest": cases[PER_KIND:][::-1]}
    if others and threshold:
        kinds["False alarms"] = [row for row in others if row in called]
    elif others:
        kinds["Others scored highest"] = others
    return {kind: rows[:PER_KIND] for kind, rows in kinds.items()}


def _films(observer: Observer, examples: Examples, sample: Sample, name: str, rows: list[int]) -> list[dict[str, Any]]:
    """Maps are not kept from the first pass, so these few images are read again."""
    loaded = examples.load([sample.indices[row] for row in rows]) if rows else []
    shown = [example for example in loaded if isinstance(example, Example)]
    if not shown:
        return []
    observation = observer.observe(np.array([example.pixels for example in shown]))
    probabilities = observer.probabilities(observation, [name])[:, 0]
    films = []
    for row, example in enumerate(shown):
        picture = Image.fromarray(example.pixels).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        grid, peak = observer.locate(observation, row, name)
        drawn = draw_overlay(picture, grid, (peak[0], peak[1]), example.regions.get(name))
        drawn.save(encoded := io.BytesIO(), "JPEG", quality=85)
        jpeg = base64.b64encode(encoded.getvalue()).decode()
        films.append({"jpeg": jpeg, "probability": probabilities[row], "name": PurePosixPath(example.facts.image).name})
    return films


def write_gallery(
    location: Location, observer: Observer, examples: Examples, sample: Sample, thresholds: dict[str, Threshold]
) -> None:
    cases = (sample.outcomes().truth == 1).sum(axis=0)
    findings = {}
    for column in np.argsort(-cases, kind="stable")[: min(MOST_FINDINGS, np.count_nonzero(cases))]:
        name = sample.findings[column]
        chosen = _choose(sample, column, thresholds.get(name))
        findings[name] = {kind: _films(observer, examples, sample, name, rows) for kind, rows in chosen.items()}
    write_page(location, "gallery.html", findings=findings, synthetic=observer.model.manifest.synthetic)
