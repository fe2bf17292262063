"""The FFL paper's classifier (its section 2.2): a VGG and ResNet feature pyramid, dilated blocks, square pooling."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.core.errors import FirstreadError
from firstread.models.encoders.backbone import BackboneSpec, loading
from firstread.models.encoders.timm_networks import create_network, spec_of
from firstread.models.ffl.head import owners
from firstread.models.pixels import normalise
from firstread.reports import FineLabel

GROUPS = 16
# In both networks, timm's second to fourth maps. VGG's are taken before its pools, so they are twice as wide.
_LEVELS = (1, 2, 3)


class DilatedBlock(nn.Module):
    """A 1 x 1 convolution to `width`, then 3 x 3 convolutions of growing dilation around an identity skip."""

    def __init__(self, channels: int, width: int, dropout: float, dilations: tuple[int, ...] = (1, 2, 4)) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(channels, width, 1)
        self.residual = nn.Sequential()
        for dilation in dilations:
            convolution = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation, bias=False)
            self.residual.extend([nn.GroupNorm(GROUPS, width), nn.ReLU(), convolution])
        self.residual.append(nn.Dropout2d(dropout))
        self.finish = nn.Sequential(nn.GroupNorm(GROUPS, width), nn.ReLU())

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.narrow(maps)
        return self.finish(maps + self.residual(maps))


class SecondOrderPool(nn.Conv2d):
    """Each output is w'Cw, for one filter w and the channels' matrix of second moments C, which is never formed."""

    def __init__(self, channels: int, outputs: int) -> None:
        super().__init__(channels, outputs, 1, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps).float().square().mean((2, 3))


class PyramidNetwork(nn.Module):
    """Normalised images (B, 3, H, W) to logits (B, label_count). The paper gives no widths; these are ours."""

    def __init__(
        self,
        label_count: int,
        vgg: str = "vgg16.tv_in1k",
        resnet: str = "resnet50.tv_in1k",
        *,
        specs: Mapping[str, BackboneSpec] | None = None,
        widths: tuple[int, int, int] = (128, 256, 512),
        pooled: int = 1024,
        dropout: float = 0.2,
    ) -> None:
        """With `specs` the weights are random, for a caller that loads its own."""
        super().__init__()
        self.specs: dict[str, BackboneSpec] = {}
        encoders = {}
        for role, name in (("vgg", vgg), ("resnet", resnet)):
            with loading(name):
                spec = self.specs[role] = specs[role] if specs else spec_of(name)
                options = spec.options | {"features_only": True, "out_indices": _LEVELS}
                encoders[role] = create_network(spec.architecture if specs else name, pretrained=not specs, **options)
        for role, name, strides in (("vgg", vgg, [2, 4, 8]), ("resnet", resnet, [4, 8, 16])):
            if encoders[role].feature_info.reduction() != strides:
                raise FirstreadError(f"labels.{role} is '{name}', whose maps do not have the sizes of a {role}'s.")
        self.backbone = nn.ModuleDict(encoders)
        channels = zip(*(encoder.feature_info.channels() for encoder in encoders.values()), strict=True)
        self.blocks = nn.ModuleList(
            DilatedBlock(sum(joined) + carried, width, dropout)
            for joined, carried, width in zip(channels, (0, *widths[:-1]), widths, strict=True)
        )
        self.pool = SecondOrderPool(widths[-1], pooled)
        self.classify = nn.Linear(pooled, label_count)
        self.to(memory_format=torch.channels_last)

    def pyramid(self, images: Tensor) -> list[Tensor]:
        """Both networks' maps, joined at a 4th, an 8th and a 16th of the image's side."""
        levels = zip(self.backbone["vgg"](images), self.backbone["resnet"](images), strict=True)
        return [torch.cat([_halved(vgg, resnet), resnet], 1) for vgg, resnet in levels]

    def forward(self, images: Tensor) -> Tensor:
        first, *later = self.pyramid(images)
        maps = self.blocks[0](first)
        for block, level in zip(self.blocks[1:], later, strict=True):
            maps = block(torch.cat([_halved(maps, level), level], 1))
        return self.classify(self.pool(maps))


class Pyramids(nn.Module):
    """One network for the core findings that have labels, and one for the labels."""

    core_findings: Tensor

    def __init__(
        self,
        labels: Sequence[FineLabel],
        findings: Sequence[str],
        vgg: str,
        resnet: str,
        *,
        specs: Mapping[str, BackboneSpec] | None = None,
        pretrained: bool = True,
    ) -> None:
        super().__init__()
        self.register_buffer("core_findings", owners(labels, findings).unique(), persistent=False)
        self.core = PyramidNetwork(len(self.core_findings), vgg, resnet, specs=specs)
        self.fine = PyramidNetwork(len(labels), vgg, resnet, specs=specs)
        self.specs = self.core.specs

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """From grey images (B, 1, S, S) to the logits of the core findings and of the labels."""
        images = normalise(images, self.specs["resnet"].mean, self.specs["resnet"].std)
        return self.core(images).float(), self.fine(images).float()


def _halved(maps: Tensor, like: Tensor) -> Tensor:
    """A 2 x 2 max-pool, which also copes where the two networks round an odd side differently."""
    return functional.adaptive_max_pool2d(maps, like.shape[2:])
