"""Settings for the smallest run that still learns."""

from firstread.settings import resolve_settings

TINY = {
    "data.phantom_patients": 300,
    "data.val_fraction": 0.2,
    "data.image_size": 128,
    "model.image_size": 128,
    "model.width": 64,
    "pretrain.epochs": 8,
}


def tiny_settings(changes=None, preset="demo"):
    return resolve_settings(preset, TINY | (changes or {}))
