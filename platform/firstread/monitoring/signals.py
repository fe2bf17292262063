"""What is measured on some films, and when that is an alert.

Each signal is a share of the films beside the share that was expected. It alerts only where the gap is both large
enough to matter and beyond chance: a large week shows gaps that are real and harmless, and a small one gaps that are
not real.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from scipy.stats import hypergeom

from firstread.evaluation.outcomes import ABSENT, PRESENT
from firstread.images.statistics import STATISTICS
from firstread.inference.reference import Distribution, FindingReference, Reference
from firstread.monitoring.log import Fate, Log

SHIFT = 0.25
"""The share of the films that must have moved across one value of a statistic or a score."""
RATE_FACTOR, RATE_GAP = 3, 0.03
"""A rate must have changed by this factor, and by this much."""
OUTSIDE, USUALLY_OUTSIDE = 0.5, 1 / 3
"""The share of a device's films beyond the outermost twentieth of the baseline. A device that made a seventh of the
baseline's films, and all those of that twentieth, has about the second."""
FAILING, USUALLY_FAILING = 0.1, 0.05
NOT_FRONTAL, USUALLY_NOT_FRONTAL = 0.75, 0.55
"""Where tags do not name the view, about half of all chest films are laterals."""
FALSE_ALERTS = 0.01
"""For each week, shared among all of its tests."""

_FILMS_PER_PATIENT = 2
"""Readings name no patient, and a ward's daily films are not independent, so the tests count films at this discount."""
_KNOWN_WELL = 10_000
# A film must pass a cut by this much, lest one grey level or a negligible probability count as a move.
_SLACK = dict.fromkeys(STATISTICS, 0.008) | {"contrast": 0.004, "local_contrast": 0.002}
_SCORE_SLACK = 0.005

Kind = Literal["images", "scores", "calls", "outside", "refusals", "auc", "denials", "false_alarms"]
Against = Literal["calibration", "first_films", "limit"]


class Signal(msgspec.Struct, frozen=True):
    kind: Kind
    name: str
    """The statistic, finding or kind of refusal."""
    against: Against
    films: int
    found: float
    expected: float
    """Shares of the films. With a `cut`, of those above it, or for `outside` beyond it."""
    matters: bool
    chance: float = 1.0
    """How often luck alone gives such a gap, allowing for the choice of the cut. Worked out only if it matters."""
    cut: float | None = None

    @property
    def gap(self) -> float:
        return self.found - self.expected

    @property
    def key(self) -> tuple[str, str, str, bool]:
        return self.kind, self.name, self.against, self.gap > 0


def chance_of(found: float, count: float, expected: float, of: float) -> float:
    """Fisher's exact test of two shares, on both sides."""
    count, of = max(1, round(count / _FILMS_PER_PATIENT)), max(1, round(of))
    hits = round(found * count)
    drawn = count + of, hits + round(expected * of), count
    return min(1.0, 2 * float(hypergeom.sf(hits - 1, *drawn) if found > expected else hypergeom.cdf(hits, *drawn)))


def rate_matters(found: float, expected: float) -> bool:
    return abs(found - expected) >= RATE_GAP and max(found, expected) >= RATE_FACTOR * min(found, expected)


