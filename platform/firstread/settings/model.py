"""The shape of the MAVL network."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from firstread.core.errors import FirstreadError
from firstread.settings.numbers import ImageSize


@dataclass(frozen=True)
class ModelSettings:
    backbone: str = "resnet50.tv_in1k"
    """The image encoder: a timm or transformers model, as a name on the Hugging Face hub or a folder."""
    stages: Annotated[int, Meta(ge=1, le=64)] = 3
    """How many stages of the backbone are kept. After three, a ResNet's feature map has a sixteenth of the image's
    side. A vision transformer's blocks are divided into this many stages."""
    frozen_stages: Annotated[int, Meta(ge=0, le=64)] = 0
    """How many of the backbone's stages are not trained, counted from the first."""
    image_size: ImageSize = 224
    """The side of the network's square input, in pixels. If you set only `data.image_size`, this becomes seven eighths
    of it."""
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The frozen encoder of the findings' descriptions: a transformers model, as a name on the Hugging Face hub or a
    folder."""
    text_pooling: Literal["mean", "first_token"] = "mean"
    """How the text encoder's token vectors become one vector for each text."""
    texts: Literal["aspects", "definition"] = "aspects"
    """Which texts describe a finding. `aspects` uses its definition and eight visual aspects. `definition` uses the
    definition alone, as MedKLIP does."""
    width: Annotated[int, Meta(ge=8, le=4096)] = 128
    """The width of the decoder. It must be a multiple of 4 and of `heads`."""
    layers: Annotated[int, Meta(ge=1, le=24)] = 2
    """The number of decoder layers."""
    heads: Annotated[int, Meta(ge=1, le=64)] = 4
    """The number of attention heads in each decoder layer."""
    dropout: Annotated[float, Meta(ge=0, le=0.9)] = 0.1
    """The dropout rate in the decoder."""
    design: Literal["independent", "paper"] = "independent"
    """With `independent`, each finding is scored on its own, so adding a finding changes no other. With `paper`, all
    findings attend to each other, and the contrastive head uses one vector for the whole image."""
    patch_positions: bool = True
    """Whether the image's patches carry a position encoding. The MAVL paper uses none."""
    cosine_weight: Annotated[float, Meta(ge=0, le=100)] = 2.0
    """The weight of the contrastive head in the score of a finding that was seen in training. The supervised head has a
    weight of 1."""
    blocks: Annotated[int, Meta(ge=1, le=256)] | None = None
    """How many blocks of a vision transformer are kept. The default is all of them."""

    def __post_init__(self) -> None:
        if self.frozen_stages > self.stages:
            raise FirstreadError(f"model.frozen_stages is {self.frozen_stages}; it must be from 0 to {self.stages}.")
        if self.width % self.heads or self.width % 4:
            raise FirstreadError(f"model.width is {self.width}; it must be a multiple of 4 and of model.heads.")

    @property
    def slots(self) -> int:
        return 9 if self.texts == "aspects" else 1
