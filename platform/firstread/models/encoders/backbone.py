"""What every image encoder gives the networks that are built on it, whichever library it comes from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import msgspec
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.autograd.graph import get_gradient_edge

from firstread.core.errors import FirstreadError
from firstread.models.pixels import normalise
from firstread.settings.model import ModelSettings


class BackboneSpec(msgspec.Struct, frozen=True, omit_defaults=True):
    """Enough to build an encoder again with no network."""

    architecture: str
    mean: tuple[float, ...]
    std: tuple[float, ...]
    """Of each input channel, for pixels in [0, 1]."""
    kind: str = "timm"
    options: dict[str, Any] = {}
    """The library's own arguments."""
    blocks: int | None = None
    """How many blocks of a single-scale network are kept. Where a stored model gives none, one for each stage."""


class Backbone(nn.Module, ABC):
    """A network that gives a series of feature maps, cut after the last that is needed. A subclass gives `maps`.

    Stage 1 of a network that shrinks its maps ends at a 4th of the image's side, stage 2 at an 8th, and so on. A
    network of a single scale, such as a vision transformer, is divided into stages of equally many blocks.
    """

    def __init__(
        self, net: nn.Module, spec: BackboneSpec, settings: ModelSettings, strides: Sequence[int], image_size: int
    ) -> None:
        """`strides` are those of all the maps that the whole network gives, in order."""
        super().__init__()
        self.net: Any = net.to(memory_format=torch.channels_last)
        self.spec, self.stages, self.frozen_stages = spec, settings.stages, settings.frozen_stages
        self.image_size = image_size
        """The side of its input: `model.image_size`, rounded to whole patches."""
        self.single_scale = is_single_scale(strides)
        self.strides = list(strides[: kept_maps(strides, settings, spec)])
        if self.single_scale:
            self.spec = replace(spec, blocks=len(self.strides))
        self.frozen_maps = self._frozen_maps()
        self.channels, self.grid, trained = self._inspect()
        self.width = self.channels[-1]
        net.requires_grad_(False)
        for parameter in trained:
            parameter.requires_grad_(True)
        self.train()

    @abstractmethod
    def maps(self, images: Tensor, indices: Sequence[int]) -> list[Tensor]:
        """From normalised images to the feature maps (B, C, H, W) at these ascending places of `strides`."""

    def _frozen_maps(self) -> int:
        if self.single_scale or self.frozen_stages in (0, self.stages):
            return len(self.strides) * self.frozen_stages // self.stages
        return _maps_within(self.frozen_stages, self.strides)

    def _inspect(self) -> tuple[list[int], int, list[nn.Parameter]]:
        """Each map's channels, the last one's side, and the weights to train, as found by running the network."""
        self.net.eval().requires_grad_(not self.is_frozen)
        with torch.inference_mode(False), torch.enable_grad():
            blank = self.normalise(torch.zeros(1, 1, self.image_size, self.image_size))
            maps = self.maps(blank, range(len(self.strides)))
            # A weight that the output does not depend on gets no gradient, which would stop distributed training.
            steps = _graph(maps[-1:]) - _graph(maps[: self.frozen_maps])
            trained = [p for p in self.net.parameters() if p.requires_grad and get_gradient_edge(p).node in steps]
        return [each.shape[1] for each in maps], maps[-1].shape[2], trained

    def normalise(self, images: Tensor) -> Tensor:
        return normalise(images, self.spec.mean, self.spec.std)

    @property
    def is_frozen(self) -> bool:
        return self.frozen_maps == len(self.strides)

    @property
    def has_trunk(self) -> bool:
        """Whether a frozen part can run on its own, so that its output can be cached."""
        return self.is_frozen

    @property
    def classifier_stages(self) -> int:
        """How many stages a fine-tuned classifier has by default."""
        return self.stages

    def train(self, mode: bool = True) -> Self:
        """Frozen parts keep their batch statistics, and drop nothing out."""
        super().train(mode)
        for module in self.net.modules() if mode else ():
            if {parameter.requires_grad for parameter in module.parameters()} == {False}:
                module.eval()
        return self

    def _last_map(self, images: Tensor) -> Tensor:
        return self.maps(self.normalise(images), [len(self.strides) - 1])[0]

    def trunk(self, images: Tensor) -> Tensor:
        """The frozen part, from grey images (B, 1, S, S) in [0, 1]. Where there is none, the images themselves."""
        return self._last_map(images) if self.is_frozen else images

    def top(self, features: Tensor) -> Tensor:
        """From the trunk's output to one vector for each patch, (B, grid * grid, width), row by row."""
        return (features if self.is_frozen else self._last_map(features)).flatten(2).transpose(1, 2)

    def forward(self, images: Tensor) -> Tensor:
        return self.top(self.trunk(images))

    def resize_input(self, size: int) -> None:
        """Adapt any weights that belong to one input size, before they are copied to a network of this size."""

    def fix_for_inference(self, dtype: torch.dtype) -> None:
        """Take a faster form, if there is one. It cannot be trained or saved afterwards."""


def is_single_scale(strides: Sequence[int]) -> bool:
    return len(set(strides)) == 1


def _maps_within(stages: int, strides: Sequence[int]) -> int:
    return sum(stride <= 2 ** (stages + 1) for stride in strides)


def kept_maps(strides: Sequence[int], settings: ModelSettings, spec: BackboneSpec) -> int:
    """How many of a network's maps the settings keep."""
    if is_single_scale(strides):
        kept = available = min(spec.blocks or settings.stages, len(strides))
    else:
        kept, available = max(1, _maps_within(settings.stages, strides)), max(4, math.ceil(math.log2(strides[-1])) - 1)
    if settings.stages > available:
        raise FirstreadError(f"model.stages is {settings.stages}, but {spec.architecture} has only {available}.")
    return kept


def whole_patches(image_size: int, patch: int) -> int:
    return patch * max(1, round(image_size / patch))


def for_channels(values: float | Sequence[float], channels: int) -> tuple[float, ...]:
    """A mean or a deviation for each input channel, where a model's files give another number of them."""
    values = values if isinstance(values, Sequence) else [values]
    return tuple(map(float, values)) if len(values) == channels else (sum(values) / len(values),) * channels


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Any library's failure to load an image encoder becomes one clear message."""
    try:
        yield
    except FirstreadError:
        raise
    except Exception as error:  # timm, transformers, the hub client and its HTTP library each raise their own kinds
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise FirstreadError(
            f"The image encoder '{name}' could not be loaded ({cause}). Give the name of a timm or transformers "
            "image model, or a folder with its config.json and model.safetensors."
        ) from None


def _graph(outputs: Sequence[Tensor]) -> set[object]:
    """Every node of the autograd graph behind the outputs."""
    nodes: set[object] = set()
    waiting = [output.grad_fn for output in outputs]
    while waiting:
        if (node := waiting.pop()) is not None and node not in nodes:
            nodes.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return nodes
