"""A run's settings: a preset, then a file, then `--set` flags, each over the last."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from firstread.core.storage import Location
from firstread.settings.backbones import backbone_defaults
from firstread.settings.cluster import ClusterSettings
from firstread.settings.data import DataSettings
from firstread.settings.drafts import DraftSettings
from firstread.settings.model import ModelSettings
from firstread.settings.overrides import apply, flatten, preset_named, read_file
from firstread.settings.training import LabelSettings, PretrainSettings


@dataclass(frozen=True)
class Settings:
    preset: str = "gpu"
    """The preset that the other settings start from. `--preset` sets this for you."""
    data: DataSettings = field(default_factory=DataSettings)
    model: ModelSettings = field(default_factory=ModelSettings)
    pretrain: PretrainSettings = field(default_factory=PretrainSettings)
    labels: LabelSettings = field(default_factory=LabelSettings)
    drafts: DraftSettings = field(default_factory=DraftSettings)
    cluster: ClusterSettings = field(default_factory=ClusterSettings)
    start_from: str | None = None
    """A model folder to continue from, in place of ImageNet's weights. `--from` sets this for you."""


_VARIED = PretrainSettings(augment="varied", side_weight=3.0, painted_nodules=0.15)
_CROSS_FITTED = DraftSettings(cross_fit_below=2000)

PRESETS = {
    "demo": Settings(
        "demo",
        model=ModelSettings(backbone="resnet18.a1_in1k", frozen_stages=3, layers=1),
        pretrain=PretrainSettings(epochs=6, batch_size=16, learning_rate=2e-3, cached_views=2, sampled_findings=10),
        labels=LabelSettings(batch_size=32),
    ),
    "cpu": Settings(
        "cpu",
        model=ModelSettings(backbone="resnet18.tv_in1k", frozen_stages=1, layers=1, cosine_weight=4.0),
        pretrain=replace(_VARIED, epochs=16, batch_size=32, learning_rate=1e-3, backbone_rate_factor=0.4),
        labels=LabelSettings(batch_size=32),
        drafts=_CROSS_FITTED,
    ),
    "gpu": Settings(model=ModelSettings(cosine_weight=4.0), pretrain=_VARIED, drafts=_CROSS_FITTED),
    "paper": Settings(
        "paper",
        model=ModelSettings(
            text_encoder="emilyalsentzer/Bio_ClinicalBERT",
            text_pooling="first_token",
            width=256,
            layers=4,
            design="paper",
            patch_positions=False,
        ),
        pretrain=PretrainSettings(
            epochs=60,
            batch_size=128,
            learning_rate=1e-4,
            backbone_rate_factor=1.0,
            weight_decay=0.02,
            warmup_epochs=5,
            final_rate_factor=0.1,
            clip_norm=None,
            alpha=0.1,
            gamma=1.0,
            region_weight=0.0,
            unmentioned="skip",
            uncertain="skip",
            sampled_findings=None,
            augment="mavl",
        ),
        labels=LabelSettings(
            network="pyramid",
            epochs=20,
            batch_size=48,
            optimiser="nadam",
            learning_rate=2e-6,
            backbone_rate_factor=1.0,
            weight_decay=0.0,
            warmup_epochs=0,
            final_rate_factor=1.0,
            clip_norm=None,
        ),
        drafts=DraftSettings(threshold_rule="paper"),
    ),
}


def resolve_settings(
    preset: str | None = None,
    overrides: Mapping[str, Any] | Iterable[str] = (),
    file: Location | None = None,
    *,
    default: str = "cpu",
    presets: Mapping[str, Settings] = PRESETS,
) -> Settings:
    """Build a run's settings from a preset, then a YAML `file`, and then `overrides`.

    `overrides` is a list of `KEY=VALUE` strings, or a mapping with dotted or nested keys. If neither `preset` nor the
    file names a preset, `default` is used.
    """
    changes = {**(read_file(file) if file else {}), **flatten(overrides)}
    named = changes.pop("preset", None)
    base = preset_named(str(preset or named or default), presets)
    settings = apply(base, backbone_defaults(base.model, base.pretrain, changes) | changes)
    # Stored images are a seventh larger than the network's input, which leaves room for crops.
    if "model.image_size" in changes and "data.image_size" not in changes:
        return apply(settings, {"data.image_size": min(1024, settings.model.image_size * 8 // 7)})
    if "data.image_size" in changes and "model.image_size" not in changes:
        return apply(settings, {"model.image_size": max(32, settings.data.image_size * 7 // 8)})
    return settings
