"""The pictures that a notebook shows of a reading. They are drawn only when it is shown."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from firstread.core.records import Reading
from firstread.images import Film

_MOST_MAPS = 3
_SIDE = 320


class Pictures:
    """The film as the model saw it, so that it needs no file and takes little memory, and its first concerns' maps."""

    def __init__(self, film: Film, reading: Reading, heat_maps: np.ndarray) -> None:
        """`heat_maps` span the film's pixels, and are in the order of the reading's findings."""
        scores = reading.findings or {}
        self._film = film
        self._concerns = [
            (name, scores[name], heat_maps[list(scores).index(name)].copy()) for name in reading.concerns()[:_MOST_MAPS]
        ]

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        # Reading images does not pay for importing what draws them.
        from firstread.inference.overlay import draw_overlay

        film = self._film
        extent = film.to_image((1, 1)) - film.to_image((0, 0))
        width, height = (extent * _SIDE / extent.max()).round().astype(int).tolist()
        picture = Image.fromarray(film.pixels).resize((width, height), Image.Resampling.BICUBIC)
        yield "As the model saw it", _png(picture)
        for name, score, heat_map in self._concerns:
            x, y = film.from_image(np.add(score.peak, 0.5))
            caption = f"{name.replace('_', ' ').capitalize()}: {score.call}"
            yield caption, _png(draw_overlay(picture, heat_map, (x, y), call=score.call))


def _png(picture: Image.Image) -> bytes:
    picture.save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()
