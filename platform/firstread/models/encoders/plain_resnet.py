"""The presets' ResNets, weight for weight as timm builds them, since importing timm takes as long as importing torch.

A stored model needs only the layers. Pretrained weights and every other network still come from timm.
"""

from collections.abc import Sequence

from torch import Tensor, nn

DEPTHS = {"resnet18": (2, 2, 2, 2), "resnet34": (3, 4, 6, 3), "resnet50": (3, 4, 6, 3)}
STRIDES = (2, 4, 8, 16, 32)
_STEM = 64


class _ResidualBlock(nn.Module):
    def __init__(self, channels: int, width: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        self.channels = 4 * width if bottleneck else width
        basic = [(channels, width, 3, stride), (width, width, 3, 1)]
        narrow = [(channels, width, 1, 1), (width, width, 3, stride), (width, self.channels, 1, 1)]
        self.depth = len(shapes := narrow if bottleneck else basic)
        for number, shape in enumerate(shapes, 1):
            self.add_module(f"conv{number}", _convolution(*shape))
            self.add_module(f"bn{number}", last := nn.BatchNorm2d(shape[1]))
        nn.init.zeros_(last.weight)
        self.downsample = nn.Sequential()
        if stride > 1 or channels != self.channels:
            self.downsample.extend([_convolution(channels, self.channels, 1, stride), nn.BatchNorm2d(self.channels)])

    def forward(self, given: Tensor) -> Tensor:
        maps = given
        for number in range(1, self.depth + 1):
            maps = getattr(self, f"bn{number}")(getattr(self, f"conv{number}")(maps))
            maps = (maps if number < self.depth else maps.add_(self.downsample(given))).relu_()
        return maps


def _convolution(inputs: int, outputs: int, side: int, stride: int) -> nn.Conv2d:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
    nn.init.kaiming_normal_(convolution.weight, mode="fan_out", nonlinearity="relu")
    return convolution


class PlainResNet(nn.Module):
    """With random weights, and only its first `stages`. It has as much of timm's interface as `ResNetBackbone` uses."""

    def __init__(self, architecture: str, stages: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _convolution(3, _STEM, 7, 2), nn.BatchNorm2d(_STEM)
        self.act1, self.maxpool = nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
        self.feature_info, channels = [{"num_chs": _STEM}], _STEM
        for stage, depth in enumerate(DEPTHS[architecture][:stages]):
            self.add_module(f"layer{stage + 1}", layer := nn.Sequential())
            for stride in [2 if stage else 1] + [1] * (depth - 1):
                layer.append(block := _ResidualBlock(channels, _STEM << stage, stride, architecture == "resnet50"))
                channels = block.channels
            self.feature_info.append({"num_chs": channels})

    def forward_intermediates(self, images: Tensor, indices: Sequence[int], **_: bool) -> list[Tensor]:
        maps = [self.act1(self.bn1(self.conv1(images)))]
        for stage in range(1, max(indices) + 1):
            maps.append(getattr(self, f"layer{stage}")(self.maxpool(maps[0]) if stage == 1 else maps[-1]))
        return [maps[index] for index in indices]
