"""How the networks are trained. The defaults are the `gpu` preset's."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from firstread.settings.bounds import check_bounds

Recipe = Literal["none", "gentle", "mavl", "crop", "ffl"]
"""The augmentation recipes of training/augment.py."""


@dataclass(frozen=True)
class Schedule:
    """What the training loop needs to know, whatever it trains."""

    section: ClassVar[str] = "schedule"

    epochs: int = 30
    batch_size: int = 64
    """Images for each worker and step."""
    optimiser: Literal["adamw", "nadam"] = "adamw"
    learning_rate: float = 5e-4
    backbone_rate_factor: float = 0.3
    """The pretrained backbone learns at this share of the rate."""
    weight_decay: float = 0.05
    warmup_epochs: float = 1.0
    final_rate_factor: float = 0.02
    """The rate falls along a cosine to this share of its peak; 1 keeps it constant."""
    clip_norm: float | None = 1.0
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """`auto` is bf16 where the hardware has it."""
    seed: int = 0
    checkpoint_s: float = 600.0
    """A checkpoint is written after each epoch, and this often within one."""

    def __post_init__(self) -> None:
        check_bounds(self, self.section, epochs=(1, 1e5), batch_size=(1, 1e5), learning_rate=(1e-9, 1e9))
        check_bounds(self, self.section, backbone_rate_factor=(0, 10), weight_decay=(0, 10), warmup_epochs=(0, 1e5))
        check_bounds(self, self.section, final_rate_factor=(0, 1), clip_norm=(1e-6, 1e6), seed=(0, 2**31))
        check_bounds(self, self.section, checkpoint_s=(0, 1e6))


@dataclass(frozen=True)
class PretrainSettings(Schedule):
    section: ClassVar[str] = "pretrain"

    alpha: float = 0.4
    """Weight of the contrastive loss."""
    beta: float = 1.0
    """Weight of the supervised loss."""
    gamma: float = 0.1
    """Weight of the location loss."""
    region_weight: float = 3.0
    """Within the location loss, the weight of drawing attention to the part of the film that the report names."""
    unmentioned: Literal["absent", "skip"] = "absent"
    uncertain: Literal["by_hedge", "present", "absent", "skip"] = "by_hedge"
    """`by_hedge` counts "probable" and "A or B" as present, and skips what is only possible."""
    sampled_findings: int | None = 16
    """Findings asked of each image in a step: those it has, and others drawn at random. None asks for all."""
    augment: Recipe = "gentle"
    painted_nodules: float = 0.0
    """The share of training films that get an artificial nodule, anew in each epoch. Not with cached views."""
    cached_views: int = 0
    """With frozen stages, their output is computed once for this many views of each image. 0 turns that off."""
    cache_gb: float = 8.0
    """Fewer views, or none, are cached where they would need more room than this."""
    withheld: tuple[str, ...] = ()
    """Findings kept out of training with their children, to measure recognition from a description alone."""
    descriptions: str | None = None
    """A file of descriptions, in place of the shipped ones or for findings added to the lexicon."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_bounds(self, self.section, alpha=(0, 1e3), beta=(0, 1e3), gamma=(0, 1e3), region_weight=(0, 1e3))
        check_bounds(self, self.section, sampled_findings=(2, 1e4), cached_views=(0, 100), cache_gb=(0, 1e6))
        check_bounds(self, self.section, painted_nodules=(0, 1))


@dataclass(frozen=True)
class LabelSettings(Schedule):
    """The fine-label predictor."""

    section: ClassVar[str] = "labels"

    network: Literal["head", "pyramid"] = "head"
    """A head on MAVL's features, or the FFL paper's two pyramid networks."""
    epochs: int = 15
    learning_rate: float = 2e-3
    warmup_epochs: float = 0.2
    vgg: str = "vgg16.tv_in1k"
    resnet: str = "resnet50.tv_in1k"
    """The pyramid's two backbones, by hub name or folder."""
