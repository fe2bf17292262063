"""The images of a split as training reads them: augmented afresh, or as cached output of the frozen stages."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from firstread.core import storage
from firstread.models.encoders import Backbone
from firstread.models.pixels import resize
from firstread.models.precision import autocast
from firstread.settings.training import PretrainSettings, Recipe
from firstread.training import workers
from firstread.training.augment import Views, augment, draw_views
from firstread.training.loop import Batch

_CHUNK = 128
_BATCH = 16


class Pixels(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, indices: np.ndarray, /) -> np.ndarray: ...


class Films:
    """Without a generator, `load` gives the images unaugmented."""

    def __init__(self, pixels: Pixels, recipe: Recipe = "none") -> None:
        self.pixels, self.recipe = pixels, recipe

    def __len__(self) -> int:
        return len(self.pixels)

    def load(self, indices: np.ndarray, random: np.random.Generator | None = None) -> Batch:
        batch = {"pixels": torch.from_numpy(self.pixels[indices])}
        if random is None or self.recipe == "none":
            return batch | {"affine": torch.eye(2, 3).repeat(len(indices), 1, 1)}
        return batch | draw_views(self.recipe, len(indices), random)._asdict()

    def images(self, batch: Batch, size: int) -> Tensor:
        if "tone" not in batch:
            return resize(batch["pixels"], size)
        return augment(batch["pixels"], Views(batch["affine"], batch["tone"]), size, self.recipe)

    def trunk(self, batch: Batch, backbone: Backbone) -> Tensor:
        return backbone.trunk(self.images(batch, backbone.image_size))

    def features(self, batch: Batch, backbone: Backbone) -> Tensor:
        return backbone.top(self.trunk(batch, backbone))


def _chunk_name(view: int, start: int) -> str:
    return f"{view}-{start}.npy"


def _viewed(films: Films, view: int, start: int) -> Batch:
    """View 0 is the image as it is. The others depend on nothing but their place, so any run can reuse them."""
    indices = np.arange(start, min(start + _CHUNK, len(films)))
    return films.load(indices, np.random.default_rng([view, start]) if view else None)


def views_to_cache(backbone: Backbone, settings: PretrainSettings, images: Mapping[str, int]) -> int:
    """How many views of each training image fit beside one of each validation image. `images` counts each split."""
    if not backbone.has_trunk:
        return 0
    blank = torch.zeros(1, 1, backbone.image_size, backbone.image_size, device=workers.device())
    room = int(settings.cache_gb * 1e9) // backbone.eval().trunk(blank).half().nbytes - images["val"]
    return max(0, min(settings.cached_views, room // images["train"]))


def fill_cache(films: Films, backbone: Backbone, views: int, folder: str, done: Callable[[float], None]) -> None:
    """Compute the chunks that `folder` lacks, shared among the workers. `done` is told the share that is finished."""
    chunks = [(view, start) for view in range(views) for start in range(0, len(films), _CHUNK)]
    own, present = chunks[workers.rank() :: workers.worker_count()], set(storage.list_files(folder))
    missing = [chunk for chunk in own if _chunk_name(*chunk) not in present]
    # The trials of a sweep fill one cache together, so each starts elsewhere and skips what the others have done.
    np.random.default_rng().shuffle(missing)
    for number, (view, start) in enumerate(missing, 1):
        if storage.exists(storage.join(folder, _chunk_name(view, start))):
            continue
        chunk = _viewed(films, view, start)
        parts = []
        for first in range(0, len(chunk["pixels"]), _BATCH):
            batch = {name: values[first : first + _BATCH].to(workers.device()) for name, values in chunk.items()}
            with autocast(workers.device()):
                # Channels go last, which is how the trained stages want them.
                parts.append(films.trunk(batch, backbone.eval()))
        parts = [part.movedim(1, -1) if part.ndim == 4 else part for part in parts]
        features = torch.cat(parts).half().cpu().numpy()
        rows = np.empty(len(features), [("trunk", "f2", features.shape[1:]), ("affine", "f4", (2, 3))])
        rows["trunk"], rows["affine"] = features, chunk["affine"].numpy()
        with storage.new_file(storage.join(folder, _chunk_name(view, start))) as path, path.open("wb") as file:
            np.save(file, rows)
        done(number / len(missing))
    workers.gather(None)


class CachedFilms(Films):
    """Each training image comes as one of its cached views. The chunks are mapped, not read into memory."""

    def __init__(self, pixels: Pixels, views: int, folder: Path) -> None:
        super().__init__(pixels)
        starts = range(0, len(pixels), _CHUNK)
        self.views = [
            [np.load(folder / _chunk_name(view, start), mmap_mode="r") for start in starts] for view in range(views)
        ]

    def load(self, indices: np.ndarray, random: np.random.Generator | None = None) -> Batch:
        views = np.zeros_like(indices) if random is None else random.integers(len(self.views), size=len(indices))
        rows = [self.views[view][index // _CHUNK][index % _CHUNK] for view, index in zip(views, indices, strict=True)]
        return {name: torch.from_numpy(np.stack([row[name] for row in rows])) for name in ("trunk", "affine")}

    def trunk(self, batch: Batch, backbone: Backbone) -> Tensor:
        kind = batch["trunk"].device.type
        features = batch["trunk"].to(torch.bfloat16 if torch.is_autocast_enabled(kind) else torch.float32)
        return features if features.ndim == 3 else features.movedim(-1, 1)
