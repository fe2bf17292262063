"""A page of the model's surest hits, worst misses and worst false alarms, by its own calls. It holds patient data."""

import base64
import io
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import Image

from firstread.core.storage import Location
from firstread.evaluation.examples import Example
from firstread.evaluation.observer import Observer
from firstread.evaluation.outcomes import ABSENT, CALLS, NOT_ASSESSED, PRESENT, SUGGESTED, Outcomes
from firstread.evaluation.pages import write_page
from firstread.evaluation.regions import SIDE
from firstread.evaluation.sites import ScoredSite
from firstread.inference.overlay import draw_overlay

MOST_FINDINGS = 8
MOST_FINDINGS_OF_ALL_SITES = 16
PER_KIND = 2


def _choose(outcomes: Outcomes, column: int, pointed: dict[int, bool]) -> dict[str, list[int]]:
    """Rows for each kind of answer, the most extreme first. `pointed` is known for the rows that have a region."""
    falling = np.argsort(-outcomes.probabilities[:, column], kind="stable")
    cases, others = (falling[outcomes.truth[falling, column] == value].tolist() for value in (1, 0))
    calls = outcomes.calls[:, column]
    if (calls == NOT_ASSESSED).all():
        kinds = {"Cases scored highest": cases, "Cases scored lowest": cases[PER_KIND:][::-1]}
        wrong = {"Non-cases scored highest": others}
    else:
        kinds = {"Hits": [row for row in cases if calls[row] == PRESENT]}
        kinds["Misses"] = [row for row in reversed(cases) if calls[row] != PRESENT]
        wrong = {"False alarms": [row for row in others if calls[row] == PRESENT]}
    if located := [row for row in cases if row in pointed]:
        kinds = {} if len(located) == len(cases) else kinds
        kinds["Peak in the region"] = [row for row in located if pointed[row]]
        kinds["Peak outside it"] = [row for row in located if not pointed[row]]
    return {kind: rows[:PER_KIND] for kind, rows in (kinds | (wrong if others else {})).items()}


def _films(observer: Observer, site: ScoredSite, name: str, rows: list[int]) -> dict[int, dict[str, Any]]:
    """Maps are not kept from the first pass, so these few images are read again."""
    sample, column = site.sample, site.sample.findings.index(name)
    loaded = site.task.examples.load([sample.indices[row] for row in rows]) if rows else []
    shown = {row: example for row, example in zip(rows, loaded, strict=True) if isinstance(example, Example)}
    if not shown:
        return {}
    observation = observer.observe(np.array([example.pixels for example in shown.values()]))
    films = {}
    for place, (row, example) in enumerate(shown.items()):
        picture = Image.fromarray(example.pixels).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        grid, (x, y) = observer.locate(observation, place, name)
        call, region = sample.calls[row][column], example.regions.get(name)
        # Where a region is scored by its peak, the peak is shown whatever the call.
        peak = None if call == ABSENT and region is None else (x, y)
        drawn = draw_overlay(picture, grid, peak, region, call=CALLS[call])
        drawn.save(encoded := io.BytesIO(), "JPEG", quality=85)
        films[row] = {
            "jpeg": base64.b64encode(encoded.getvalue()).decode(),
            "probability": sample.probabilities[row][column],
            "call": "suggested" if call == SUGGESTED else CALLS[call].value,
            "name": PurePosixPath(example.facts.image).name,
        }
    return films


def _findings(observer: Observer, site: ScoredSite, most: int) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """The films of the findings with most cases, and of those that the model assesses before the rest."""
    outcomes = site.sample.outcomes()
    cases = (outcomes.truth == 1).sum(axis=0)

    def rank(column: int) -> tuple[bool, int]:
        return outcomes.findings[column] not in observer.thresholds, -cases[column]

    findings = {}
    for column in sorted(np.flatnonzero(cases).tolist(), key=rank)[:most]:
        name, located = outcomes.findings[column], enumerate(site.sample.located)
        pointed = {row: region.pointed for row, regions in located for region in regions if region.finding == name}
        chosen = _choose(outcomes, column, pointed)
        films = _films(observer, site, name, sorted({row for rows in chosen.values() for row in rows}))
        findings[name] = {kind: [films[row] for row in rows if row in films] for kind, rows in chosen.items()}
    return findings


def write_gallery(location: Location, observer: Observer, sites: Sequence[ScoredSite]) -> None:
    most = int(np.clip(MOST_FINDINGS_OF_ALL_SITES // len(sites), 1, MOST_FINDINGS))
    shown = {site.task.site: _findings(observer, site, most) for site in sites}
    write_page(location, "gallery.html", sites=shown, synthetic=observer.model.manifest.synthetic)
