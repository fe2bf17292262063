"""The shape of the MAVL network. The defaults are the `gpu` preset's."""

from dataclasses import dataclass
from typing import Literal

from firstread.core.errors import FirstreadError
from firstread.settings.bounds import check_bounds


@dataclass(frozen=True)
class ModelSettings:
    backbone: str = "resnet50.tv_in1k"
    """A timm ResNet or vision transformer, by hub name or folder."""
    stages: int = 3
    """How many of its residual stages or transformer blocks are kept."""
    frozen_stages: int = 0
    """How many of those, from the first on, are not trained."""
    image_size: int = 224
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A transformers encoder, by hub name or folder."""
    text_pooling: Literal["mean", "first_token"] = "mean"
    texts: Literal["aspects", "definition"] = "aspects"
    """`definition` gives each finding one query in place of nine, as MedKLIP does."""
    width: int = 128
    layers: int = 2
    heads: int = 4
    dropout: float = 0.1
    design: Literal["independent", "paper"] = "independent"
    """In the paper's design findings attend to each other, and one pooled vector meets the texts."""
    patch_positions: bool = True
    cosine_weight: float = 2.0
    """How much the contrastive head counts in a seen finding's score, where the supervised head counts 1."""

    def __post_init__(self) -> None:
        check_bounds(
            self, "model", stages=(1, 64), image_size=(32, 1024), width=(8, 4096), layers=(1, 24), heads=(1, 64)
        )
        check_bounds(self, "model", frozen_stages=(0, self.stages), dropout=(0, 0.9), cosine_weight=(0, 100))
        if self.width % self.heads or self.width % 4:
            raise FirstreadError(f"model.width is {self.width}; it must be a multiple of 4 and of model.heads.")

    @property
    def slots(self) -> int:
        return 9 if self.texts == "aspects" else 1
