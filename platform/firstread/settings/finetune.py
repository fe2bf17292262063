"""How a pretrained backbone is transferred to a labelled set. The defaults are the `gpu` preset's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from firstread.core.errors import FirstreadError
from firstread.settings.cluster import ClusterSettings
from firstread.settings.numbers import Count, Factor, ImageSize, Rate, Seed
from firstread.settings.overrides import apply, preset_named
from firstread.settings.training import Recipe, Schedule

Kind = Literal["classifier", "segmenter"]


@dataclass(frozen=True)
class FinetuneSettings(Schedule):
    section: ClassVar[str] = "finetune"

    start: Literal["model", "imagenet", "scratch"] = "model"
    fraction: float = 1.0
    """The share of the training patients that is used. `seed` draws them."""
    findings: tuple[str, ...] = ()
    """The table's findings to learn; by default all. Where masks name no finding, the name to give them."""
    epochs: Count = 20
    batch_size: Count = 32
    min_epoch_images: Count = 256
    """A smaller training set is repeated to fill an epoch, so that it still gets enough steps."""
    learning_rate: Rate = 1e-3
    backbone_rate_factor: Factor = 0.1
    transformer_rate_factor: Factor = 0.3
    """A vision transformer's rate is multiplied by this too, since it forgets faster than a ResNet."""
    augment: Recipe = "gentle"
    mirror: bool = False
    """Allow the recipe's flips. They are off because a user's label may depend on the side."""
    backbone: str | None = None
    """The ImageNet weights, by hub name or folder. By default, those that the model started from."""
    stages: Count | None = None
    """By default the model's own, but all four for a ResNet classifier."""
    frozen_stages: Annotated[int, Meta(ge=0)] = 0
    image_size: ImageSize | None = None
    """By default the model's."""
    decoder_width: Annotated[int, Meta(ge=8, le=4096)] | None = None
    """Channels of the segmenter's bridge; by default the backbone's."""
    split_seed: Seed = 0
    """Draws the splits that the table does not state."""
    one_study_per_patient: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    images: str | None = None

    def __post_init__(self) -> None:
        if not 0 < self.fraction <= 1:
            raise FirstreadError(f"--fraction is {self.fraction:g}; it must be above 0 and at most 1 (0.1 is 10%).")


@dataclass(frozen=True)
class FinetuneJob:
    finetune: FinetuneSettings = field(default_factory=FinetuneSettings)
    cluster: ClusterSettings = field(default_factory=ClusterSettings)


_PAPER = {
    "learning_rate": 1e-5,
    "backbone_rate_factor": 1.0,
    "transformer_rate_factor": 1.0,
    "weight_decay": 0.02,
    "warmup_epochs": 0,
    "final_rate_factor": 1.0,
    "clip_norm": None,
    "min_epoch_images": 1,
    "mirror": True,
}
_SMALL = {"batch_size": 16, "min_epoch_images": 128, "frozen_stages": 2}
_SMALL_SEGMENTER = _SMALL | {"batch_size": 8, "min_epoch_images": 64, "learning_rate": 1e-2, "decoder_width": 128}
_PRESETS: dict[str, dict[Kind, Mapping[str, Any]]] = {
    "demo": {"classifier": _SMALL | {"epochs": 4}, "segmenter": _SMALL_SEGMENTER | {"epochs": 4}},
    "cpu": {"classifier": _SMALL | {"epochs": 6}, "segmenter": _SMALL_SEGMENTER | {"epochs": 12}},
    "gpu": {"classifier": {}, "segmenter": {"epochs": 50, "batch_size": 16}},
    "paper": {
        "classifier": _PAPER | {"epochs": 60, "batch_size": 256, "augment": "mavl"},
        "segmenter": _PAPER | {"epochs": 500, "batch_size": 64, "augment": "crop"},
    },
}
_FROM_SCRATCH = {"frozen_stages": 0, "backbone_rate_factor": 1.0, "transformer_rate_factor": 1.0}


def resolve_finetune(
    kind: Kind, preset: str, changes: Mapping[str, Any], pretrain: Mapping[str, Any] | None = None
) -> FinetuneJob:
    """A preset, then dotted keys over it. `pretrain` is that section of the model's settings.

    The rate that suits a backbone differs tenfold between sets of weights, so by default it is the one that the
    backbone was pretrained at. Random weights are by default neither frozen nor slowed.
    """
    from_scratch = _FROM_SCRATCH if changes.get("finetune.start") == "scratch" else {}
    values = {**preset_named(preset, _PRESETS)[kind], **from_scratch}
    if pretrain and (rate := pretrain["learning_rate"] * pretrain["backbone_rate_factor"]):
        peak = values.get("learning_rate", FinetuneSettings.learning_rate)
        values.setdefault("backbone_rate_factor", min(1.0, rate / peak))
    return apply(FinetuneJob(FinetuneSettings(**values)), changes)
