"""Pretrained encoders. An image encoder is a `Backbone`, made by the module of its kind."""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from msgspec.structs import replace

from firstread.core.errors import FirstreadError
from firstread.models.encoders.backbone import Backbone, BackboneSpec, loading
from firstread.settings.model import ModelSettings

__all__ = ["KINDS", "Backbone", "BackboneSpec", "EncoderKind", "create_backbone"]

KINDS = {
    "timm": "firstread.models.encoders.timm_networks",
    "transformers": "firstread.models.encoders.transformers_models",
}
"""Each kind's module, which is imported only when it is needed. The first that knows an encoder loads it."""


class EncoderKind(Protocol):
    """The two functions of a module in KINDS."""

    def describe(self, name: str, config: Mapping[str, Any]) -> BackboneSpec | None:
        """The spec of an encoder of this kind, else None. `config` is its config.json, or empty for a bare name."""

    def build(self, settings: ModelSettings, spec: BackboneSpec, weights: str | None) -> Backbone:
        """With the weights of this name or folder. Without any, from the spec alone and with no network."""


def create_backbone(settings: ModelSettings, spec: BackboneSpec | None = None, *, pretrained: bool = True) -> Backbone:
    """The encoder that the settings name. With `spec` the weights are random, for a caller that loads its own."""
    if spec is not None:
        with loading(spec.architecture):
            return _kind(spec.kind).build(settings, spec, None)
    folder = Path(settings.backbone).expanduser()
    name = str(folder) if folder.is_dir() else settings.backbone
    with loading(settings.backbone):
        spec = _cut(_describe(name), settings)
        return _kind(spec.kind).build(settings, spec, name if pretrained else None)


def _kind(name: str) -> EncoderKind:
    return cast(EncoderKind, import_module(KINDS[name]))


def _describe(name: str) -> BackboneSpec:
    config = _config(name)
    for kind in KINDS:
        if spec := _kind(kind).describe(name, config):
            return replace(spec, kind=kind)
    raise ValueError("its config.json is not that of an image model")


def _config(name: str) -> Any:
    if Path(name).is_dir():
        return json.loads(Path(name, "config.json").read_bytes())
    if "/" not in name.removeprefix("timm/"):
        return {}
    if name.startswith(("/", ".", "~")):
        raise FileNotFoundError("there is no such folder")
    from huggingface_hub import hf_hub_download

    return json.loads(Path(hf_hub_download(name, "config.json")).read_bytes())


def _cut(spec: BackboneSpec, settings: ModelSettings) -> BackboneSpec:
    if settings.blocks is None:
        return spec
    if spec.blocks is None:
        raise FirstreadError(
            f"model.blocks applies only to a vision transformer. Shorten {spec.architecture} with model.stages."
        )
    if settings.blocks > spec.blocks:
        raise FirstreadError(f"model.blocks is {settings.blocks}, but {spec.architecture} has only {spec.blocks}.")
    return replace(spec, blocks=settings.blocks)