class Baseline(NamedTuple):
    reference: Reference
    against: Against

    @classmethod
    def of_first_films(cls, films: Log) -> "Baseline":
        """`films` were all read."""
        findings, unknown = {}, np.full(len(films), -1)
        for name in films.assessed():
            scores, calls = (each[:, films.findings.index(name)] for each in (films.probabilities, films.calls))
            findings[name] = FindingReference.of(scores, calls == PRESENT, calls == ABSENT, unknown)
        measured = zip(STATISTICS, films.statistics.T, strict=True)
        statistics = {name: Distribution.of(values[np.isfinite(values)]) for name, values in measured}
        return cls(Reference(len(films), len(films) // _FILMS_PER_PATIENT, statistics, findings, []), "first_films")

    def _signal(
        self,
        kind: Kind,
        name: str,
        films: int,
        shares: tuple[float, float],
        matters: bool,
        cut: float | None = None,
        cuts: int = 1,
    ) -> Signal:
        found, expected = map(float, shares)
        chance = cuts * chance_of(found, films, expected, self.reference.patients) if matters else 1.0
        return Signal(kind, name, self.against, films, found, expected, bool(matters), min(chance, 1.0), cut)

    def _shift(self, kind: Kind, name: str, values: np.ndarray, usual: Distribution, slack: float) -> Iterator[Signal]:
        """At the cut that most films have crossed, in either direction: Kolmogorov and Smirnov's distance."""
        if not len(values := np.sort(values[np.isfinite(values)])) or not usual.cuts:
            return
        cuts, expected = np.array(usual.cuts), 1 - np.array(usual.shares)
        least, most = (1 - np.searchsorted(values, cuts + edge, "right") / len(values) for edge in (slack, -slack))
        found = np.clip(expected, least, most)
        at = int(np.abs(found - expected).argmax())
        matters = abs(found[at] - expected[at]) >= SHIFT
        yield self._signal(kind, name, len(values), (found[at], expected[at]), matters, usual.cuts[at], len(cuts))

    def _described(self, films: Log) -> Iterator[tuple[str, np.ndarray, Distribution]]:
        for name, values in zip(STATISTICS, films.statistics.T, strict=True):
            if (usual := self.reference.statistics.get(name)) and usual.cuts and np.isfinite(values).any():
                yield name, values[np.isfinite(values)], usual

    def drift(self, films: Log) -> Iterator[Signal]:
        """Of the images, scores and calls of films that were all read."""
        for name, values, usual in self._described(films):
            yield from self._shift("images", name, values, usual, _SLACK[name])
        for column, name in enumerate(films.findings if len(films) else ()):
            if known := self.reference.findings.get(name):
                yield from self._shift("scores", name, films.probabilities[:, column], known.scores, _SCORE_SLACK)
                rates = float(np.mean(films.calls[:, column] == PRESENT)), known.present
                yield self._signal("calls", name, len(films), rates, rate_matters(*rates))

    def outside(self, films: Log) -> Iterator[Signal]:
        """For one device among several, which may rightly differ from their mixture but must lie within it."""
        for name, values, usual in self._described(films):
            above = float(np.mean(values > usual.cuts[-1] + _SLACK[name])), 1 - usual.shares[-1], usual.cuts[-1]
            # Many films may tie at the lowest cut, as pure black does, and those are not below it.
            below = float(np.mean(values < usual.cuts[0] - _SLACK[name])), min(usual.shares[0], 0.1), usual.cuts[0]
            found, tail, cut = max(above, below)
            expected = max(tail, USUALLY_OUTSIDE)
            matters = found >= max(OUTSIDE, tail + SHIFT)
            yield self._signal("outside", name, len(values), (found, expected), matters, cut, 2)


def refusals(films: Log) -> Iterator[Signal]:
    """Calibration sees no refused films, so these have fixed limits."""
    counts = dict(zip(Fate, np.bincount(films.fates, minlength=len(Fate)).tolist(), strict=True))
    failed, turned_away = counts[Fate.FAILED] + counts[Fate.UNFAMILIAR], counts[Fate.LATERAL] + counts[Fate.UNFAMILIAR]
    for name, count, limit, usual in (
        ("failed", failed, FAILING, USUALLY_FAILING),
        ("not_frontal", turned_away, NOT_FRONTAL, USUALLY_NOT_FRONTAL),
    ):
        if among := count + counts[Fate.READ]:
            matters = (found := count / among) >= limit
            chance = chance_of(found, among, usual, _KNOWN_WELL) if matters else 1.0
            yield Signal("refusals", name, "limit", among, found, usual, matters, chance)


def beyond_chance(signals: list[Signal], groups: int) -> list[Signal]:
    """The alerts among one group's signals, where `groups` such lists are tested in a week."""
    return [signal for signal in signals if signal.matters and signal.chance * len(signals) * groups <= FALSE_ALERTS]
