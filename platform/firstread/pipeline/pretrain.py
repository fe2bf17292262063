"""The pretraining stage. The driver builds the untrained network; the workers need no hub and no text encoder.

FOLDER/start/        the network before training, and the positions' text vectors
FOLDER/checkpoints/  the best and the last
FOLDER/network/      the trained network, and summary.json, written last
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load, load_file, save_file

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import Report
from firstread.datasets.shards import Shards
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import HEALTHY, descriptions_for
from firstread.models.backbones import Backbone
from firstread.models.finder import OUTLINE, Finder
from firstread.models.text_encoder import TextEncoder
from firstread.pipeline.executor import Executor
from firstread.pipeline.monitor import training_monitor
from firstread.pipeline.plan import SUMMARY, text_folder, trunk_folder, withheld_findings
from firstread.reports.triplets import POSITIONS, position_text
from firstread.settings import Settings
from firstread.training import workers
from firstread.training.films import CachedFilms, Films, fill_cache, views_to_cache
from firstread.training.loop import fit
from firstread.training.pretraining import Pretraining
from firstread.training.supervision import Supervision

_VECTORS = "vectors.safetensors"


def load_finder(folder: str) -> Finder:
    """The trained network of a finished stage."""
    with storage.local_folder(storage.join(folder, "network")) as local:
        return Finder.load(local)


@contextmanager
def open_films(
    shards: Shards, split: str, settings: Settings, backbone: Backbone, cache: str, report: Report
) -> Iterator[Films]:
    """A split's images, through the cache of the frozen stages' output where there is room for one."""
    films = Films(shards.pixels(split), settings.pretrain.augment)
    if not (views := views_to_cache(backbone, settings.pretrain, shards.summary.images)):
        yield films
        return
    views = views if split == "train" and films.recipe != "none" else 1
    folder = storage.join(trunk_folder(cache, shards, settings), split)
    shown = split == "train" and workers.rank() == 0
    fill_cache(
        films, backbone, views, folder, lambda share: report({"event": "cache", "share": share}) if shown else None
    )
    with storage.local_folder(folder) as local:
        yield CachedFilms(films.pixels, views, local)


def text_vectors(lexicon: Lexicon, settings: Settings, cache: str) -> dict[str, torch.Tensor]:
    folder = text_folder(cache, lexicon, settings)
    if not storage.exists(storage.join(folder, _VECTORS)):
        encoder = TextEncoder(settings.model)
        descriptions = [*descriptions_for(lexicon, settings.pretrain.descriptions).values(), HEALTHY]
        vectors = {
            "findings": encoder.describe(descriptions),
            "positions": encoder.encode([position_text(position) for position in POSITIONS]),
        }
        with storage.new_folder(folder, marker=_VECTORS) as local:
            encoder.save(local / "text_encoder")
            save_file(vectors, local / _VECTORS)
    return load(storage.read_bytes(storage.join(folder, _VECTORS)))


def _write_start(lexicon: Lexicon, settings: Settings, folder: str, cache: str) -> None:
    vectors = text_vectors(lexicon, settings, cache)
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.pretrain.seed)
        finder = Finder(settings.model, Backbone(settings.model), list(lexicon.findings), vectors["findings"])
    with storage.new_folder(folder, marker=OUTLINE) as local:
        finder.save(local)
        save_file({"positions": vectors["positions"]}, local / _VECTORS)


@dataclass(frozen=True)
class PretrainTask:
    """What each training worker runs."""

    shards: Shards
    settings: Settings
    folder: str
    cache: str

    def __call__(self, report: Report) -> None:
        shards, settings = self.shards, self.settings
        with storage.local_folder(storage.join(self.folder, "start")) as local:
            finder, positions = Finder.load(local).to(workers.device()), load_file(local / _VECTORS)["positions"]
        train, val = (Supervision(shards.reports(s), finder.findings, settings.pretrain) for s in ("train", "val"))
        withheld = withheld_findings(shards.lexicon(), settings.pretrain.withheld)
        with (
            open_films(shards, "train", settings, finder.backbone, self.cache, report) as train_films,
            open_films(shards, "val", settings, finder.backbone, self.cache, report) as val_films,
        ):
            splits = (train_films, train), (val_films, val)
            objective = Pretraining(finder, positions, *splits, settings.pretrain, withheld)
            progress = fit(objective, settings.pretrain, storage.join(self.folder, "checkpoints"), report)
        summary = {
            "images_seen": progress.images_seen,
            "trainable_parameters": sum(each.numel() for each in finder.parameters() if each.requires_grad),
            "findings": len(finder.findings),
            "seen_findings": [name for name, seen in zip(finder.findings, objective.seen, strict=True) if seen],
            "withheld_findings": withheld,
            "left_out_of_val_auc": objective.left_out_of_validation(),
            "workers": workers.worker_count(),
            "best_epoch": progress.best_epoch,
            "history": progress.history,
        }
        if workers.rank() == 0:
            with storage.new_folder(storage.join(self.folder, "network"), marker=SUMMARY) as local:
                finder.save(local)
                storage.write_json(Path(local, SUMMARY), summary)


def pretrain(
    shards: Shards, settings: Settings, folder: str, cache: str, executor: Executor, on_report: Report | None = None
) -> dict[str, Any]:
    """Train, or resume, in a folder that belongs to these settings. Runs may share `cache`. Returns the summary."""
    lexicon = shards.lexicon()
    withheld_findings(lexicon, settings.pretrain.withheld)
    if not set(shards.summary.cases) & set(lexicon.findings):
        raise FirstreadError("No report has any finding present, so there is nothing to learn. See `firstread label`.")
    if not storage.exists(storage.join(folder, "start", OUTLINE)):
        _write_start(lexicon, settings, storage.join(folder, "start"), cache)
    task = PretrainTask(shards, settings, folder, cache)
    with training_monitor("Pretraining", storage.join(folder, "tensorboard")) as monitor:

        def report(message: dict[str, Any]) -> None:
            monitor(message)
            if on_report:
                on_report(message)

        executor.train(task, folder=folder, on_report=report)
    summary: dict[str, Any] = storage.read_json(storage.join(folder, "network", SUMMARY))
    return summary
