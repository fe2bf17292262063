"""Image encoders from timm. Any network with feature maps will do; two families can also be split for the cache."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from firstread.core.errors import FirstreadError
from firstread.models.encoders.backbone import (
    Backbone,
    BackboneSpec,
    for_channels,
    is_single_scale,
    kept_maps,
    whole_patches,
)
from firstread.models.precision import InFp32
from firstread.settings.model import ModelSettings

_EARLY_PARTS = 2
"""A ResNet's stem and first stage."""


def create_network(name: str, *, pretrained: bool, **options: Any) -> Any:
    """A timm network with no classifier. Without `pretrained`, `name` may be a bare architecture."""
    # It takes as long to import as torch, and a model that reads in int8 never needs it.
    import timm

    source = name.removeprefix("timm/")
    if Path(name).expanduser().is_dir():
        source = f"local-dir:{Path(name).expanduser()}"
    elif "/" in source:
        source = f"hf-hub:{source}"
    options["num_classes"] = 0
    return timm.create_model(source, pretrained=pretrained, **options)


def _outline(name: str, **options: Any) -> Any:
    """The network without weights, which says what it needs to be built with."""
    with torch.device("meta"):
        return create_network(name, pretrained=False, **options)


def _strides(network: Any) -> list[int]:
    return [level["reduction"] for level in network.feature_info]


def spec_of(name: str) -> BackboneSpec:
    outline = _outline(name)
    config, strides = outline.pretrained_cfg, _strides(outline)
    channels = config["input_size"][0]
    options = outline.pretrained_model_args | ({} if channels == 3 else {"in_chans": channels})
    mean, std = (for_channels(config[key], channels) for key in ("mean", "std"))
    blocks = len(strides) if is_single_scale(strides) else None
    return BackboneSpec(config["architecture"], mean, std, options=options, blocks=blocks)


def describe(name: str, config: Mapping[str, Any]) -> BackboneSpec | None:
    return spec_of(name) if not config or "architecture" in config else None


def build(settings: ModelSettings, spec: BackboneSpec, weights: str | None) -> Backbone:
    from timm.models import ResNet, VisionTransformer

    outline = _outline(spec.architecture, **spec.options)
    strides = _strides(outline)
    kept = kept_maps(strides, settings, spec)
    size_is_built_in = outline.pretrained_cfg["fixed_input_size"] or (
        "img_size" in inspect.signature(type(outline)).parameters
    )
    family, patch = TimmBackbone, strides[-1 if size_is_built_in else kept - 1]
    if isinstance(outline, ResNet):
        family, patch = ResNetBackbone, 1
    elif isinstance(outline, VisionTransformer):
        family, patch = VitBackbone, outline.patch_embed.patch_size[0]
    size = whole_patches(settings.image_size, patch)
    options = spec.options | ({"img_size": size} if size_is_built_in else {})
    try:
        net = create_network(weights or spec.architecture, pretrained=weights is not None, **options)
        net.prune_intermediate_layers([kept - 1])
        return family(net, spec, settings, strides, size)
    except (RuntimeError, AssertionError) as error:
        if not size_is_built_in or size == (own := outline.pretrained_cfg["input_size"][-1]):
            raise
        raise FirstreadError(
            f"The image encoder '{weights or spec.architecture}' could not be loaded for images of {size} pixels "
            f"({str(error).splitlines()[0] if str(error) else 'a size is wrong'}). Try model.image_size={own}."
        ) from None


class TimmBackbone(Backbone):
    def maps(self, images: Tensor, indices: Sequence[int]) -> list[Tensor]:
        maps: list[Tensor] = self.net.forward_intermediates(
            images, indices=list(indices), norm=self.single_scale, stop_early=True, intermediates_only=True
        )
        return maps

    def resize_input(self, size: int) -> None:
        if hasattr(self.net, "set_input_size"):
            self.net.set_input_size(img_size=(size, size))


class VitBackbone(TimmBackbone):
    """Its blocks pass on nothing but tokens, so it can be split after any of them."""

    @property
    def has_trunk(self) -> bool:
        return self.frozen_maps > 0

    @property
    def _is_split(self) -> bool:
        return 0 < self.frozen_maps < len(self.strides)

    def trunk(self, images: Tensor) -> Tensor:
        if not self._is_split:
            return super().trunk(images)
        (tokens,) = self.net.forward_intermediates(
            self.normalise(images),
            [self.frozen_maps - 1],
            return_prefix_tokens=self.net.num_prefix_tokens > 0,
            stop_early=True,
            output_fmt="NLC",
            intermediates_only=True,
        )
        return torch.cat(tokens[::-1], 1) if self.net.num_prefix_tokens else tokens

    def top(self, features: Tensor) -> Tensor:
        if not self._is_split:
            return super().top(features)
        return self.net.norm(self.net.blocks[self.frozen_maps :](features)[:, self.net.num_prefix_tokens :])


class ResNetBackbone(TimmBackbone):
    """The presets' encoder. It can be split after any stage, and has a faster form for inference."""

    def _inspect(self) -> tuple[list[int], int, list[nn.Parameter]]:
        channels = [level["num_chs"] for level in self.net.feature_info[: len(self.strides)]]
        trained = nn.ModuleList(self._layers()[self.frozen_maps - 1 :]) if self.frozen_maps else self.net
        return channels, -(-self.image_size // self.strides[-1]), list(trained.parameters())

    @property
    def has_trunk(self) -> bool:
        return self.frozen_maps > 0

    @property
    def classifier_stages(self) -> int:
        """All four, as in the MAVL paper."""
        return 4

    def _layers(self) -> list[nn.Module]:
        return [getattr(self.net, f"layer{number}") for number in range(1, len(self.strides))]

    def _stem(self, images: Tensor) -> Tensor:
        net = self.net
        return net.maxpool(net.act1(net.bn1(net.conv1(self.normalise(images)))))

    def _parts(self) -> list[Callable[[Tensor], Tensor]]:
        return [self._stem, *self._layers()]

    def trunk(self, images: Tensor) -> Tensor:
        on_cpu = images.device.type == "cpu" and not torch.compiler.is_exporting()
        if 0 < self.frozen_maps <= _EARLY_PARTS and on_cpu and len(images) > 1:
            # The early maps are large. One image's stay in the cache, and their memory is reused for the next.
            return torch.cat([self.trunk(image) for image in images.split(1)])
        with torch.no_grad():
            for part in self._parts()[: self.frozen_maps]:
                images = part(images)
        return images

    def top(self, features: Tensor) -> Tensor:
        for part in self._parts()[self.frozen_maps :]:
            features = part(features)
        return features.flatten(2).transpose(1, 2)

    def fix_for_inference(self, dtype: torch.dtype) -> None:
        """Each batch norm becomes part of the convolution before it."""
        for module in list(self.net.modules()):
            children = list(module.named_children())
            for (first, convolution), (second, norm) in pairwise(children):
                if type(convolution) is nn.Conv2d and type(norm) is nn.BatchNorm2d:
                    setattr(module, first, fuse_conv_bn_eval(convolution, norm))
                    setattr(module, second, nn.Identity())
        self.net.to(memory_format=torch.channels_last)
        self.frozen_maps = _EARLY_PARTS
        if dtype == torch.bfloat16:
            # Early filters take small differences of large values, so bf16 there makes nine tenths of a score's error.
            self.net.conv1, self.net.layer1 = InFp32(self.net.conv1), InFp32(self.net.layer1)
