"""How a preset changes for another image encoder, since the presets were tuned on ResNets."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firstread.settings.model import ModelSettings
from firstread.settings.training import PretrainSettings

_RESNET = re.compile(r"res(net|next|nest|2net)", re.IGNORECASE)
_CACHED_VIEWS = 2
_FASTEST_RATE = 1.5e-4
"""The `gpu` preset's for its backbone. The small presets' rates would wipe out what a transformer has learnt."""


def backbone_defaults(model: ModelSettings, pretrain: PretrainSettings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted settings to apply beneath the user's `changes`, given a preset's two sections.

    A preset that freezes part of its ResNet to save time freezes all of any other encoder. A frozen one is cached.
    """
    if "model.backbone" not in changes or _is_resnet(str(changes["model.backbone"])):
        return {}
    stages = _number(changes, "model.stages", model.stages)
    frozen = _number(changes, "model.frozen_stages", stages if model.frozen_stages else 0)
    defaults: dict[str, Any] = {"model.frozen_stages": frozen}
    if frozen == stages:
        defaults["pretrain.cached_views"] = pretrain.cached_views or _CACHED_VIEWS
    if pretrain.learning_rate * pretrain.backbone_rate_factor > _FASTEST_RATE:
        defaults["pretrain.backbone_rate_factor"] = _FASTEST_RATE / pretrain.learning_rate
    return {key: value for key, value in defaults.items() if key not in changes}


def _number(changes: Mapping[str, Any], key: str, default: int) -> int:
    """One that is not a whole number is refused later, with the other settings."""
    return int(changes[key]) if str(changes.get(key)).isdecimal() else default


def _is_resnet(name: str) -> bool:
    try:
        config = json.loads(Path(name, "config.json").expanduser().read_bytes())
        name = str(config.get("architecture") or config.get("model_type"))
    except (OSError, ValueError, AttributeError):
        pass  # It is a name on the hub, or a folder that loading will refuse.
    return bool(_RESNET.search(name))
