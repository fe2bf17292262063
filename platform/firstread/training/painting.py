"""Artificial lesions, painted into training films.

A small archive has a few dozen real nodules and pneumothoraces, each a few pixels wide, which is too little to learn
what to look for. Each painter changes a uint8 film (S, S) in place. All lengths are shares of the film's side.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from firstread.datasets.places import ZONE_EDGES, ZONES

# A nodule's place is on the film's left, and is mirrored half of the time.
_ACROSS, _DOWN, _RADIUS = (0.14, 0.42), (0.17, 0.72), (0.007, 0.031)
_OUTLINE_SIDE = 64


class Spot(NamedTuple):
    """The middle of a lesion."""

    x: float
    y: float

    @property
    def position(self) -> str:
        zone = next(name for bottom, name in zip(ZONE_EDGES[1:], ZONES, strict=True) if self.y < bottom)
        return f"{'right' if self.x < 0.5 else 'left'}_{zone}_lung"


Painter = Callable[[np.ndarray, np.random.Generator], Spot | None]
"""Gives None, and leaves the film as it is, where it finds no place."""


def paint_nodule(film: np.ndarray, random: np.random.Generator) -> Spot:
    """Brighten a round spot."""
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


def _lung(film: np.ndarray) -> np.ndarray | None:
    """A coarse mask of the lung on the film's left: the largest dark area there that the body encloses."""
    step = max(1, len(film) // _OUTLINE_SIDE)
    coarse = ndimage.uniform_filter(film[::step, ::step].astype(np.float32), 5)
    side = len(coarse)
    for level in np.percentile(coarse[side // 6 : side * 3 // 4, side // 6 : side // 2], (65, 55, 45, 35)):
        areas, _ = ndimage.label(ndimage.binary_opening(coarse[:, : side // 2] < level, iterations=2))
        sizes = np.bincount(areas.ravel())
        sizes[[0, *areas[0], *areas[:, 0]]] = 0
        if sizes.max() > 0.06 * side**2:
            return np.pad(areas == sizes.argmax(), ((0, 0), (0, side - side // 2)))
    return None


def paint_pneumothorax(film: np.ndarray, random: np.random.Generator) -> Spot | None:
    """Shrink a lung towards its hilum. What it leaves is darker and smoother, and a thin bright line is its edge."""
    mirrored = random.random() < 0.5
    view = film[:, ::-1] if mirrored else film
    if (lung := _lung(view)) is None:
        return None
    size, (ys, xs) = len(film), np.nonzero(lung)
    top, bottom, outer, inner = np.array([ys.min(), ys.max() + 1, xs.min(), xs.max() + 1]) / len(lung)
    # The lung's upper and outer edge is close to a quarter of an ellipse, whose centre is at its inner lower corner.
    above, beside = random.uniform(0.01, 0.11), random.uniform(-0.04, 0.06)
    width, height = max(0.05, inner - outer - beside), max(0.05, bottom - top - above)
    centres = (np.arange(size, dtype=np.float32) + 0.5) / size
    across, down = (inner - centres).clip(0) / width, (bottom - centres[:, None]).clip(0) / height
    beyond = ((across**2.5 + down**2.5) ** 0.4 - 1) * min(width, height) * size
    inside = ndimage.zoom(
        ndimage.uniform_filter(ndimage.binary_dilation(lung) * np.float32(1), 3), size / len(lung), order=1
    )
    air = inside * beyond.clip(0, 1)
    if air.mean() < 0.004:
        return None
    grey = view.astype(np.float32)
    emptied = grey + random.uniform(0.2, 0.8) * (ndimage.gaussian_filter(grey, size / 170) - grey)
    emptied -= random.uniform(0.1, 0.4) * (emptied - 0.6 * np.percentile(grey[inside > 0.9], 5)).clip(0)
    line = inside * np.exp(-((beyond / random.uniform(0.6, 1.1)) ** 2).clip(max=20)) * random.uniform(2, 10)
    view[:] = (grey + air * (emptied - grey) + line).clip(0, 255).round()
    row, column = np.unravel_index(ndimage.uniform_filter(air, size // 10).argmax(), air.shape)
    return Spot(float(1 - centres[column] if mirrored else centres[column]), float(centres[row]))
