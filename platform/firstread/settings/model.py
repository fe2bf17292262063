"""The shape of the MAVL network. The defaults are the `gpu` preset's."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from firstread.core.errors import FirstreadError
from firstread.settings.numbers import ImageSize


@dataclass(frozen=True)
class ModelSettings:
    backbone: str = "resnet50.tv_in1k"
    """A timm or transformers image model, by hub name or folder."""
    stages: Annotated[int, Meta(ge=1, le=64)] = 3
    """How many stages are kept: 3 ends at a 16th of the image's side. A vision transformer is divided into as many."""
    frozen_stages: Annotated[int, Meta(ge=0, le=64)] = 0
    """How many of those, from the first on, are not trained."""
    image_size: ImageSize = 224
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A transformers encoder, by hub name or folder."""
    text_pooling: Literal["mean", "first_token"] = "mean"
    texts: Literal["aspects", "definition"] = "aspects"
    """`definition` gives each finding one query in place of nine, as MedKLIP does."""
    width: Annotated[int, Meta(ge=8, le=4096)] = 128
    layers: Annotated[int, Meta(ge=1, le=24)] = 2
    heads: Annotated[int, Meta(ge=1, le=64)] = 4
    dropout: Annotated[float, Meta(ge=0, le=0.9)] = 0.1
    design: Literal["independent", "paper"] = "independent"
    """In the paper's design findings attend to each other, and one pooled vector meets the texts."""
    patch_positions: bool = True
    cosine_weight: Annotated[float, Meta(ge=0, le=100)] = 2.0
    """How much the contrastive head counts in a seen finding's score, where the supervised head counts 1."""
    blocks: Annotated[int, Meta(ge=1, le=256)] | None = None
    """Cuts a vision transformer after this many blocks. By default all are kept."""

    def __post_init__(self) -> None:
        if self.frozen_stages > self.stages:
            raise FirstreadError(f"model.frozen_stages is {self.frozen_stages}; it must be from 0 to {self.stages}.")
        if self.width % self.heads or self.width % 4:
            raise FirstreadError(f"model.width is {self.width}; it must be a multiple of 4 and of model.heads.")

    @property
    def slots(self) -> int:
        return 9 if self.texts == "aspects" else 1
