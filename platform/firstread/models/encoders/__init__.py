"""Pretrained encoders of images and of texts."""

from firstread.models.encoders.backbones import Backbone, BackboneSpec
from firstread.settings.model import ModelSettings

__all__ = ["Backbone", "BackboneSpec", "create_backbone"]


def create_backbone(settings: ModelSettings, spec: BackboneSpec | None = None) -> Backbone:
    return Backbone(settings, spec)
