"""`images.bars` for a batch. It works from each line's histogram of grey levels."""

import torch
from torch import Tensor
from torch.nn import functional

from firstread.images.bars import FLAT, JPEG_BLOCK, ROUNDS, SAMPLES, STEP, WORTH_TRIMMING

LEVELS = 256
Span = tuple[Tensor, Tensor]
"""For each image, a first line and the one after the last, both (N, 1)."""


def within_bars(pixels: Tensor) -> tuple[Span, Span]:
    """The rows and the columns that are left of uint8 images (N, H, W) without their bars."""
    zero = torch.zeros_like(pixels[:, :1, 0], dtype=torch.int64)
    whole = rows, columns = (zero, zero + pixels.shape[1]), (zero, zero + pixels.shape[2])
    by_column = pixels.mT
    for _ in range(ROUNDS):
        columns = _film_lines(_histograms(by_column, rows), columns)
        rows = _film_lines(_histograms(pixels, columns), rows)
    edges = [edge.float() for lines in (pixels, by_column) for edge in (lines[:, 0], lines[:, -1])]
    has_bar = torch.stack([edge.amax(1) - edge.amin(1) for edge in edges], 1).amin(1, keepdim=True) <= FLAT

    def if_worth_it(span: Span, side: Tensor) -> Span:
        trimmed = has_bar & (100 * (span[1] - span[0]) <= round(100 * (1 - WORTH_TRIMMING)) * side)
        return torch.where(trimmed, span[0], 0), torch.where(trimmed, span[1], side)

    return if_worth_it(rows, whole[0][1]), if_worth_it(columns, whole[1][1])


def histogram(levels: Tensor, counted: Tensor) -> Tensor:
    """Along the last axis, of the levels where `counted` is 1."""
    return counted.new_zeros(*levels.shape[:-1], LEVELS).scatter_add(-1, levels.long(), counted.expand_as(levels))


def _histograms(lines: Tensor, across: Span) -> Tensor:
    """(N, L, LEVELS), of a sample of each line's pixels."""
    first, end = across
    places = first + torch.arange(torch.sym_min(lines.shape[2], 2 * SAMPLES)) * ((end - first) // SAMPLES).clamp(min=1)
    sample = lines.gather(2, places.minimum(end - 1)[:, None].expand(-1, lines.shape[1], -1))
    return histogram(sample, (places < end).float()[:, None])


def _from_median(histograms: Tensor) -> Tensor:
    """Each level's distance from the median."""
    below = histograms.cumsum(-1)
    half = below[..., -1:] / 2
    median = ((below < half).float() + (below <= half).float()).sum(-1, keepdim=True) / 2
    return (torch.arange(LEVELS) - median).abs()


def _film_lines(histograms: Tensor, span: Span) -> Span:
    first, end = span
    lines, levels = torch.arange(histograms.shape[1]), torch.arange(LEVELS, dtype=torch.float32)
    present = histograms.clamp(max=1)
    spread = (present * levels).amax(2) + (present * levels.flip(0)).amax(2) - (LEVELS - 1)
    busy = ((spread > FLAT) & (lines >= first) & (lines < end)).float()
    # Runs of busy lines are numbered from 0, and flat lines add nothing to theirs.
    runs = ((busy > functional.pad(busy, (1, 0))[:, :-1]).long().cumsum(1) - 1).clamp(min=0)
    lengths = torch.zeros_like(busy).scatter_add(1, runs, busy)
    of_runs = torch.zeros_like(histograms).scatter_add(
        1, runs[..., None].expand_as(histograms), histograms * busy[..., None]
    )
    mostly_flat = 2 * (of_runs * (_from_median(of_runs) <= FLAT)).sum(2) > of_runs.sum(2)
    film = busy * (~mostly_flat | (lines == lengths.argmax(1, keepdim=True))).float().gather(1, runs)
    start, stop = film.argmax(1, keepdim=True), (film * (lines + 1)).argmax(1, keepdim=True) + 1

    block, is_long = torch.arange(JPEG_BLOCK + 1), stop - start >= 4 * JPEG_BLOCK
    start, stop = (
        start + torch.where(is_long & (start > first), _rippled(histograms, start - 1 + block), 0),
        stop - torch.where(is_long & (stop < end), _rippled(histograms, stop - block), 0),
    )
    found = film.amax(1, keepdim=True) > 0
    return torch.where(found, start, first), torch.where(found, stop, end)


def _rippled(histograms: Tensor, lines: Tensor) -> Tensor:
    """`lines` are a bar's last flat one and those that follow it into the film."""
    last = torch.full_like(lines, histograms.shape[1] - 1)
    block = histograms.gather(1, lines.clamp(min=0).minimum(last)[..., None].expand(-1, -1, LEVELS))
    distances = (block * _from_median(block[:, :1])).sum(2) / block.sum(2)
    count = (distances[:, 1:] - distances[:, :-1]).argmax(1, keepdim=True)
    ripple = (distances * (torch.arange(JPEG_BLOCK + 1) <= count)).amax(1, keepdim=True)
    return torch.where(distances.gather(1, count + 1) > (5 * ripple).clamp(min=STEP), count, 0)
