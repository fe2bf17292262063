"""Which of an archive's films are frontal and which lateral, where tags are missing or wrong.

Films are compared by the cosine of their outlines. Laterals are lopsided, and so are some sick or rotated frontals,
but only the laterals are much like each other.
"""

import numpy as np
from numpy.typing import NDArray

from firstread.images.edges import GRID, OUTLINE, Floats, describe
from firstread.images.film import Pixels

MIN_LATERALS = 10
# A film's likeness to its mirror image is typically 0.3 for laterals, and 0.75 for frontals.
_LOPSIDED = 0.55
_NEIGHBOURS = 4
# By how much a film is more like some laterals than like the usual frontal: to count as one, and to start a group.
_NEARER, _PLAINLY_NEARER = 0.05, 0.22
_ALIKE = 0.6
_STRAY = 0.6
"""Of the usual frontal's likeness to their mean."""

Flags = NDArray[np.bool_]


def sorted_by_view(frontals: Pixels, laterals: Pixels) -> tuple[Pixels, Pixels]:
    """The films that are plainly frontal, and those plainly lateral if there are enough. Strays are in neither."""
    films = np.concatenate([frontals, laterals])
    # A lateral may face either way.
    outlines = np.stack([describe(each)[:, :OUTLINE] for each in (films, films[:, :, ::-1])])
    tagged, lopsided = np.arange(len(films)) >= len(frontals), (outlines[0] * outlines[1]).sum(axis=1) < _LOPSIDED
    symmetric = ~tagged & ~lopsided
    as_frontal = _likeness(outlines, outlines[0, symmetric if symmetric.mean() > 0.1 else ~tagged])
    side = _laterals_among(tagged | lopsided, outlines, as_frontal)
    front = ~tagged & ~side
    front &= as_frontal >= _STRAY * np.median(as_frontal[front] if front.any() else 0)
    enough = side.sum() >= MIN_LATERALS
    return films[front] if front.any() else frontals, films[side & enough]


def _likeness(outlines: Floats, group: Floats) -> Floats:
    """To the group's mean, moved by up to a cell each way, since a patient may lie off centre."""
    mean = np.pad(group.mean(axis=0).reshape(-1, GRID, GRID), ((0, 0), (1, 1), (1, 1)), "edge")
    moved = np.array([mean[:, y : y + GRID, x : x + GRID].ravel() for y in range(3) for x in range(3)])
    return (outlines @ moved.T / (np.linalg.norm(moved, axis=1) + 1e-9)).max(axis=(0, 2))


def _laterals_among(candidates: Flags, outlines: Floats, as_frontal: Floats) -> Flags:
    if candidates.sum() <= _NEIGHBOURS:
        return np.zeros_like(candidates)
    some = outlines[:, candidates]
    alike = (some @ some[0].T).max(axis=0)
    np.fill_diagonal(alike, 0)
    to_neighbours = np.sort(alike, axis=1)[:, -_NEIGHBOURS:].mean(axis=1)
    nearer = (to_neighbours - as_frontal[candidates]) * (to_neighbours > _ALIKE)
    if (core := nearer > _PLAINLY_NEARER).sum() < _NEIGHBOURS:
        return np.zeros_like(candidates)
    facing = (some[:, core] @ some[0, nearer.argmax()]).argmax(axis=0)
    return _likeness(outlines, some[facing, np.flatnonzero(core)]) > as_frontal + _NEARER
