"""A segmenter's masks: as run lengths in its records, and as PNG files at each image's own size."""

import io

import numpy as np
from PIL import Image

from firstread.core import storage
from firstread.core.records import Reading, RunLengths
from firstread.core.storage import Location
from firstread.inference.overlay import file_stem
from firstread.metrics.grounding import enlarge


def encode_mask(mask: np.ndarray) -> RunLengths:
    edges = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return RunLengths((mask.shape[0], mask.shape[1]), np.diff(edges, prepend=0, append=mask.size).tolist())


def decode_mask(runs: RunLengths, width: int, height: int) -> np.ndarray:
    """Turn a segmenter's run lengths into a boolean array of shape (height, width)."""
    mask = np.repeat(np.arange(len(runs.counts)) % 2, runs.counts).reshape(runs.size, order="F")
    return enlarge(mask, width, height) >= 0.5


def write_masks(reading: Reading, folder: Location) -> None:
    """One PNG for each finding, 255 inside and 0 outside. An empty mask is written too."""
    for name, score in (reading.findings or {}).items():
        if score.mask and reading.size:
            Image.fromarray(decode_mask(score.mask, *reading.size)).convert("L").save(encoded := io.BytesIO(), "PNG")
            storage.write_bytes(storage.join(folder, f"{file_stem(reading.image)}.{name}.mask.png"), encoded.getvalue())
