"""Roughly where on a frontal film each position lies. Model-written, and generous, since patients and films differ."""

import torch
from torch import Tensor
from torch.nn import functional

from firstread.reports.triplets import POSITIONS

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the film. The patient's right is on the film's left."""

# As on the patient's right. The left is its mirror image, and a position with no side has both.
_PAIRED: dict[tuple[str, ...], Box] = {
    ("hilum",): (0.28, 0.3, 0.46, 0.55),
    ("pleura",): (0.05, 0.08, 0.45, 0.88),
    ("diaphragm",): (0.1, 0.55, 0.45, 0.9),
    ("costophrenic_angle",): (0.03, 0.55, 0.3, 0.92),
    ("apical_lung", "lung_apices"): (0.18, 0.05, 0.46, 0.32),
    ("upper_lobe", "upper_lung"): (0.14, 0.1, 0.45, 0.45),
    ("mid_lung",): (0.1, 0.33, 0.43, 0.62),
    ("middle_lobe",): (0.15, 0.42, 0.45, 0.75),
    ("lower_lobe", "lower_lung", "lung_bases"): (0.1, 0.48, 0.44, 0.82),
    ("lung", "lungs", "interstitium", "parenchyma", "lung_volumes"): (0.1, 0.14, 0.44, 0.82),
    ("cardiophrenic_sulcus",): (0.22, 0.55, 0.48, 0.85),
    ("clavicle",): (0.05, 0.03, 0.48, 0.3),
}
_SINGLE: dict[tuple[str, ...], Box] = {
    ("heart_size", "right_ventricle"): (0.4, 0.45, 0.72, 0.75),
    ("heart_border", "cardiopulmonary"): (0.28, 0.4, 0.82, 0.8),
    ("right_atrium", "cavoatrial_junction"): (0.35, 0.38, 0.53, 0.72),
    ("superior_vena_cava",): (0.35, 0.15, 0.53, 0.5),
    ("retrocardiac",): (0.5, 0.5, 0.78, 0.82),
    ("aorta",): (0.42, 0.2, 0.66, 0.7),
    ("trachea",): (0.42, 0.0, 0.58, 0.4),
    ("mediastinum",): (0.36, 0.1, 0.66, 0.8),
    ("spine",): (0.4, 0.0, 0.6, 1.0),
    ("stomach",): (0.48, 0.68, 0.88, 1.0),
}
_NOWHERE: Box = (2, 2, 2, 2)


def _boxes(position: str) -> tuple[Box, Box]:
    """Its box on the film's left and on its right. A position that names no part of the film has neither."""
    for names, box in _SINGLE.items():
        if position in names:
            return box, box
    side, _, rest = position.partition("_")
    for names, (left, top, right, bottom) in _PAIRED.items():
        if (rest if side in ("left", "right") else position) in names:
            own, mirrored = (left, top, right, bottom), (1 - right, top, 1 - left, bottom)
            return _NOWHERE if side == "left" else own, _NOWHERE if side == "right" else mirrored
    return _NOWHERE, _NOWHERE


_BOXES = torch.tensor([_boxes(position) for position in POSITIONS])


def _patch_centres(affine: Tensor, grid: int) -> Tensor:
    """The point of the film as it was taken that each patch of each view (B, 2, 3) shows: (B, P, 2) in [0, 1]."""
    return (functional.affine_grid(affine, [len(affine), 1, grid, grid], align_corners=False).flatten(1, 2) + 1) / 2


def patch_regions(affine: Tensor, grid: int) -> Tensor:
    """Which patches of each view show each position: (B, A, P)."""
    points, boxes = _patch_centres(affine, grid)[:, None, None], _BOXES[None, :, :, None]
    return ((points >= boxes[..., :2]) & (points < boxes[..., 2:])).all(-1).any(2)


def patches_of_right_lung(affine: Tensor, grid: int) -> Tensor:
    """Which patches of each view show the patient's right half: (B, P)."""
    return _patch_centres(affine, grid)[..., 0] < 0.5


def patches_near(point: tuple[float, float], affine: Tensor, grid: int) -> Tensor:
    """Which patches of one view (2, 3) lie on or beside a point of the film: (P,)."""
    return (_patch_centres(affine[None], grid)[0] - torch.tensor(point)).norm(dim=1) < 1.2 / grid
