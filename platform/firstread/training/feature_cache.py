"""The output of an encoder's frozen part, computed once for a few views of each image and kept on disk.

A chunk is a NumPy file of 128 images' features in fp16, followed by its own digest.
"""

import hashlib
import io
import math
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from firstread.core import storage
from firstread.core.digests import digest_bytes
from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.models.encoders import Backbone
from firstread.models.precision import autocast
from firstread.settings.training import PretrainSettings
from firstread.training import workers
from firstread.training.films import Films, Pixels
from firstread.training.loop import Batch

_CHUNK = 128
_BATCH = 16
_DIGEST_LENGTH = 64


def _bytes_per_view(backbone: Backbone) -> int:
    blank = next(backbone.parameters()).new_zeros(1, 1, backbone.image_size, backbone.image_size)
    return backbone.eval().trunk(blank).half().nbytes


def views_to_cache(backbone: Backbone, settings: PretrainSettings, images: Mapping[str, int]) -> int:
    """How many views of each training image fit beside one of each validation image. `images` counts each split."""
    if not backbone.has_trunk or not settings.cached_views:
        return 0
    room = int(settings.cache_gb * 1e9) // _bytes_per_view(backbone) - images["val"]
    return max(0, min(settings.cached_views, room // images["train"]))


def cache_shortfall(backbone: Backbone, settings: PretrainSettings, images: Mapping[str, int]) -> str | None:
    """What to tell a user whose settings ask for more cached views than there will be."""
    wanted, views = settings.cached_views, views_to_cache(backbone, settings, images)
    if views == wanted or not backbone.frozen_stages:
        return None
    if not backbone.has_trunk:
        return (
            f"Nothing is cached, because the frozen stages of {backbone.spec.architecture} cannot run on their own. "
            f"With model.frozen_stages={backbone.stages} the whole encoder is cached."
        )
    needed = math.ceil(_bytes_per_view(backbone) * (wanted * images["train"] + images["val"]) / 1e8) / 10
    outcome = (
        f"only {views} of the {wanted} views of each image will be cached"
        if views
        else "nothing is cached, and the frozen encoder runs again in every epoch"
    )
    return (
        f"The encoder's features need {needed:g} GB, but pretrain.cache_gb is {settings.cache_gb:g}, so {outcome}. "
        f"If the disk has room, set pretrain.cache_gb={needed:g}."
    )


@contextmanager
def cached_films(
    films: Films, backbone: Backbone, views: int, folder: str, done: Callable[[float], None]
) -> Iterator[Films]:
    """The films through the cache, which is filled first. `done` is told the share that is finished.

    `folder` belongs to these images and their augmentation. Each encoder has a folder of its own inside it.
    """
    folder = storage.join(folder, _trunk_key(backbone))
    _fill(films, backbone, views, folder, done)
    with storage.local_folder(folder) as local:
        yield CachedFilms(films.pixels, views, local)


def _trunk_key(backbone: Backbone) -> str:
    """From the frozen weights themselves, since a run may continue from a model that trained them."""
    weights = hashlib.sha256()
    for module in backbone.modules():
        frozen = [parameter for parameter in module.parameters(recurse=False) if not parameter.requires_grad]
        for tensor in [*frozen, *module.buffers(recurse=False)] if frozen else ():
            weights.update(tensor.detach().cpu().contiguous().numpy().data)
    return storage.fingerprint(weights.hexdigest(), backbone.spec, backbone.image_size, backbone.frozen_maps)


def _chunk_name(view: int, start: int) -> str:
    return f"{view}-{start}.npy"


def _fill(films: Films, backbone: Backbone, views: int, folder: str, done: Callable[[float], None]) -> None:
    """Compute the chunks that are missing or damaged, shared among the workers."""
    chunks = [(view, start) for view in range(views) for start in range(0, len(films), _CHUNK)]
    own, present = chunks[workers.rank() :: workers.worker_count()], set(storage.list_files(folder))
    missing = [chunk for chunk in own if _chunk_name(*chunk) not in present or not _kept_if_whole(folder, chunk)]
    if missing and not storage.is_remote(folder):
        _require_room(Path(folder), _bytes_per_view(backbone) * sum(min(_CHUNK, len(films) - at) for _, at in missing))
    # The trials of a sweep fill one cache together, so each starts elsewhere and skips what the others have done.
    np.random.default_rng().shuffle(missing)
    for number, (view, start) in enumerate(missing, 1):
        location = storage.join(folder, _chunk_name(view, start))
        if not storage.exists(location):
            content = io.BytesIO()
            np.save(content, _computed(films, backbone, view, start))
            content.write(digest_bytes(content.getvalue()).encode())
            storage.write_bytes(location, content.getvalue())
        done(number / len(missing))
    workers.gather(None)


def _kept_if_whole(folder: str, chunk: tuple[int, int]) -> bool:
    location = storage.join(folder, _chunk_name(*chunk))
    content = memoryview(storage.read_bytes(location))
    if digest_bytes(content[:-_DIGEST_LENGTH]).encode() == content[-_DIGEST_LENGTH:]:
        return True
    say(f"{location} is incomplete or damaged, so it is made again.")
    storage.remove(location)
    return False


def _require_room(folder: Path, needed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if needed > (free := shutil.disk_usage(folder).free):
        raise FirstreadError(
            f"The encoder's features need {needed / 1e9:.1f} GB in {folder}, which has {free / 1e9:.1f} GB free. "
            "Make room and run the same command, or lower pretrain.cache_gb."
        )


def _computed(films: Films, backbone: Backbone, view: int, start: int) -> np.ndarray:
    """View 0 is the image as it is. The others depend on nothing but their place, so any run can reuse them."""
    indices = np.arange(start, min(start + _CHUNK, len(films)))
    chunk = films.load(indices, np.random.default_rng([view, start]) if view else None)
    parts = []
    torch.manual_seed(view * len(films) + start)  # For the noise that a view may have.
    for first in range(0, len(indices), _BATCH):
        batch = {name: values[first : first + _BATCH].to(workers.device()) for name, values in chunk.items()}
        with autocast(workers.device()):
            # Channels go last, which is how the trained stages want them.
            parts.append(_channels(films.trunk(batch, backbone.eval()), 1, -1).half().cpu())
    features = torch.cat(parts)
    if not features.isfinite().all():
        raise FirstreadError("The encoder's features are too large for the cache's fp16. Set pretrain.cached_views=0.")
    rows = np.empty(len(features), [("trunk", "f2", tuple(features.shape[1:])), ("affine", "f4", (2, 3))])
    rows["trunk"], rows["affine"] = features.numpy(), chunk["affine"].numpy()
    return rows


def _channels(features: Tensor, source: int, destination: int) -> Tensor:
    """Moves the channels of maps. Tokens have theirs last already."""
    return features.movedim(source, destination) if features.ndim == 4 else features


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
        return _channels(features, -1, 1)
