"""Where each stage of a run keeps its work. A folder is named by all that its content depends on.

So a changed setting or input leads to a new folder, nothing trained is overwritten, and changing back costs nothing.
"""

import math
from dataclasses import dataclass
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.datasets.shards import Shards, Summary
from firstread.inference.folder import read_manifest
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import HEALTHY, descriptions_for
from firstread.pipeline.keys import changed, encoder_key, key
from firstread.pipeline.migration import stage_names_0_2
from firstread.pipeline.start import training_lexicon
from firstread.settings import Settings

SUMMARY, RANKS = "summary.json", "ranks.safetensors"
FOLDS = 2
_FEWEST_TO_CROSS_FIT = 100
"""Of training patients. Half of fewer would teach a network nothing."""
_CALL_RULE = 7
"""Raised when the same validation scores would give other calls or drafts, so that a rerun fits them again."""


def withheld_findings(lexicon: Lexicon, names: tuple[str, ...]) -> list[str]:
    for name in names:
        if name not in lexicon.findings:
            hint = suggestion(name, lexicon.findings)
            raise FirstreadError(f"pretrain.withheld names '{name}', which is not in the lexicon.{hint}")
    return sorted({each for name in names for each in (name, *lexicon.descendants(name))})


def check_training_inputs(settings: Settings, tables: int = 1) -> None:
    """What would otherwise be found wrong only after `prepare`, which can take hours."""
    lexicon = training_lexicon(settings.data, settings.start_from)
    withheld_findings(lexicon, settings.pretrain.withheld)
    descriptions_for(lexicon, settings.pretrain.descriptions)
    if (weights := settings.pretrain.source_weights) and (len(weights) != tables or not any(weights)):
        raise FirstreadError(f"pretrain.source_weights needs {tables} weights, one for each table, and one above 0.")
    for name in (settings.model.backbone, settings.model.text_encoder, settings.labels.vgg, settings.labels.resnet):
        if name.startswith(("/", ".", "~")) and not storage.is_folder(name):
            raise FirstreadError(f"There is no encoder's folder at {name}.")


def cross_fits(summary: Summary, settings: Settings) -> bool:
    """Not from a starting model, which may have learnt from these very patients."""
    is_small = summary.patients["val"] < settings.drafts.cross_fit_below
    return is_small and summary.patients["train"] >= _FEWEST_TO_CROSS_FIT and not settings.start_from


def fold_epochs(settings: Settings) -> int:
    """Together the folds take half as long as pretraining."""
    return math.ceil(settings.pretrain.epochs / 2)


def _start_id(settings: Settings) -> list[str]:
    return [read_manifest(settings.start_from).id] if settings.start_from else []


def text_folder(cache: str, lexicon: Lexicon, settings: Settings) -> str:
    model, descriptions = settings.model, [*descriptions_for(lexicon, settings.pretrain.descriptions).items()]
    parts = encoder_key(model.text_encoder), model.text_pooling, model.texts, descriptions, HEALTHY
    return storage.join(cache, f"texts-{storage.fingerprint(*parts, *_start_id(settings))}")


def trunk_folder(cache: str, shards: Shards, settings: Settings) -> str:
    """The cache tells frozen networks apart by itself."""
    return storage.join(cache, f"features-{key(shards.content, settings.pretrain.augment)}")


def _effective(section: Any, *irrelevant: str) -> dict[str, Any]:
    """How often checkpoints are written changes no result, and a file counts by its content and not by its path."""
    return {name: value for name, value in changed(section).items() if name not in ("checkpoint_s", *irrelevant)}


def _training_keys(content: str, texts: str, settings: Settings) -> tuple[str, str]:
    model, pretrain, labels = settings.model, settings.pretrain, settings.labels
    unused = {
        "cache_gb": not pretrain.cached_views,
        "source_weights": set(pretrain.source_weights) <= {1},
        "distillation": not settings.start_from,
        "descriptions": True,
    }
    network = encoder_key(model.backbone), _effective(model, "backbone", "text_encoder"), *_start_id(settings)
    pretrained = key(content, texts, network, _effective(pretrain, *(name for name in unused if unused[name])))
    pyramid = [encoder_key(labels.vgg), encoder_key(labels.resnet)] if labels.network == "pyramid" else []
    return pretrained, key(_effective(labels, "vgg", "resnet"), pyramid, settings.drafts.min_patients)


@dataclass(frozen=True)
class Plan:
    cache: str
    texts: str
    pretrain: str
    labels: str
    thresholds: str
    patterns: str
    model_key: str
    folds: str = ""
    """Empty where the run does not cross-fit."""

    @property
    def ranks(self) -> str:
        return self.folds and storage.join(self.folds, "ranks")

    @classmethod
    def of(cls, out: str, shards: Shards, settings: Settings) -> "Plan":
        """Training follows the shards' content, so it outlives a copied archive, or an upgrade that labels alike."""
        cache = storage.join(out, "cache")
        texts = text_folder(cache, shards.lexicon(), settings)
        pretrain, label_settings = _training_keys(shards.content, texts.rpartition("/")[2], settings)

        def folder(stage: str, name: str) -> str:
            return storage.join(out, "stages", f"{stage}-{name}")

        def begun(stage: str, earlier: str | None, name: str) -> str:
            return earlier if earlier and storage.exists(folder(stage, earlier)) else name

        earlier = stage_names_0_2(shards.content, texts.rpartition("/")[2], settings) or (None, None)
        pretrain = begun("pretrain", earlier[0], pretrain)
        labels = begun("labels", earlier[1] if pretrain == earlier[0] else None, key(pretrain, label_settings))
        thresholds = key(labels, settings.drafts, _CALL_RULE)
        patterns = key(shards.fingerprint, settings.drafts.min_patients, _start_id(settings), _CALL_RULE)
        names = {"pretrain": pretrain, "labels": labels, "thresholds": thresholds, "patterns": patterns}
        names |= {"folds": pretrain} if cross_fits(shards.summary, settings) else {}
        return cls(
            cache, texts, model_key=key(thresholds, patterns), **{s: folder(s, name) for s, name in names.items()}
        )
