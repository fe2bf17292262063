"""Artificial nodules, painted into training films.

A small archive has a few dozen real nodules, each a few pixels wide, which is too little to learn what to look for.
All lengths are shares of the film's side.
"""

from typing import NamedTuple

import numpy as np

from firstread.datasets.places import ZONE_EDGES, ZONES

# A nodule's place is on the film's left, and is mirrored half of the time.
_ACROSS, _DOWN, _RADIUS = (0.14, 0.42), (0.17, 0.72), (0.007, 0.031)


class Spot(NamedTuple):
    """The middle of a lesion."""

    x: float
    y: float

    @property
    def position(self) -> str:
        zone = next(name for bottom, name in zip(ZONE_EDGES[1:], ZONES, strict=True) if self.y < bottom)
        return f"{'right' if self.x < 0.5 else 'left'}_{zone}_lung"


def paint_nodule(film: np.ndarray, random: np.random.Generator) -> Spot:
    """Brighten a round spot of a uint8 film (S, S), in place."""
    size = len(film)
    xs, ys = random.uniform(*_ACROSS, 3), random.uniform(*_DOWN, 3)
    xs = 1 - xs if random.random() < 0.5 else xs
    # The darkest of three places is very likely lung, and not heart or diaphragm.
    darkest = np.argmin(film[(ys * size).astype(int), (xs * size).astype(int)])
    spot = Spot(float(xs[darkest]), float(ys[darkest]))
    radius, stretch = np.exp(random.uniform(*np.log(_RADIUS))), random.uniform(0.8, 1.25)
    centres = (np.arange(size) + 0.5) / size
    distance = ((centres - spot.x) * stretch / radius) ** 2 + ((centres[:, None] - spot.y) / stretch / radius) ** 2
    shade = np.exp(-(np.minimum(distance, 9) ** random.uniform(1, 2))) * random.uniform(0.12, 0.4)
    film += ((255 - film) * shade).astype(np.uint8)
    return spot
