"""What every kind of model does alike: decode images, refuse the wrong ones, and return one record for each."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import torch

from firstread.core import storage
from firstread.core.errors import ChildImage, FirstreadError, RefusedImage
from firstread.core.progress import progress_bar
from firstread.core.records import Acquisition, Identifiers, Reading
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.drafting import CallRule
from firstread.drafting.cut_off import missing_parts
from firstread.drafting.triage import ABNORMAL, URGENCY, Triage
from firstread.images import Film, ImageSource
from firstread.images.film import ADULT_AGE, SHARP_SIDE
from firstread.images.loading import is_dataset
from firstread.images.statistics import image_statistics
from firstread.images.tags import Tags
from firstread.images.view_check import ViewCheck
from firstread.inference.films import film_or_refusal
from firstread.inference.folder import CALIBRATION, TRIAGE, Manifest
from firstread.inference.reference import Reference
from firstread.metrics.calibration import Calibration
from firstread.models.precision import current_device

NOTICE = "A draft for research use only. Not for diagnosis."
SYNTHETIC_NOTICE = "This model was trained on synthetic phantoms, and says nothing about real patients."
_MIRRORED = "The image may be mirrored, by its Patient Orientation tag. Check left and right: no side is stated."
_CHILD = f"The patient is under {ADULT_AGE}, by the image's tags, and the model was not validated on children."
_CUT_OFF = "The image seems to cut off {}. No finding that could lie there is called absent."
_SMALL = "The image has fewer pixels a side than the model is meant for, so small or faint findings may be missed."
_HOW_TO_ALLOW = "--allow-children (allow_children=True in Python) reads it all the same."
_MAX_LANES = 4

Result = TypeVar("Result")


def notice_for(manifest: Manifest) -> str:
    return f"{NOTICE} {SYNTHETIC_NOTICE}" if manifest.synthetic else NOTICE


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
    pixels: list[list[int]] = film.to_image(peaks).astype(int).tolist()
    return pixels


class NotFinite(FirstreadError):
    """The network gave a score that is infinite or not a number."""


def require_finite(*outputs: np.ndarray) -> None:
    """Before calibration, which would turn an infinite logit into a certain answer."""
    if not all(np.isfinite(each).all() for each in outputs):
        raise NotFinite("The model gave a score that is not a finite number. Its weights may be damaged.")


def lanes_for(cores: int, most: int) -> tuple[int, Callable[[], None]]:
    """How many batches to have under way at once, and what each one's thread calls first to take its share of cores.

    A batch for each core is twice as fast as all cores on one batch, which leaves them waiting for each other.
    """
    lanes = min(cores, most)
    return lanes, partial(torch.set_num_threads, cores // lanes)


class BaseReader:
    rule: CallRule

    def __init__(
        self, manifest: Manifest, local: Path, allow_children: bool = False, device: torch.device | None = None
    ) -> None:
        self.manifest, self.view_check = manifest, ViewCheck.load(local)
        self.findings, self.image_size = manifest.findings, manifest.image_size
        self.reads_children = allow_children or manifest.reads_children
        self.calibration = msgspec.convert(storage.read_json(local / CALIBRATION), Calibration)
        self.calibrated = [name for name, done in zip(self.findings, self.calibration.calibrated, strict=True) if done]
        stored = local / TRIAGE
        self.triage = msgspec.convert(storage.read_json(stored), Triage) if stored.exists() else Triage()
        self.reference = Reference.load(local)
        self.device = device or current_device()
        self.batch_size = 64 if self.device.type == "cuda" else 8

    def read(
        self, images: Iterable[ImageSource] | ImageSource, *, names: Iterable[str] | None = None, **options: Any
    ) -> list[Reading]:
        """Return one `Reading` for each image, in order. An image that cannot be read gets the status `refused`.

        An image may be a path, bytes, a pydicom dataset, a Pillow image or an array. `names` gives each reading its
        `image` field. The option `heat_maps=True` adds the heat maps. A model from `firstread run` also takes
        `embeddings=True`, and `describe`, a mapping of new findings such as `load_descriptions` returns.
        """
        return list(self.stream(images, names=names, **options))

    def stream(
        self, images: Iterable[ImageSource] | ImageSource, *, names: Iterable[str] | None = None, **options: Any
    ) -> Generator[Reading, None, None]:
        """Yield the same readings as `read`, one at a time, so that memory does not grow with the number of images."""
        sources: Any = [images] if _is_one_image(images) else images
        named = zip(sources, names, strict=True) if names is not None else map(_with_name, enumerate(sources))
        batches = iter(lambda: list(islice(named, self.batch_size)), [])

        def read(batch: list[tuple[ImageSource, str]]) -> list[Reading]:
            films = loaders.map(self._load, (source for source, _ in batch))
            return self.read_films(list(films), [name for _, name in batch], **options)

        with ThreadPoolExecutor(loading_threads()) as loaders, closing(in_lanes(read, batches)) as results:
            for readings in results:
                yield from readings

    def read_films(self, films: Sequence[Film | FirstreadError], names: Sequence[str], **options: Any) -> list[Reading]:
        """For films that `load_film` has decoded at `image_size`, or the errors that it raised."""
        reasons = [_reason(film) if isinstance(film, FirstreadError) else None for film in films]
        decoded = {place: film for place, film in enumerate(films) if isinstance(film, Film)}
        if decoded:
            verdicts = self.view_check.verdicts(np.stack([film.pixels for film in decoded.values()]))
            for (place, film), (refusal, cut_off) in zip(list(decoded.items()), verdicts, strict=True):
                reasons[place], decoded[place] = refusal, replace(film, cut_off=cut_off)
        manifest = self.manifest
        readings = [
            Reading(name, "refused" if reason else "ok", reason, model=manifest.id, synthetic=manifest.synthetic)
            for name, reason in zip(names, reasons, strict=True)
        ]
        for reading, loaded in zip(readings, films, strict=True):
            _note_origin(reading, loaded)
        if accepted := [place for place in decoded if not reasons[place]]:
            self._complete([readings[place] for place in accepted], [decoded[place] for place in accepted], options)
        return readings

    def _complete(self, readings: list[Reading], films: list[Film], options: dict[str, Any]) -> None:
        try:
            self._fill(readings, films, **options)
        except NotFinite as error:
            if len(films) == 1:
                readings[0].status, readings[0].reason = "refused", str(error)
                return
            for reading, film in zip(readings, films, strict=True):
                self._complete([reading], [film], options)
            return
        for reading, film in zip(readings, films, strict=True):
            reading.size, reading.warnings = (film.width, film.height), self._warnings(film)
            reading.notice = notice_for(self.manifest)

    _fill: Callable[..., None]
    """(readings, films, **options): adds what the model sees in each film to its record."""

    raw_scores: Callable[[np.ndarray], dict[str, np.ndarray]]
    """From films as uint8 (N, S, S) to what calibration is fitted to."""

    def raw_scores_at(self, pixels: Any, rows: np.ndarray, label: str) -> dict[str, np.ndarray]:
        """For these rows of stored films, in the batches and on the threads that `stream` uses."""
        batches, parts = (pixels[rows[at : at + self.batch_size]] for at in range(0, len(rows), self.batch_size)), []
        with progress_bar(label, len(rows), "images") as bar:
            for part in in_lanes(self.raw_scores, batches):
                parts.append(part)
                bar.update(len(part["logits"]))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _add_triage(self, readings: Sequence[Reading], films: Sequence[Film], probabilities: np.ndarray) -> None:
        scores = self.triage.probabilities(self.findings, probabilities)
        for place, (reading, film) in enumerate(zip(readings, films, strict=True)):
            floors = self.triage.floors() if film.cut_off else {}
            own = {name: round(max(float(values[place]), floors.get(name, 0)), 6) for name, values in scores.items()}
            reading.abnormal, reading.urgency = own.get(ABNORMAL), own.get(URGENCY)
            reading.unchecked = [*self.rule.unchecked, *self.triage.unchecked] or None

    def _warnings(self, film: Film) -> list[str]:
        unvalidated_child = film.age is not None and film.age < ADULT_AGE and not self.manifest.reads_children
        warnings = {
            _MIRRORED: film.mirrored,
            _CHILD: unvalidated_child,
            _CUT_OFF.format(missing_parts(film.cut_off)): film.cut_off,
            _SMALL: max(film.width, film.height) < min(SHARP_SIDE, self.image_size),
        }
        return [text for text, applies in warnings.items() if applies]

    def _load(self, source: ImageSource) -> Film | FirstreadError:
        return film_or_refusal(source, self.image_size, self.reads_children)


def _note_origin(reading: Reading, film: Film | FirstreadError) -> None:
    """A refused image too says which study and which X-ray unit it came from."""
    if isinstance(film, Film):
        ids, reading.acquisition = film.ids, Acquisition(image_statistics(film.pixels), film.date, film.device)
    elif isinstance(film, RefusedImage) and film.tags not in (None, Tags()):
        ids, reading.acquisition = film.tags.ids, Acquisition(date=film.tags.iso_date, device=film.tags.device)
    else:
        return
    reading.ids = ids if ids != Identifiers() else None


def _reason(error: FirstreadError) -> str:
    return f"{error} {_HOW_TO_ALLOW}" if isinstance(error, ChildImage) else str(error)


def in_lanes(read: Callable[[Any], Result], batches: Iterator[Any]) -> Generator[Result, None, None]:
    first, threads = list(islice(batches, 2)), torch.get_num_threads()
    if len(first) < 2:
        yield from map(read, first)
        return
    try:
        yield from mapped_ahead(read, chain(first, batches), *lanes_for(threads, _MAX_LANES))
    finally:
        torch.set_num_threads(threads)


def _is_one_image(images: object) -> bool:
    if isinstance(images, np.ndarray):
        return images.ndim == 2 or (images.ndim == 3 and images.shape[2] <= 4)
    return isinstance(images, str | bytes) or is_dataset(images) or not isinstance(images, Iterable)


def _with_name(numbered: tuple[int, ImageSource]) -> tuple[ImageSource, str]:
    number, source = numbered
    path = getattr(source, "filename", None) if is_dataset(source) else source
    if not isinstance(path, str | Path):
        return source, f"image {number + 1}"
    # A file's name need not be UTF-8, but a record must.
    return source, str(path).encode(errors="replace").decode()
