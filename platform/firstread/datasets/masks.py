"""Lesion masks, as image files or as SIIM-ACR's run lengths."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.images import decode
from firstread.images.film import Film, check_size


@dataclass(frozen=True)
class Mask:
    finding: str | None
    file: str = ""
    run_lengths: str = ""
    """Gaps and runs in turn, down the columns of the image."""

    def load(self, image: str, size: int, film: Film | None = None) -> NDArray[np.bool_]:
        """Trimmed and squashed to (size, size) as the film is. A lesion too small for that size keeps one pixel."""
        full = _read(self.file) if self.file else _unroll(self.run_lengths, film or decode(image))
        full = film.cropped(full) if film else full
        cover = np.asarray(Image.fromarray(full.astype(np.float32)).resize((size, size), Image.Resampling.BOX))
        return (cover >= min(0.5, cover.max())) & (cover > 0)


def _read(file: str) -> NDArray[np.bool_]:
    content = storage.read_bytes(file)
    try:
        picture = Image.open(io.BytesIO(content))
        check_size(*picture.size)
        lossy = picture.format == "JPEG"
        values = np.asarray(ImageOps.exif_transpose(picture))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise FirstreadError("Its mask is damaged, or is not an image.") from None
    if values.ndim == 3:
        alpha = values[..., -1] if picture.mode in ("LA", "RGBA") else None
        colours = values if alpha is None else values[..., :-1]
        # Drawing tools export a lesion as paint on a clear layer.
        values = alpha if alpha is not None and not alpha.all() else colours.max(axis=2)
    return values > (values.max() // 2 if lossy else 0)


def _unroll(run_lengths: str, film: Film) -> NDArray[np.bool_]:
    steps = np.array(run_lengths.split(), dtype=np.int64)
    rest = film.width * film.height - steps.sum()
    if rest < 0:
        raise FirstreadError(
            "Its mask's run lengths go past the end of the image. They need the image at its original size."
        )
    flat = np.repeat(np.arange(len(steps) + 1) % 2 == 1, [*steps, rest])
    return flat.reshape(film.width, film.height).T
