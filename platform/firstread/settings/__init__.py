"""Typed settings and the presets."""

from firstread.settings.presets import PRESETS, Settings, resolve_settings

__all__ = ["PRESETS", "Settings", "resolve_settings"]
