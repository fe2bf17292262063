"""Image encoders from transformers: RAD-DINO, DINOv2 and v3, ViT, the image half of CLIP or SigLIP, Swin, ConvNeXt."""

import inspect
import json
from collections.abc import Mapping, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from firstread.core.errors import FirstreadError
from firstread.models.encoders.backbone import Backbone, BackboneSpec, for_channels, kept_maps, whole_patches
from firstread.settings.model import ModelSettings

_NOT_OF_THE_NETWORK = {"_name_or_path", "id2label", "label2id", "dtype", "transformers_version", "architectures"}
_SET_WHEN_BUILDING = {"out_features", "out_indices", "stage_names"}
_UNTRAINED_ADDITIONS = ("pooler", "hidden_states_norms")
"""Layers that transformers adds to a checkpoint's own. It would also make up any other weight that it does not find."""
_PROBE_SIDE = 256


def describe(name: str, config: Mapping[str, Any]) -> BackboneSpec | None:
    if "model_type" not in config:
        return None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    whole = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    own = getattr(whole, "vision_config", whole)
    stored = json.loads(own.to_json_string(use_diff=False))
    options = {key: value for key, value in stored.items() if key not in _NOT_OF_THE_NETWORK | _SET_WHEN_BUILDING}
    blocks = options.get("num_hidden_layers") if "patch_size" in options and "depths" not in options else None
    if blocks is None and type(own) not in transformers.MODEL_FOR_BACKBONE_MAPPING:
        return None
    mean, std = _pixel_statistics(name, options.get("num_channels", 3))
    return BackboneSpec(own.model_type, mean, std, options=options, blocks=blocks)


def _pixel_statistics(name: str, channels: int) -> list[tuple[float, ...]]:
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    except OSError:
        raise FirstreadError(
            f"The image encoder '{name}' could not be loaded: its preprocessor_config.json, which says how to scale "
            "its input, cannot be read. Save the model's image processor beside it."
        ) from None
    white = 255 * processor.rescale_factor if processor.do_rescale else 255
    statistics = (processor.image_mean, processor.image_std) if processor.do_normalize else (0.0, 1.0)
    return [tuple(value / white for value in for_channels(each, channels)) for each in statistics]


def build(settings: ModelSettings, spec: BackboneSpec, weights: str | None) -> Backbone:
    if spec.blocks is not None:
        # A masked autoencoder would hide most patches.
        unmasked = {"mask_ratio": 0.0} if "mask_ratio" in spec.options else {}
        options: dict[str, Any] = spec.options | unmasked | {"num_hidden_layers": spec.blocks}
        net = _network(transformers.MODEL_MAPPING, transformers.AutoConfig.for_model(**options), weights)
        if hasattr(net, "pooler"):
            net.pooler = None
        patch = spec.options["patch_size"]
        return TokenBackbone(net, spec, settings, [patch] * spec.blocks, whole_patches(settings.image_size, patch))
    config = transformers.AutoConfig.for_model(**spec.options)
    config.out_indices = list(range(1, len(config.stage_names)))
    net = _network(transformers.MODEL_FOR_BACKBONE_MAPPING, config, weights)
    with torch.no_grad():
        maps = net.eval()(torch.zeros(1, len(spec.mean), _PROBE_SIDE, _PROBE_SIDE)).feature_maps
    strides = [round(_PROBE_SIDE / each.shape[2]) for each in maps]
    size = whole_patches(settings.image_size, strides[kept_maps(strides, settings, spec) - 1])
    return StagedBackbone(net, spec, settings, strides, size)


def _network(classes: Any, config: Any, weights: str | None) -> Any:
    network_class = classes[type(config)]
    if weights is None:
        return network_class(config)
    net, loaded = network_class.from_pretrained(weights, config=config, dtype=torch.float32, output_loading_info=True)
    if any(not any(part in name for part in _UNTRAINED_ADDITIONS) for name in loaded["missing_keys"]):
        raise ValueError("some of its weights are missing")
    return net


class TokenBackbone(Backbone):
    """A vision transformer. Its tokens are any class and register tokens, then the patches, row by row."""

    def maps(self, images: Tensor, indices: Sequence[int]) -> list[Tensor]:
        last, side = len(self.strides) - 1, images.shape[-1] // self.strides[0]
        accepted, options = inspect.signature(self.net.forward).parameters, dict[str, Any]()
        if "interpolate_pos_encoding" in accepted:
            options["interpolate_pos_encoding"] = True
        if "noise" in accepted:
            # A masked autoencoder shuffles its patches into the order of this noise.
            options["noise"] = torch.arange(side * side, device=images.device).expand(images.shape[0], -1)
        output = self.net(pixel_values=images, output_hidden_states=indices[0] < last, **options)

        def tokens(index: int) -> Tensor:
            if index == last:
                return output.last_hidden_state
            states = output.hidden_states[index + 1]
            return functional.layer_norm(states, states.shape[-1:])

        return [tokens(index)[:, -side * side :].transpose(1, 2).unflatten(2, (side, side)) for index in indices]


class StagedBackbone(Backbone):
    """A network that shrinks its maps, through the interface that transformers has for detectors."""

    def maps(self, images: Tensor, indices: Sequence[int]) -> list[Tensor]:
        maps = self.net(images).feature_maps
        return [maps[index] for index in indices]
