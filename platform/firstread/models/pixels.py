"""From stored pixels to a network's input."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional


def resize(pixels: Tensor, size: int) -> Tensor:
    """Stored images, uint8 (B, S, S), as a network sees them unaugmented: (B, 1, size, size) in [0, 1]."""
    # Many values fall halfway between two of an int8 encoder's levels. In fp64, every way to resize rounds them alike.
    return _resized(pixels[:, None].double() / 255, (size, size)).float()


def resizing_weights(stored: int, size: int) -> Tensor:
    """What `resize` does along each side, as a matrix (size, stored)."""
    return _resized(torch.eye(stored).double()[None, None], (size, stored))[0, 0]


def _resized(images: Tensor, size: tuple[int, int]) -> Tensor:
    return functional.interpolate(images, size, mode="bilinear", antialias=True)


def normalise(images: Tensor, means: Sequence[float], deviations: Sequence[float]) -> Tensor:
    """Grey images (B, 1, H, W) in [0, 1], as the standardised channels that an encoder was trained on."""
    # With plain numbers, since making a tensor of them would wait for a GPU's queue to empty.
    channels = [(images[:, 0] - mean) / deviation for mean, deviation in zip(means, deviations, strict=True)]
    return torch.stack(channels, -1).movedim(-1, 1)
