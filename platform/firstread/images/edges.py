"""A thumbnail described by the directions of its edges on a coarse grid, which exposure and windowing barely change."""

import numpy as np
from numpy.typing import NDArray

from firstread.images.film import Pixels, squash

THUMBNAIL_SIZE = 128
"""Twice the side that is described, so that a crop of a thumbnail is as sharp as a whole one."""
SIDE = 64
GRID, DIRECTIONS = 8, 8
OUTLINE = GRID * GRID * DIRECTIONS
"""The length of an outline, with which a description begins."""
FEATURES = OUTLINE + OUTLINE // 2

Floats = NDArray[np.float32]


def _weights(centres: NDArray[np.float64], reach: float) -> Floats:
    """Rows that each average a thumbnail's side around one centre."""
    tents = np.maximum(0, 1 - np.abs(np.arange(SIDE) - centres[:, None]) / reach)
    return (tents / tents.sum(axis=1, keepdims=True)).astype(np.float32)


_CELL = SIDE / GRID
_BLUR = _weights(np.arange(SIDE, dtype=np.float64), 2.5)
_POOL = _weights((np.arange(GRID) + 0.5) * _CELL - 0.5, _CELL)


def _unit(values: Floats) -> Floats:
    centred = values.ravel() - values.mean()
    return centred / (np.linalg.norm(centred) + 1e-9)


def _edges(image: Floats, turns: int) -> Floats:
    """With two `turns`, an edge from dark to bright counts as one from bright to dark."""
    down, across = np.gradient(image)
    strength = np.sqrt(down**2 + across**2)
    strength /= strength + 0.3 * strength.mean() + 1e-3
    angles = np.arctan2(down, across) * (DIRECTIONS / (2 * np.pi)) + DIRECTIONS / 2
    count = DIRECTIONS // turns
    if turns == 2:
        angles -= count * (angles >= count).astype(np.float32)
    apart = np.abs(angles - np.arange(count, dtype=np.float32)[:, None, None])
    votes = strength * np.maximum(1 - np.minimum(apart, count - apart), 0)
    return _unit(np.sqrt(_POOL @ votes @ _POOL.T))


def reduced(image: Pixels) -> Pixels:
    """A large film goes by way of its thumbnail, so that `prepare`, which has only that, judges it as a reader does."""
    return image if len(image) == SIDE else squash(squash(image, THUMBNAIL_SIZE), SIDE)


def describe(images: Pixels) -> Floats:
    """For each image, two unit vectors in a row: its outline, and its fine edges such as ribs.

    One at a time, so that it cannot depend on the batch.
    """
    features = np.empty((len(images), FEATURES), np.float32)
    for row, image in zip(features, images, strict=True):
        thumbnail = reduced(image).astype(np.float32)
        blurred = _BLUR @ thumbnail @ _BLUR.T
        row[:] = np.concatenate([_edges(blurred, 1), _edges(thumbnail - blurred, 2)])
    return features
