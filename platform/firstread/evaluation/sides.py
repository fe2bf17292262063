"""How often drafts and suggestions give a side, and how often it is the one that the report or a drawn region gives."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from firstread.datasets.annotations import NO_REPORT, Annotations, Targets
from firstread.datasets.places import SIDES, stated_places, zone_shares
from firstread.evaluation.examples import Example
from firstread.inference.reader import Observation, Reader
from firstread.metrics.bootstrap import bootstrap
from firstread.metrics.classification import patients_in, ratio
from firstread.metrics.small_samples import share_limits
from firstread.reports import FineLabel


class SideCase(NamedTuple):
    """A finding that was stated or suggested, that is there, and whose side is known."""

    finding: str
    patient: str
    in_draft: bool
    side_right: bool | None
    """None where no side was given."""
    zone_right: bool | None
    """Whether the lung zone that holds most of the heat map holds the finding. None where its zone is not known."""


def side_cases(reader: Reader, observation: Observation, row: int, example: Example) -> Iterator[SideCase]:
    if not example.facts.report and not example.regions:
        return
    decision = reader.decide(observation, row)
    labels = [FineLabel.parse(text) for text in (*decision.labels, *(text for _, text in decision.suggested))]
    if not labels:
        return
    report = reader.database.phraser.read(example.facts.report).report if example.facts.report else NO_REPORT
    known = Annotations([report], [Targets.of({}, example.regions)], reader.lexicon, np.zeros(1, dtype=np.int64))
    truth = stated_places(known, [label.finding for label in labels])
    for place, (label, side, zones) in enumerate(zip(labels, truth.sides[0].tolist(), truth.zones[0], strict=True)):
        if side >= 0:
            shares = zone_shares(observation.heat_maps[row, observation.findings.index(label.finding)])
            yield SideCase(
                label.finding,
                example.facts.patient,
                in_draft=place < len(decision.labels),
                side_right=None if set(SIDES).isdisjoint(label.modifiers) else SIDES[side] in label.modifiers,
                zone_right=None if zones.min() < 0 else bool(zones.flat[shares.argmax()]),
            )


def score_sides(cases: Sequence[SideCase]) -> dict[str, Any]:
    given, right, in_draft, zoned, zone_right = np.array(
        [
            (case.side_right is not None, case.side_right, case.in_draft, case.zone_right is not None, case.zone_right)
            for case in cases
        ],
        dtype=bool,
    ).T
    fractions = {
        "coverage": (given, np.ones_like(given)),
        "accuracy": (right, given),
        "draft_accuracy": (right & in_draft, given & in_draft),
        "zone_accuracy": (zone_right, zoned),
    }
    patients, names = np.array([case.patient for case in cases]), np.array([case.finding for case in cases])
    estimates = bootstrap(
        lambda weights: {name: ratio(above @ weights, below @ weights) for name, (above, below) in fractions.items()},
        patients,
    )
    for name, (_, below) in fractions.items():
        estimates.limits[name] = share_limits(estimates.values[name], patients_in(below[:, None], patients)[0])

    def counts(chosen: np.ndarray) -> dict[str, int]:
        flags = {"cases": chosen, "given": given, "right": right, "in_drafts": given & in_draft}
        flags |= {"right_in_drafts": right & in_draft, "with_zone": zoned, "right_zone": zone_right}
        return {name: int((flag & chosen).sum()) for name, flag in flags.items()}

    return {
        **counts(np.ones_like(given)),
        **estimates.entries(*fractions),
        "findings": {name: counts(names == name) for name in sorted(set(names.tolist()))},
    }
