"""How many of a model's likely true findings survive what exports do to a film."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firstread.core.errors import RefusedImage
from firstread.evaluation.examples import Example, Examples
from firstread.evaluation.observer import Observer
from firstread.evaluation.outcomes import ABSENT
from firstread.evaluation.sample import Sample
from firstread.images import load_film
from firstread.images.changes import CHANGES, Change
from firstread.images.film import Pixels
from firstread.inference.base import in_lanes
from firstread.metrics.bootstrap import bootstrap
from firstread.metrics.classification import ratio
from firstread.metrics.small_samples import share_limits

LIKELY = 0.5
MOST_FILMS = 48
"""Of each site. Each is read once more for each change."""
_SHARES = ("halved", "halved_unwarned", "absent", "warned", "refused")


def score_steadiness(observer: Observer, examples: Examples, sample: Sample, most: int = MOST_FILMS) -> dict[str, Any]:
    """For each change, shares of the cases: true findings with a probability of LIKELY or more. Empty without any."""
    outcomes = sample.outcomes()
    likely = (outcomes.truth == 1) & (outcomes.probabilities >= LIKELY)
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(likely.any(axis=1)))[:most])
    loaded = examples.load([sample.indices[row] for row in rows]) if len(rows) else []
    films = {row: each.pixels for row, each in zip(rows.tolist(), loaded, strict=True) if isinstance(each, Example)}
    if not films:
        return {}
    chosen, likely = outcomes.rows(np.array([*films])), likely[[*films]]
    patients = chosen.patients[np.nonzero(likely)[0]]
    after = in_lanes(
        lambda change: _after(change, [*films.values()], observer, sample.findings), iter(CHANGES.values())
    )
    probabilities, calls, warned, refused = (np.array(each)[:, likely] for each in zip(*after, strict=True))
    halved = ~refused & (probabilities <= chosen.probabilities[likely] / 2)
    flags = dict(zip(_SHARES, (halved, halved & ~warned, ~refused & (calls == ABSENT), warned, refused), strict=True))
    estimates = bootstrap(
        lambda weights: {name: ratio(each @ weights, weights.sum(axis=0)) for name, each in flags.items()}, patients
    )
    for name, shares in estimates.values.items():
        estimates.limits[name] = share_limits(shares, np.full(len(shares), len(set(patients))))
    return {
        "images": len(films),
        "cases": len(patients),
        "changes": {name: estimates.entries(*_SHARES, at=row) for row, name in enumerate(CHANGES)},
    }


def _after(change: Change, films: Sequence[Pixels], observer: Observer, findings: list[str]) -> list[np.ndarray]:
    """The probability, the call, and whether cut-off lungs are warned of or the image refused: each (N, C)."""
    pixels = np.array([_as_loaded(change.apply(film), len(film)) for film in films])
    refusals, cuts = zip(*observer.model.view_check.verdicts(pixels), strict=True)
    seen = observer.observe(pixels)
    calls = observer.without_blind_denials(observer.calls(seen, findings), findings, cuts)
    flags = (np.repeat([[bool(each)] for each in said], len(findings), axis=1) for said in (cuts, refusals))
    return [observer.probabilities(seen, findings), calls, *flags]


def _as_loaded(image: Pixels, size: int) -> Pixels:
    """Black where the loader refuses it, which the view check then does too."""
    try:
        return load_film(image, size).pixels
    except RefusedImage:
        return np.zeros((size, size), np.uint8)
