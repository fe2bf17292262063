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

import numpy as np
import torch
from safetensors.torch import load, load_file, save_file

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import Report, say
from firstread.datasets.shards import Shards
from firstread.inference import folder as model_files
from firstread.inference.described import with_described
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import HEALTHY, descriptions_for, load_descriptions
from firstread.models.encoders import Backbone, create_backbone
from firstread.models.encoders.text import TextEncoder
from firstread.models.mavl import Finder
from firstread.models.weights import OUTLINE, WEIGHTS
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import SUMMARY, text_folder, trunk_folder, withheld_findings
from firstread.pipeline.stages import is_finished, seal
from firstread.pipeline.training_log import training_log
from firstread.reports.triplets import POSITIONS, position_text
from firstread.settings import Settings
from firstread.training import workers
from firstread.training.feature_cache import cache_shortfall, cached_films, views_to_cache
from firstread.training.films import Films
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

    def done(share: float) -> None:
        if split == "train" and workers.rank() == 0:
            report({"event": "cache", "share": share})

    with cached_films(films, backbone, views, folder, done) as cached:
        yield cached


def text_vectors(lexicon: Lexicon, settings: Settings, cache: str) -> dict[str, torch.Tensor]:
    """Of the findings with the healthy chest last, and of the positions. Their folder also gets the text encoder."""
    folder = text_folder(cache, lexicon, settings)
    if not is_finished(folder, _VECTORS):
        with storage.new_folder(folder, marker=_VECTORS) as local:
            encoder, findings = (_inherited_texts if settings.start_from else _new_texts)(lexicon, settings)
            positions = encoder.encode([position_text(position) for position in POSITIONS])
            encoder.save(local / model_files.TEXT_ENCODER)
            save_file({"findings": findings, "positions": positions}, local / _VECTORS)
            seal(str(local))
    return load(storage.read_bytes(storage.join(folder, _VECTORS)))


def _new_texts(lexicon: Lexicon, settings: Settings) -> tuple[TextEncoder, torch.Tensor]:
    encoder = TextEncoder(settings.model)
    return encoder, encoder.describe([*descriptions_for(lexicon, settings.pretrain.descriptions).values(), HEALTHY])


def _inherited_texts(lexicon: Lexicon, settings: Settings) -> tuple[TextEncoder, torch.Tensor]:
    """The starting model's vectors, which may rest on its own descriptions, but for new or redescribed findings."""
    start, file = settings.start_from or "", settings.pretrain.descriptions
    with model_files.opened(start) as local:
        encoder, texts = (
            TextEncoder(settings.model, local / model_files.TEXT_ENCODER),
            with_described(load_file(local / WEIGHTS)["texts"], local),
        )
    vectors = dict(zip(model_files.read_manifest(start).findings, texts, strict=False))
    redescribed = load_descriptions(file) if file else {}
    if new := {
        name: each
        for name, each in descriptions_for(lexicon, file).items()
        if name in redescribed or name not in vectors
    }:
        vectors |= zip(new, encoder.describe(list(new.values())), strict=True)
    return encoder, torch.stack([*(vectors[name] for name in lexicon.findings), texts[-1]])


def _write_start(shards: Shards, settings: Settings, folder: str, cache: str) -> None:
    lexicon = shards.lexicon()
    vectors, findings = text_vectors(lexicon, settings, cache), list(lexicon.findings)
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.pretrain.seed)
        if settings.start_from:
            with model_files.opened(settings.start_from) as local:
                finder = Finder.load(local, settings.model.frozen_stages).with_findings(findings, vectors["findings"])
        else:
            finder = Finder.create(settings.model, create_backbone(settings.model), findings, vectors["findings"])
    if note := cache_shortfall(finder.backbone, settings.pretrain, shards.summary.images):
        say(note)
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
    held_out: np.ndarray | None = None
    """Marks the training images that this network must not learn from."""

    def __call__(self, report: Report) -> None:
        shards, settings = self.shards, self.settings
        with storage.local_folder(storage.join(self.folder, "start")) as local:
            finder, positions = Finder.load(local).to(workers.device()), load_file(local / _VECTORS)["positions"]
        train, val = (Supervision(shards.annotations(s), finder.findings, settings.pretrain) for s in ("train", "val"))
        withheld = withheld_findings(shards.lexicon(), settings.pretrain.withheld)
        with (
            open_films(shards, "train", settings, finder.backbone, self.cache, report) as train_films,
            open_films(shards, "val", settings, finder.backbone, self.cache, report) as val_films,
        ):
            splits = (train_films, train), (val_films, val)
            objective = Pretraining(finder, positions, *splits, settings.pretrain, withheld, self._weights())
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

    def _weights(self) -> np.ndarray:
        """An image that several tables list has the highest of their weights."""
        weights, tables = self.settings.pretrain.source_weights, self.shards.column("train", "_tables")
        each = np.array([max(weights[place] for place in own) if weights else 1.0 for own in tables.to_pylist()])
        return each if self.held_out is None else each * ~self.held_out


def pretrain(
    shards: Shards,
    settings: Settings,
    folder: str,
    cache: str,
    executor: Executor,
    on_report: Report | None = None,
    *,
    title: str = "Pretraining",
    held_out: np.ndarray | None = None,
) -> dict[str, Any]:
    """Train, or resume, in a folder that belongs to these settings. Runs may share `cache`. Returns the summary."""
    lexicon = shards.lexicon()
    withheld_findings(lexicon, settings.pretrain.withheld)
    if not set(shards.summary.cases) & set(lexicon.findings):
        raise FirstreadError(
            "No report or label has any finding present, so there is nothing to learn. See `firstread label`."
        )
    if not is_finished(start := storage.join(folder, "start"), OUTLINE):
        _write_start(shards, settings, start, cache)
        seal(start)
    task = PretrainTask(shards, settings, folder, cache, held_out)
    with training_log(title, storage.join(folder, "tensorboard"), quiet_epochs=held_out is not None) as log:

        def report(message: dict[str, Any]) -> None:
            log(message)
            if on_report:
                on_report(message)

        executor.train(task, folder=folder, on_report=report, settings=settings)
    summary: dict[str, Any] = storage.read_json(storage.join(folder, "network", SUMMARY))
    return summary
