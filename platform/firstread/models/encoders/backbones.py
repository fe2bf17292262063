"""Image encoders from timm, by hub name or folder."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import timm
import torch
from timm.models import ResNet, VisionTransformer
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from firstread.core.errors import FirstreadError
from firstread.models.pixels import normalise
from firstread.models.precision import InFp32
from firstread.settings.model import ModelSettings

RESNET_STAGES = 4
_EARLY_PARTS = 2
"""The stem and the first stage."""


class BackboneSpec(msgspec.Struct, frozen=True):
    """Enough to rebuild an encoder with no network."""

    architecture: str
    mean: tuple[float, ...]
    std: tuple[float, ...]

    @classmethod
    def of(cls, network: Any) -> "BackboneSpec":
        config = network.pretrained_cfg
        return cls(config["architecture"], tuple(config["mean"]), tuple(config["std"]))


def create_network(name: str, *, pretrained: bool, image_size: int = 224, **options: Any) -> Any:
    """A timm network with no classifier. Without `pretrained`, `name` may be a bare architecture."""
    source = name.removeprefix("timm/")
    if Path(name).expanduser().is_dir():
        source = f"local-dir:{Path(name).expanduser()}"
    elif "/" in source:
        source = f"hf-hub:{source}"
    try:
        # Only the architecture says whether the input size is part of the weights, so it is built once without any.
        with torch.device("meta"):
            outline = timm.create_model(source, pretrained=False)
        if isinstance(outline, VisionTransformer):
            patch = outline.patch_embed.patch_size[0]
            options["img_size"] = patch * round(image_size / patch)
        return timm.create_model(source, pretrained=pretrained, num_classes=0, **options)
    except Exception as error:  # timm, the hub client and its HTTP library each raise their own kinds
        raise FirstreadError(
            f"The image encoder '{name}' could not be loaded ({str(error).strip().splitlines()[0]}). "
            "Give a timm model's name, or a folder with its config.json and model.safetensors."
        ) from None


class Backbone(nn.Module):
    """A ResNet or vision transformer cut after some stage. `trunk` is its frozen part, and `top` the rest."""

    net: Any
    image_size: int
    """The side of its input. A transformer's is rounded to whole patches."""
    grid: int
    width: int

    def __init__(self, settings: ModelSettings, spec: BackboneSpec | None = None) -> None:
        """With `spec` the weights are random, for a caller that loads its own."""
        super().__init__()
        name = spec.architecture if spec else settings.backbone
        self.net = create_network(name, pretrained=spec is None, image_size=settings.image_size)
        self.spec = spec or BackboneSpec.of(self.net)
        self.is_transformer = isinstance(self.net, VisionTransformer)
        if not issubclass(type(self.net), ResNet | VisionTransformer):
            raise FirstreadError(f"model.backbone must be a ResNet or a vision transformer, and '{name}' is neither.")
        available = len(self.net.blocks) if self.is_transformer else RESNET_STAGES
        if settings.stages > available:
            raise FirstreadError(f"model.stages is {settings.stages}, but '{name}' has only {available}.")
        self.stages = settings.stages
        # The stem counts as part of the first stage.
        self.frozen_parts = settings.frozen_stages + 1 if settings.frozen_stages else 0
        self.net.prune_intermediate_layers([settings.stages - self.is_transformer])
        if self.is_transformer:
            self.image_size, self.grid = self.net.patch_embed.img_size[0], self.net.patch_embed.grid_size[0]
            self.width = self.net.embed_dim
        else:
            stage = self.net.feature_info[settings.stages]
            self.image_size, self.grid = settings.image_size, -(-settings.image_size // stage["reduction"])
            self.width = stage["num_chs"]
        self.net.to(memory_format=torch.channels_last)
        if self.frozen_parts:
            self.net.requires_grad_(False)
            for part in self._stages()[settings.frozen_stages :]:
                part.requires_grad_(True)

    def _stages(self) -> list[nn.Module]:
        if self.is_transformer:
            return list(self.net.blocks)
        return [getattr(self.net, f"layer{number}") for number in range(1, self.stages + 1)]

    def _stem(self, images: Tensor) -> Tensor:
        net, images = self.net, normalise(images, self.spec.mean, self.spec.std)
        if self.is_transformer:
            return net.norm_pre(net._pos_embed(net.patch_embed(images)))
        return net.maxpool(net.act1(net.bn1(net.conv1(images))))

    def _parts(self) -> list[Callable[[Tensor], Tensor]]:
        return [self._stem, *self._stages()]

    def train(self, mode: bool = True) -> "Backbone":
        """Frozen stages keep their batch statistics."""
        super().train(mode and not self.frozen_parts)
        for stage in self._stages()[max(0, self.frozen_parts - 1) :]:
            stage.train(mode)
        return self

    def trunk(self, images: Tensor) -> Tensor:
        """From grey images (B, 1, S, S) in [0, 1], at `image_size`."""
        if 0 < self.frozen_parts <= _EARLY_PARTS and len(images) > 1 and images.device.type == "cpu":
            # The early maps are large. One image's stay in the cache, and their memory is reused for the next.
            return torch.cat([self.trunk(image) for image in images.split(1)])
        with torch.no_grad():
            for part in self._parts()[: self.frozen_parts]:
                images = part(images)
        return images

    def top(self, features: Tensor) -> Tensor:
        """From the trunk's output to one vector for each patch, (B, grid * grid, width), row by row."""
        for part in self._parts()[self.frozen_parts :]:
            features = part(features)
        if self.is_transformer:
            return self.net.norm(features[:, self.net.num_prefix_tokens :])
        return features.flatten(2).transpose(1, 2)

    def fix_for_inference(self, dtype: torch.dtype) -> None:
        """Each batch norm becomes part of the convolution before it. It cannot be trained or saved afterwards."""
        for module in list(self.net.modules()):
            children = list(module.named_children())
            for (first, convolution), (second, norm) in pairwise(children):
                if type(convolution) is nn.Conv2d and type(norm) is nn.BatchNorm2d:
                    setattr(module, first, fuse_conv_bn_eval(convolution, norm))
                    setattr(module, second, nn.Identity())
        self.net.to(memory_format=torch.channels_last)
        if self.is_transformer:
            return
        self.frozen_parts = _EARLY_PARTS
        if dtype == torch.bfloat16:
            # Early filters take small differences of large values, so bf16 there makes nine tenths of a score's error.
            self.net.conv1, self.net.layer1 = InFp32(self.net.conv1), InFp32(self.net.layer1)

    def forward(self, images: Tensor) -> Tensor:
        return self.top(self.trunk(images))
