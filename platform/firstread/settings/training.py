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
    """The number of passes over the training images. The epoch with the best validation score is kept."""
    batch_size: Count = 64
    """The number of images in one step of each worker. The learning rate is not scaled by the number of workers."""
    optimiser: Literal["adamw", "nadam"] = "adamw"
    """The optimiser. Both kinds use decoupled weight decay."""
    learning_rate: Rate = 5e-4
    """The peak learning rate, which is reached at the end of the warm-up."""
    backbone_rate_factor: Factor = 0.3
    """The learning rate of the pretrained backbone, as a multiple of `learning_rate`."""
    weight_decay: Factor = 0.05
    """The weight decay. Biases and normalisation layers get none."""
    warmup_epochs: Factor = 1.0
    """The epochs over which the learning rate rises from a tenth of its peak. At most half of training is warm-up."""
    final_rate_factor: Share = 0.02
    """After the warm-up, the learning rate falls along a cosine to this fraction of its peak. 1 keeps it constant."""
    clip_norm: Rate | None = 1.0
    """Gradients are clipped to this norm. `none` turns clipping off."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """The precision of training. `auto` uses bf16 where the hardware supports it, and fp32 elsewhere."""
    seed: Seed = 0
    """The seed for the initial weights, the order of the images and the augmentation."""
    checkpoint_s: Factor = 600.0
    """The seconds between checkpoints within an epoch. One is also written at the end of each epoch."""


@dataclass(frozen=True)
class PretrainSettings(Schedule):
    section: ClassVar[str] = "pretrain"

    alpha: Factor = 0.4
    """The weight of the contrastive loss, which teaches the model to match images with descriptions."""
    beta: Factor = 1.0
    """The weight of the supervised loss, which teaches whether each finding is present."""
    gamma: Factor = 0.1
    """The weight of the location loss, which teaches where each finding is."""
    region_weight: Factor = 3.0
    """The weight, within the location loss, of the term that draws attention to the region that a report, a box or a
    mask gives."""
    side_weight: Factor = 0.0
    """The weight, within the location loss, of the term that draws attention to the correct lung, or to both."""
    unmentioned: Literal["absent", "skip"] = "absent"
    """Whether a finding that a report does not mention counts as absent or is left out of the loss."""
    uncertain: Literal["by_hedge", "present", "absent", "skip"] = "by_hedge"
    """How an uncertain finding counts. `by_hedge` counts "probable" and "A or B" as present, and leaves a finding that
    is only "possible" out of the loss."""
    sampled_findings: Annotated[int, Meta(ge=2)] | None = 16
    """How many findings are scored for each image in a training step: those that it has, and others drawn at random.
    `none` scores all of them, which is slower."""
    augment: Recipe = "gentle"
    """The augmentation. `gentle` zooms, shifts, tilts, mirrors and changes the tone a little, and `varied` adds blur,
    sharpening and noise. `mavl` and `ffl` are the papers' recipes, and `crop` only crops and mirrors."""
    painted_nodules: Share = 0.0
    """The fraction of training images on which an artificial nodule is painted, drawn anew in each epoch. It has no
    effect when `cached_views` is in use."""
    cached_views: Annotated[int, Meta(ge=0, le=100)] = 0
    """The output of the frozen stages is computed once for this many augmented views of each image, and training reads
    it from disk. 0 turns the cache off."""
    cache_gb: Factor = 8.0
    """The most disk space that the cache may take, in GB. If it needs more, fewer views are cached, or none."""
    withheld: tuple[str, ...] = ()
    """Findings to keep out of training, together with their subtypes. Use it to measure how well the model recognises a
    finding from its description alone."""
    descriptions: str | None = None
    """A file of descriptions that replace the shipped ones, or that describe findings which you added to the
    lexicon."""
    source_weights: tuple[Annotated[float, Meta(ge=0, le=100)], ...] = ()
    """How many times an epoch shows each table's images, in the order of the tables. The default is once. `--weight`
    sets this for you."""
    distillation: Factor = 1.0
    """With `--from`, the weight of the loss that keeps the earlier model's scores for findings which the new data does
    not label."""


@dataclass(frozen=True)
class LabelSettings(Schedule):
    """The fine-label predictor."""

    section: ClassVar[str] = "labels"

    network: Literal["head", "pyramid"] = "head"
    """The network that predicts fine labels: a small head on MAVL's features, or the FFL paper's two pyramid
    networks."""
    epochs: Count = 15
    learning_rate: Rate = 2e-3
    warmup_epochs: Factor = 0.2
    vgg: str = "vgg16.tv_in1k"
    """The pyramid's VGG backbone, as a name on the Hugging Face hub or a folder."""
    resnet: str = "resnet50.tv_in1k"
    """The pyramid's ResNet backbone, as a name on the Hugging Face hub or a folder."""
