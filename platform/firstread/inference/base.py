"""What every kind of model does alike: decode images, refuse the wrong ones, and return one record for each."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from firstread.core import storage
from firstread.core.errors import FirstreadError, RefusedImage
from firstread.core.records import Reading
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.drafting import CallRule
from firstread.images import Film, ImageSource, load_film
from firstread.images.view_check import ViewCheck
from firstread.inference.folder import CALIBRATION, Manifest
from firstread.metrics.calibration import Calibration
from firstread.models.precision import current_device

NOTICE = "A draft for research use only. Not for diagnosis."
SYNTHETIC_NOTICE = "This model was trained on synthetic phantoms, and says nothing about real patients."
_MAX_LANES = 4


def peaks_of(heat_maps: np.ndarray) -> np.ndarray:
    """The maximum of each map (..., H, W) as (x, y) in [0, 1]: in the best cell, leaning to its better neighbour."""
    *leading, height, width = heat_maps.shape
    maps = heat_maps.reshape(-1, height, width)
    each, (row, column) = np.arange(len(maps)), np.divmod(maps.reshape(len(maps), height * width).argmax(1), width)

    def refined(lines: np.ndarray, best: np.ndarray) -> np.ndarray:
        before, at, after = (np.pad(lines, ((0, 0), (1, 1)), "reflect")[each, best + step] for step in range(3))
        vertex = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-12)
        return (best + 0.5 + vertex.clip(-0.49, 0.49)) / lines.shape[1]

    return np.stack([refined(maps[each, row], column), refined(maps[each, :, column], row)], -1).reshape(*leading, 2)


def in_pixels(peaks: np.ndarray, film: Film) -> list[list[int]]:
    """Peaks (C, 2) in [0, 1], in pixels of the image as given."""
    pixels: list[list[int]] = (peaks * (film.width, film.height)).astype(int).tolist()
    return pixels


class BaseReader:
    rule: CallRule

    def __init__(self, manifest: Manifest, local: Path) -> None:
        self.manifest, self.view_check = manifest, ViewCheck.load(local)
        self.findings, self.image_size = manifest.findings, manifest.image_size
        self._calibration = msgspec.convert(storage.read_json(local / CALIBRATION), Calibration)
        self.calibrated = [name for name, done in zip(self.findings, self._calibration.calibrated, strict=True) if done]
        self.device = current_device()
        self.batch_size = 64 if self.device.type == "cuda" else 8

    def read(
        self, images: Iterable[ImageSource] | ImageSource, *, names: Iterable[str] | None = None, **options: Any
    ) -> list[Reading]:
        """One record for each path, bytes, PIL image or array, in order. A bad image is refused; the rest are read.

        `heat_maps=True` adds the maps, and `describe` takes descriptions of further findings by name.
        """
        return list(self.stream(images, names=names, **options))

    def stream(
        self, images: Iterable[ImageSource] | ImageSource, *, names: Iterable[str] | None = None, **options: Any
    ) -> Generator[Reading, None, None]:
        """As `read`, with flat memory: a few batches are under way at a time."""
        single = isinstance(images, str | bytes) or (isinstance(images, np.ndarray) and _is_one_picture(images))
        sources: Any = [images] if single or not isinstance(images, Iterable) else images
        named = zip(sources, names, strict=True) if names is not None else map(_with_name, enumerate(sources))
        batches = iter(lambda: list(islice(named, self.batch_size)), [])

        def read(batch: list[tuple[ImageSource, str]]) -> list[Reading]:
            films = loaders.map(self._load, (source for source, _ in batch))
            return self.read_films(list(films), [name for _, name in batch], **options)

        with ThreadPoolExecutor(loading_threads()) as loaders, closing(_in_lanes(read, batches)) as results:
            for readings in results:
                yield from readings

    def read_films(self, films: Sequence[Film | FirstreadError], names: Sequence[str], **options: Any) -> list[Reading]:
        """For films that `load_film` has decoded at `image_size`, or the errors that it raised."""
        reasons = [str(film) if isinstance(film, FirstreadError) else None for film in films]
        decoded = {place: film for place, film in enumerate(films) if isinstance(film, Film)}
        if decoded:
            refusals = self.view_check.refusals(np.stack([film.pixels for film in decoded.values()]))
            for place, refusal in zip(decoded, refusals, strict=True):
                reasons[place] = refusal
        manifest = self.manifest
        readings = [
            Reading(name, "refused" if reason else "ok", reason, model=manifest.id, synthetic=manifest.synthetic)
            for name, reason in zip(names, reasons, strict=True)
        ]
        accepted = [(readings[place], film) for place, film in decoded.items() if not reasons[place]]
        for reading, film in accepted:
            reading.size = (film.width, film.height)
            reading.notice = f"{NOTICE} {SYNTHETIC_NOTICE}" if manifest.synthetic else NOTICE
        if accepted:
            self._fill([reading for reading, _ in accepted], [film for _, film in accepted], **options)
        return readings

    _fill: Callable[..., None]
    """(readings, films, **options): adds what the model sees in each film to its record."""

    def _load(self, source: ImageSource) -> Film | FirstreadError:
        try:
            return load_film(source, self.image_size)
        except FirstreadError as error:
            return error
        except OSError as error:
            return RefusedImage(f"The file cannot be read: {error.strerror or error}.")


def _in_lanes(read: Callable[[Any], list[Reading]], batches: Iterator[Any]) -> Generator[list[Reading], None, None]:
    """A batch for each core is twice as fast as all cores on one batch, which leaves them waiting for each other."""
    first, threads = list(islice(batches, 2)), torch.get_num_threads()
    if len(first) < 2:
        yield from map(read, first)
        return
    lanes = min(threads, _MAX_LANES)
    try:
        yield from mapped_ahead(read, chain(first, batches), lanes, partial(torch.set_num_threads, threads // lanes))
    finally:
        torch.set_num_threads(threads)


def _is_one_picture(array: np.ndarray) -> bool:
    return array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)


def _with_name(numbered: tuple[int, ImageSource]) -> tuple[ImageSource, str]:
    number, source = numbered
    if not isinstance(source, str | Path):
        return source, f"image {number + 1}"
    # A file's name need not be UTF-8, but a record must.
    return source, str(source).encode(errors="replace").decode()
