"""Boxes and masks as the patches that they cover in an augmented view."""

import torch
from torch import Tensor
from torch.nn import functional

from firstread.datasets.annotations import Region

_POINTS_PER_PATCH = 8


def patches_under(region: Region, affine: Tensor, grid: int) -> Tensor:
    """Which patches of one view (2, 3) the region covers at least half as much as it does any: (P,)."""
    side = grid * _POINTS_PER_PATCH
    points = functional.affine_grid(affine[None], [1, 1, side, side], align_corners=False)
    viewed = functional.grid_sample(torch.from_numpy(region)[None, None].float(), points, align_corners=False)
    cover = functional.avg_pool2d(viewed, _POINTS_PER_PATCH).flatten()
    return (cover >= cover.max() / 2) & (cover > 0)
