"""The view check that releases up to 0.2.0 stored: how far an outline lies from the mean of an archive's."""

from typing import NamedTuple

import numpy as np

from firstread.images.edges import DIRECTIONS, FEATURES, GRID, OUTLINE, Floats
from firstread.images.network import Network


class Distances(NamedTuple):
    """Each is for the outline, and for the same with less of what runs the image's whole height."""

    centres: Floats
    metrics: Floats
    limits: Floats

    def logits(self, features: Floats) -> Floats:
        """(N, 1), and positive within both limits."""
        grid = features[:, :OUTLINE].reshape(-1, DIRECTIONS, GRID, GRID)
        varying = (grid - 0.7 * grid.mean(axis=2, keepdims=True)).reshape(-1, OUTLINE)
        forms = np.stack([features[:, :OUTLINE], varying / (np.linalg.norm(varying, axis=1, keepdims=True) + 1e-9)])
        offsets = forms - self.centres[:, None]
        return (self.limits[:, None] ** 2 - (offsets @ self.metrics * offsets).sum(axis=2)).min(axis=0)[:, None]


def as_network(head: Floats) -> Network:
    """From an outline's weights and then a bias, which are positive for a lateral. It is sure of each that it finds."""
    weights = np.pad(head[:-1], (0, FEATURES - OUTLINE))[:, None]
    return Network(weights, head[-1:], np.full((1, 1), 1000, np.float32), np.zeros(1, np.float32))
