"""MAVL's segmenter: a U-Net decoder on the pretrained backbone, and its loss."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.models.encoders import Backbone

_SINGLE_SCALE_TAPS = 4


def _two_blocks(channels: int, width: int) -> nn.Sequential:
    blocks = nn.Sequential()
    for inputs in (channels, width):
        blocks.extend(
            [nn.Conv2d(inputs, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        )
    return blocks


def _resized(maps: Tensor, size: Any) -> Tensor:
    return maps if maps.shape[2:] == size else functional.interpolate(maps, size, mode="bilinear")


def _taps(backbone: Backbone) -> list[int]:
    """Which of the backbone's maps the decoder reads, from the finest to the deepest."""
    count = len(backbone.strides)
    if backbone.single_scale:
        return [-(-count * step // _SINGLE_SCALE_TAPS) - 1 for step in range(1, _SINGLE_SCALE_TAPS + 1)]
    return list({stride: index for index, stride in enumerate(backbone.strides) if stride > 1}.values())


class UpStep(nn.Module):
    """Doubles the side, joins a skip, and applies two blocks."""

    def __init__(self, channels: int, skip_channels: int, width: int, *, narrow_skip: bool = False) -> None:
        super().__init__()
        self.up = nn.ConvTranspose2d(channels, width, 2, stride=2)
        self.skip = nn.Conv2d(skip_channels, width, 1) if narrow_skip else nn.Identity()
        self.blocks = _two_blocks(width + (width if narrow_skip else skip_channels), width)

    def forward(self, maps: Tensor, skip: Tensor) -> Tensor:
        maps = self.up(maps)
        # A skip as coarse as the input is a transformer's, and is enlarged; any other sets the size.
        size = maps.shape[2:] if 2 * skip.shape[2] <= maps.shape[2] else skip.shape[2:]
        return self.blocks(torch.cat([_resized(maps, size), _resized(self.skip(skip), size)], 1))


class ResUNet(nn.Module):
    """Grey images (B, 1, S, S) in [0, 1] to logits (B, classes, S, S).

    The skips are the backbone's last map of each finer scale, and the image. A vision transformer has only one scale,
    so there they are three of its earlier blocks, enlarged, and the image.
    """

    def __init__(self, backbone: Backbone, classes: int, width: int | None = None, dropout: float = 0.2) -> None:
        """`width` is the bridge's, by default the backbone's own. Each up-step halves it."""
        super().__init__()
        self.backbone = backbone
        self.taps = _taps(backbone)
        skips = [backbone.channels[tap] for tap in reversed(self.taps[:-1])]
        widths = [max(8, (width or backbone.width) >> step) for step in range(len(skips) + 2)]
        self.bridge = _two_blocks(backbone.width, widths[0])
        self.steps = nn.ModuleList(
            UpStep(widths[step], skip, widths[step + 1], narrow_skip=backbone.single_scale)
            for step, skip in enumerate(skips)
        )
        self.steps.append(UpStep(widths[-2], len(backbone.spec.mean), widths[-1]))
        self.dropout = nn.Dropout2d(dropout)
        self.classify = nn.Conv2d(widths[-1], classes, 1)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        images = self.backbone.normalise(images)
        distinct = sorted(set(self.taps))
        tapped = self.backbone.maps(images, distinct)
        *skips, deepest = images, *(tapped[distinct.index(tap)] for tap in self.taps)
        maps = self.bridge(deepest)
        for step, skip in zip(self.steps, reversed(skips), strict=True):
            maps = step(maps, skip)
        return self.classify(self.dropout(maps))


def segmentation_loss(logits: Tensor, masks: Tensor, known: Tensor) -> dict[str, Tensor]:
    """Mean binary cross-entropy, plus 1 - (2 sum(pt) + 1) / (sum(p) + sum(t) + 1) with sums over the whole batch.

    Only the masks marked in `known` (B, classes) count. Each class has its own Dice term, so that a large finding
    does not drown a small one.
    """
    logits, weights = logits.float(), known.float()[:, :, None, None]
    masks, predicted, others = masks * weights, logits.sigmoid() * weights, (0, 2, 3)
    by_mask = functional.binary_cross_entropy_with_logits(logits, masks, weights, reduction="none").mean((2, 3))
    entropy = by_mask.sum() / known.sum().clamp(min=1)
    dice = 1 - ((2 * (predicted * masks).sum(others) + 1) / ((predicted + masks).sum(others) + 1)).mean()
    return {"loss": entropy + dice, "cross_entropy": entropy, "dice_loss": dice}
