"""How often an epoch shows each image, where tables are weighted."""

import numpy as np


class Sampler:
    """Shows each image `weight` times an epoch. Where that is no whole number, the rest is drawn anew each time."""

    def __init__(self, weights: np.ndarray) -> None:
        whole, rest = np.divmod(weights, 1)
        self._fixed = np.repeat(np.arange(len(weights)), whole.astype(int))
        self.size = len(self._fixed) + round(rest.sum())
        self._cumulative = rest.cumsum()

    def images(self, slots: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The image for each of an epoch's slots, which run from 0 to `size`."""
        images, drawn = slots.copy(), slots >= len(self._fixed)
        images[~drawn] = self._fixed[slots[~drawn]]
        if drawn.any():
            images[drawn] = self._cumulative.searchsorted(random.random(drawn.sum()) * self._cumulative[-1], "right")
        return images
