"""Names for stored work, from all that it depends on and nothing else."""

from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from firstread.core import storage


def changed(settings: Any) -> dict[str, Any]:
    """The settings that differ from their class's defaults.

    A new setting defaults to what was done before it existed, so it renames nothing. Presets may change; defaults not.
    """
    defaults = type(settings)()
    values = {field.name: getattr(settings, field.name) for field in fields(settings)}
    return {name: value for name, value in values.items() if value != getattr(defaults, name)}


def key(*parts: Any) -> str:
    """A digest of plain values, and of sections of settings by their `changed` values."""
    return storage.fingerprint(*(changed(part) if is_dataclass(part) else part for part in parts))


def encoder_key(name: str) -> Any:
    """A hub name stands for itself, and a folder for its files."""
    folder = Path(name).expanduser()
    return sorted(storage.stamps_below(folder).items()) if folder.is_dir() else name
