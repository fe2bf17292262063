"""Where each stage of a run keeps its work. A folder is named by all that its content depends on.

So a changed setting or input leads to a new folder, nothing trained is overwritten, and changing back costs nothing.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.datasets.shards import Shards
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import HEALTHY, descriptions_for
from firstread.settings import Settings

SUMMARY = "summary.json"


def _encoder(name: str) -> Any:
    """A hub name stands for itself, and a folder for its files."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return name
    return [(file, storage.stamp(folder / file)) for file in storage.list_files(folder)]


def withheld_findings(lexicon: Lexicon, names: tuple[str, ...]) -> list[str]:
    for name in names:
        if name not in lexicon.findings:
            hint = suggestion(name, lexicon.findings)
            raise FirstreadError(f"pretrain.withheld names '{name}', which is not in the lexicon.{hint}")
    return sorted({each for name in names for each in (name, *lexicon.descendants(name))})


def check_training_inputs(settings: Settings) -> None:
    """What would otherwise be found wrong only after `prepare`, which can take hours."""
    lexicon = Lexicon.load(settings.data.lexicon)
    withheld_findings(lexicon, settings.pretrain.withheld)
    descriptions_for(lexicon, settings.pretrain.descriptions)
    for name in (settings.model.backbone, settings.model.text_encoder, settings.labels.vgg, settings.labels.resnet):
        if name.startswith(("/", ".", "~")) and not storage.is_folder(name):
            raise FirstreadError(f"There is no encoder's folder at {name}.")


def text_folder(cache: str, lexicon: Lexicon, settings: Settings) -> str:
    model, descriptions = settings.model, descriptions_for(lexicon, settings.pretrain.descriptions)
    key = storage.fingerprint(
        _encoder(model.text_encoder), model.text_pooling, model.texts, [*descriptions.items()], HEALTHY
    )
    return storage.join(cache, f"texts-{key}")


def trunk_folder(cache: str, shards: Shards, settings: Settings) -> str:
    model, data = settings.model, shards.content
    parts = (data, _encoder(model.backbone), model.frozen_stages, model.image_size, settings.pretrain.augment)
    return storage.join(cache, f"features-{storage.fingerprint(*parts)}")


@dataclass(frozen=True)
class Plan:
    cache: str
    texts: str
    pretrain: str
    labels: str
    thresholds: str
    patterns: str
    model_key: str

    @classmethod
    def of(cls, out: str, shards: Shards, settings: Settings) -> "Plan":
        """Training follows the shards' content, so it outlives a copied archive, or an upgrade that labels alike."""
        cache, model, labels = storage.join(out, "cache"), settings.model, settings.labels
        texts, data = text_folder(cache, shards.lexicon(), settings), shards.content
        # How often checkpoints are written changes no result.
        schedules = [replace(schedule, checkpoint_s=0) for schedule in (settings.pretrain, labels)]
        pretrain = storage.fingerprint(data, texts.rpartition("/")[2], _encoder(model.backbone), model, schedules[0])
        backbones = [_encoder(labels.vgg), _encoder(labels.resnet)]
        label_key = storage.fingerprint(pretrain, schedules[1], backbones, settings.drafts.min_patients)
        thresholds = storage.fingerprint(label_key, settings.drafts)
        patterns = storage.fingerprint(shards.fingerprint, settings.drafts.min_patients)
        folders = {"pretrain": pretrain, "labels": label_key, "thresholds": thresholds, "patterns": patterns}
        return cls(
            cache=cache,
            texts=texts,
            model_key=storage.fingerprint(thresholds, patterns),
            **{stage: storage.join(out, "stages", f"{stage}-{key}") for stage, key in folders.items()},
        )
