"""The flat bars that an export, a screenshot or a collimator leaves around a film."""

import numpy as np
from PIL import Image

from firstread.images.film import Crop, Pixels

FLAT = 4
"""The most grey levels that a line of a bar spans."""
WORTH_TRIMMING = 0.03
SAMPLES = 256
ROUNDS = 3
JPEG_BLOCK, STEP = 8, 20


def within_bars(picture: Image.Image) -> Crop | None:
    """What is left of a grey picture without its bars, or None where it has none."""
    width, height = picture.size
    edges = (0, 0, 1, height), (width - 1, 0, width, height), (0, 0, width, 1), (0, height - 1, width, height)
    if all(np.ptp(picture.crop(edge).getextrema()) > FLAT for edge in edges):
        return None
    pixels, left, top, right, bottom = np.asarray(picture), 0, 0, width, height
    # Bars of one shade hide those of another that run across them.
    for _ in range(ROUNDS):
        before = left, top, right, bottom
        left, right = (left + end for end in _film_lines(pixels[top:bottom, left:right].T))
        top, bottom = (top + end for end in _film_lines(pixels[top:bottom, left:right]))
        if before == (left, top, right, bottom):
            break
    if right - left > (1 - WORTH_TRIMMING) * width:
        left, right = 0, width
    if bottom - top > (1 - WORTH_TRIMMING) * height:
        top, bottom = 0, height
    return None if (right - left, bottom - top) == picture.size else (left, top, right, bottom)


def _film_lines(lines: Pixels) -> tuple[int, int]:
    """The first line of the film, and the one after its last. A caption in a bar is no part of it."""
    lines = lines[:, :: max(1, lines.shape[1] // SAMPLES)]
    runs = np.flatnonzero(np.diff(np.ptp(lines, axis=1) > FLAT, prepend=False, append=False)).reshape(-1, 2).tolist()
    if not runs:
        return 0, len(lines)
    longest = max(runs, key=lambda run: run[1] - run[0])
    # A flat line can also cross the film itself, so only what is mostly flat is dropped.
    film = [run for run in runs if run is longest or not _mostly_flat(lines[run[0] : run[1]])]
    start, end = film[0][0], film[-1][1]
    if end - start < 4 * JPEG_BLOCK:
        return start, end
    return start + (start and _rippled(lines[start - 1 :])), end - (end < len(lines) and _rippled(lines[end::-1]))


def _mostly_flat(lines: Pixels) -> bool:
    return bool((np.abs(lines - np.median(lines)) <= FLAT).mean() > 0.5)


def _rippled(lines: Pixels) -> int:
    """After a bar's last flat line, how many more are bar. JPEG ripples those that share a block with the film."""
    distances = np.abs(lines[: JPEG_BLOCK + 1] - np.median(lines[0])).mean(axis=1)
    count = int(np.diff(distances).argmax())
    return count if distances[count + 1] > max(STEP, 5 * distances[: count + 1].max()) else 0
