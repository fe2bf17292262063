"""A classifier or segmenter around a pretrained backbone: where its weights start, and how it is stored."""

from dataclasses import replace
from pathlib import Path

import msgspec
from torch import Tensor, nn
from torch.nn import functional

from firstread.core.errors import FirstreadError
from firstread.models.encoders import Backbone, BackboneSpec, create_backbone
from firstread.models.mavl import Finder
from firstread.models.transfer.classifier import PooledClassifier
from firstread.models.transfer.resunet import ResUNet
from firstread.models.weights import OUTLINE, WEIGHTS, load_weights, save_weights
from firstread.settings.finetune import FinetuneSettings, Kind
from firstread.settings.model import ModelSettings

_SEGMENTER_GRID = 32


class Outline(msgspec.Struct):
    kind: Kind
    classes: int
    backbone: BackboneSpec
    stages: int
    frozen_stages: int
    image_size: int
    decoder_width: int | None


class Transferred(nn.Module):
    """Grey images (B, 1, S, S) in [0, 1] to maps of logits (B, classes, H, W)."""

    def __init__(self, outline: Outline, backbone: Backbone) -> None:
        super().__init__()
        self.outline, self.image_size = outline, backbone.image_size
        self.net: PooledClassifier | ResUNet = (
            PooledClassifier(backbone, outline.classes)
            if outline.kind == "classifier"
            else ResUNet(backbone, outline.classes, outline.decoder_width)
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.net(images).float()

    def scores(self, maps: Tensor) -> Tensor:
        """A logit for each image and class: the classifier's own, or that of the segmenter's surest pixel."""
        return maps.mean((2, 3)) if self.outline.kind == "classifier" else maps.amax((2, 3))

    def heat_maps(self, maps: Tensor) -> Tensor:
        """(B, classes, G, G), each summing to 1."""
        if self.outline.kind == "segmenter":
            maps = functional.adaptive_avg_pool2d(functional.logsigmoid(maps), _SEGMENTER_GRID)
        return maps.flatten(2).softmax(2).view(maps.shape)

    def backbone_rate_factor(self, settings: FinetuneSettings) -> float:
        """The share of the learning rate at which this network's backbone learns."""
        slower = settings.transformer_rate_factor if self.net.backbone.single_scale else 1
        return settings.backbone_rate_factor * slower

    def save(self, folder: Path) -> None:
        (folder / OUTLINE).write_bytes(msgspec.json.encode(self.outline))
        save_weights(self, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "Transferred":
        outline = msgspec.json.decode((folder / OUTLINE).read_bytes(), type=Outline)
        shape = ModelSettings(stages=outline.stages, frozen_stages=outline.frozen_stages, image_size=outline.image_size)
        network = cls(outline, create_backbone(shape, outline.backbone))
        load_weights(network, folder / WEIGHTS)
        return network.eval()

    @classmethod
    def start(
        cls, kind: Kind, classes: int, source: Finder, imagenet: str | None, settings: FinetuneSettings
    ) -> "Transferred":
        """`imagenet` names the weights that the source started from, where they are known."""
        own = source.backbone
        whole = own.classifier_stages if kind == "classifier" else own.stages
        stages, size = settings.stages or whole, settings.image_size or source.settings.image_size
        shape = ModelSettings(stages=stages, frozen_stages=min(settings.frozen_stages, stages), image_size=size)
        is_deeper = stages > own.stages and not own.single_scale
        if settings.start == "imagenet" or (settings.start == "model" and is_deeper):
            if not (name := settings.backbone or imagenet):
                raise FirstreadError(
                    "ImageNet weights are needed, and the model's came from a folder. "
                    "Name it with --set finetune.backbone=FOLDER."
                )
            blocks = None if settings.backbone else own.spec.blocks
            backbone = create_backbone(replace(shape, backbone=name, blocks=blocks))
        else:
            backbone = create_backbone(shape, own.spec)
        if settings.start == "model":
            _inherit(backbone, own)
        outline = Outline(kind, classes, backbone.spec, stages, shape.frozen_stages, size, settings.decoder_width)
        return cls(outline, backbone)


def _inherit(backbone: Backbone, source: Backbone) -> None:
    """Copy every weight of the stages that both have. None is dropped for its name or shape."""
    if backbone.spec != source.spec:
        raise FirstreadError(
            f"The model's weights are those of a {source.spec.architecture}, and do not match finetune.backbone "
            f"({backbone.spec.architecture}) in their shapes or their input's scale."
        )
    if not _fits(backbone, source):
        source.resize_input(backbone.image_size)
    if not _fits(backbone, source):
        raise FirstreadError(f"The model's {source.spec.architecture} cannot be adapted to this finetune.image_size.")
    own, given = backbone.state_dict(), source.state_dict()
    backbone.load_state_dict(own | given if backbone.stages > source.stages else {name: given[name] for name in own})


def _fits(backbone: Backbone, source: Backbone) -> bool:
    own, given = backbone.state_dict(), source.state_dict()
    return all(own[name].shape == given[name].shape for name in own.keys() & given.keys())
