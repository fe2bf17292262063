"""How the networks are trained. The presets change these defaults."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from firstread.settings.numbers import Count, Factor, Rate, Seed, Share

Recipe = Literal["none", "gentle", "varied", "mavl", "crop", "ffl"]
"""The augmentation recipes of training/augment.py."""


@dataclass(frozen=True)
class Schedule:
    """What the training loop needs to know, whatever it trains."""

    section: ClassVar[str] = "schedule"

    epochs: Count = 30
    batch_size: Count = 64
    """Images for each worker and step."""
    optimiser: Literal["adamw", "nadam"] = "adamw"
    learning_rate: Rate = 5e-4
    backbone_rate_factor: Factor = 0.3
    """The pretrained backbone learns at this share of the rate."""
    weight_decay: Factor = 0.05
    warmup_epochs: Factor = 1.0
    final_rate_factor: Share = 0.02
    """The rate falls along a cosine to this share of its peak; 1 keeps it constant."""
    clip_norm: Rate | None = 1.0
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """`auto` is bf16 where the hardware has it."""
    seed: Seed = 0
    checkpoint_s: Factor = 600.0
    """A checkpoint is written after each epoch, and this often within one."""


@dataclass(frozen=True)
class PretrainSettings(Schedule):
    section: ClassVar[str] = "pretrain"

    alpha: Factor = 0.4
    """Weight of the contrastive loss."""
    beta: Factor = 1.0
    """Weight of the supervised loss."""
    gamma: Factor = 0.1
    """Weight of the location loss."""
    region_weight: Factor = 3.0
    """Within the location loss, the weight of drawing attention to the part of the film that the report names."""
    side_weight: Factor = 0.0
    """Within the location loss, the weight of sharing attention between the lungs as the report or a box does."""
    unmentioned: Literal["absent", "skip"] = "absent"
    uncertain: Literal["by_hedge", "present", "absent", "skip"] = "by_hedge"
    """`by_hedge` counts "probable" and "A or B" as present, and skips what is only possible."""
    sampled_findings: Annotated[int, Meta(ge=2)] | None = 16
    """Findings asked of each image in a step: those it has, and others drawn at random. None asks for all."""
    augment: Recipe = "gentle"
    painted_nodules: Share = 0.0
    """The share of training films that get an artificial nodule, anew in each epoch. Not with cached views."""
    painted_pneumothoraces: Share = 0.0
    """The same for an artificial pneumothorax."""
    cached_views: Annotated[int, Meta(ge=0, le=100)] = 0
    """With frozen stages, their output is computed once for this many views of each image. 0 turns that off."""
    cache_gb: Factor = 8.0
    """Fewer views, or none, are cached where they would need more room than this."""
    withheld: tuple[str, ...] = ()
    """Findings kept out of training with their children, to measure recognition from a description alone."""
    descriptions: str | None = None
    """A file of descriptions, in place of the shipped ones or for findings added to the lexicon."""
    source_weights: tuple[Annotated[float, Meta(ge=0, le=100)], ...] = ()
    """How often an epoch shows each table's images, in the order of the tables. By default once."""
    distillation: Factor = 1.0
    """With `--from`, the weight of keeping that model's scores for the findings that the new data leaves unknown."""


@dataclass(frozen=True)
class LabelSettings(Schedule):
    """The fine-label predictor."""

    section: ClassVar[str] = "labels"

    network: Literal["head", "pyramid"] = "head"
    """A head on MAVL's features, or the FFL paper's two pyramid networks."""
    epochs: Count = 15
    learning_rate: Rate = 2e-3
    warmup_epochs: Factor = 0.2
    vgg: str = "vgg16.tv_in1k"
    resnet: str = "resnet50.tv_in1k"
    """The pyramid's two backbones, by hub name or folder."""
