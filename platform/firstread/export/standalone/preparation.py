"""`images.film.squash` and `images.grey.with_contrast` for a batch, and the way back for maps."""

import torch
from torch import Tensor
from torch.nn import functional

from firstread.export.standalone.bars import Span, histogram
from firstread.images.film import REDUCING_GAP
from firstread.images.grey import DARK_SHARE, SPARE_SHARE, WASHED_OUT

_WEIGHT_STEPS = 2**22
"""Pillow's weights are whole numbers of these, so in fp64 its sums are exact."""


def squashed(pixels: Tensor, rows: Span, columns: Span, size: int) -> Tensor:
    """These parts of images (N, H, W), as grey levels (N, size, size).

    It rounds wherever Pillow does, since an int8 encoder notices one grey level in one pixel.
    """
    sums, widths, reduced_width = _block_sums(pixels.int().mT, columns, size)
    sums, heights, reduced_height = _block_sums(sums.mT, rows, size)
    counts = (heights[:, :, None] * widths[:, None]).clamp(min=1)
    # Pillow divides by multiplying with 24 bits of the reciprocal, which leaves a whole quotient just short.
    reciprocals = (2.0**24 / counts.double()).floor() / 2.0**24
    reduced = ((sums + counts // 2).double() * reciprocals).floor()
    down, across = _bicubic(reduced_height, reduced.shape[1], size), _bicubic(reduced_width, reduced.shape[2], size).mT
    # It starts with the width, unless the height has over twice as much to lose.
    height_first = (reduced_height > size) & (reduced_height - size > 2 * (reduced_width - size))
    return _levels(
        torch.where(height_first[..., None], _levels(down @ reduced) @ across, down @ _levels(reduced @ across))
    ).float()


def _levels(values: Tensor) -> Tensor:
    return (values + 0.5).floor().clamp(0, 255)


def _block_sums(lines: Tensor, span: Span, size: int) -> tuple[Tensor, Tensor, Tensor]:
    """Lines (N, L, M) added up in blocks, the lines in each block, and how many blocks the span fills."""
    first, end = span
    factor = ((end - first) // (REDUCING_GAP * size)).clamp(min=1)
    edges = (first + factor * torch.arange(torch.sym_min(lines.shape[1], 2 * REDUCING_GAP * size) + 1)).minimum(end)
    totals = functional.pad(lines.cumsum(1, dtype=torch.int32), (0, 0, 1, 0))
    totals = totals.gather(1, edges[..., None].expand(-1, -1, lines.shape[2]))
    return totals[:, 1:] - totals[:, :-1], edges[:, 1:] - edges[:, :-1], (end - first).float() / factor


def _bicubic(extent: Tensor, count: int, size: int) -> Tensor:
    """The weights (N, size, count) that bring the first `extent` (N, 1) of `count` values to `size`."""
    extent, sources = extent[..., None].double(), torch.arange(count)
    scale, centres = extent / size, torch.arange(size)[:, None] + 0.5
    apart = (sources + 0.5 - centres * scale).abs() / scale.clamp(min=1)
    near, far = (1.5 * apart - 2.5) * apart * apart + 1, ((2.5 - apart / 2) * apart - 4) * apart + 2
    weights = torch.where(apart < 1, near, far) * ((apart < 2) & (sources < extent))
    return (weights / weights.sum(2, keepdim=True) * _WEIGHT_STEPS).round() / _WEIGHT_STEPS


def with_contrast(films: Tensor) -> Tensor:
    sample = films[:, ::2, ::2].flatten(1)
    below = histogram(sample, torch.ones(())).cumsum(1)
    dark, bright = (
        (below < share * sample.shape[1]).float().sum(1)[:, None, None] for share in (DARK_SHARE, 1 - DARK_SHARE)
    )
    # For each bit that it was saved without, a film's levels double.
    gain = 2 ** (bright[..., None] * 2.0 ** torch.arange(1, 8) <= 255).float().sum(3)
    spare = (bright - dark).double() * SPARE_SHARE
    stretched = (films - (dark - spare).float()) * (255 / (bright - dark + 2 * spare).clamp(min=1)).float()
    return torch.where(gain * (bright - dark) >= WASHED_OUT, films * gain, stretched).clamp(0, 255).round()


def uncropped(maps: Tensor, rows: Span, columns: Span, height: int, width: int) -> Tensor:
    """As `Film.uncropped`: maps (N, C, G, G) of the films, on a grid that spans their bars too. Each keeps its sum."""
    return _overlaps(maps.shape[2], rows, height) @ maps @ _overlaps(maps.shape[3], columns, width).mT


def _overlaps(cells: int, span: Span, side: int) -> Tensor:
    start, end = (each[..., None, None].float() / side for each in span)
    shares = torch.arange(cells + 1) / cells
    outer, inner = shares[:, None], start + (end - start) * shares
    lengths = outer[1:].minimum(inner[..., 1:]) - outer[:-1].maximum(inner[..., :-1])
    return lengths.clamp(min=0) * cells / (end - start)
