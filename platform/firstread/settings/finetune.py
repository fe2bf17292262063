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
    """Which weights the backbone starts from: the model's, ImageNet's, or random ones."""
    fraction: float = 1.0
    """The fraction of the training patients to use. `seed` decides which ones."""
    findings: tuple[str, ...] = ()
    """Which of the table's findings to learn. The default is all of them. If the masks name no finding, this is the
    name to give them."""
    epochs: Count = 20
    batch_size: Count = 32
    min_epoch_images: Count = 256
    """A training set with fewer images than this is repeated to fill each epoch, so that it still gets enough steps."""
    learning_rate: Rate = 1e-3
    backbone_rate_factor: Factor = 0.1
    """The backbone's learning rate, as a multiple of `learning_rate`. Outside the `paper` preset, the default is
    replaced by the factor that gives the rate at which the backbone was pretrained, if it learnt at all."""
    transformer_rate_factor: Factor = 0.3
    """A further factor on the learning rate of a vision transformer, which forgets its pretraining faster than a
    ResNet."""
    augment: Recipe = "gentle"
    """The augmentation. The recipes are those of `pretrain.augment`."""
    mirror: bool = False
    """Whether the augmentation may mirror images. It is usually off, because your labels may depend on the side."""
    backbone: str | None = None
    """The ImageNet weights, as a name on the Hugging Face hub or a folder. The default is those that the model started
    from."""
    stages: Count | None = None
    """How many stages of the backbone are kept. The default is the model's own number, except that a ResNet classifier
    gets all four."""
    frozen_stages: Annotated[int, Meta(ge=0)] = 0
    """How many of the backbone's stages are not trained, counted from the first."""
    image_size: ImageSize | None = None
    """The side of the network's square input, in pixels. The default is the model's."""
    decoder_width: Annotated[int, Meta(ge=8, le=4096)] | None = None
    """The number of channels between the segmenter's encoder and decoder. The default is the backbone's number."""
    split_seed: Seed = 0
    """The seed for splitting the patients whose `split` the table does not give."""
    one_study_per_patient: bool = False
    """Whether to accept a table without patient ids, and treat each study as a different patient."""
    columns: dict[str, str] = field(default_factory=dict)
    """Your table's header for each of firstread's column names. `--column` sets this for you."""
    encoding: str = "utf-8"
    """The text encoding of the table."""
    images: str | None = None
    """The folder that the table's image paths start from. The default is the table's own folder."""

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
