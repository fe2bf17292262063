"""The record that marks a folder as a run's, a sweep's or a batch's, and what a run's remembers."""

from collections.abc import Mapping
from typing import Any

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.datasets.locations import PHANTOMS
from firstread.inference.folder import MANIFEST
from firstread.settings import PRESETS, Settings

RECORD = "run.json"


def claim(out: str, file: str = RECORD) -> dict[str, Any]:
    """The record of a run's folder, or by `file` a sweep's or a batch's. A folder of anything else is refused."""
    record, kind = storage.join(out, file), file.strip("_").removesuffix(".json")
    if storage.exists(out) and not storage.is_folder(out):
        raise FirstreadError(f"{out} is a file; --out names a folder.")
    if not storage.exists(record):
        # Hidden files and logs do not count: a shell may be writing this very run's log there.
        if any(not name.startswith(".") and not name.endswith(".log") for name in storage.list_files(out)):
            raise FirstreadError(f"{out} holds files that are not a firstread {kind}. Choose a new or empty --out.")
        storage.write_json(record, {f"firstread_{kind}": 1})
    stored = storage.read_json(record)
    if not isinstance(stored, dict) or f"firstread_{kind}" not in stored:
        raise FirstreadError(f"{record} is not the record of a firstread {kind}. Choose a new or empty --out.")
    return stored


def _read(file: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(storage.read_bytes(file), type=dict[str, Any])
    except (FirstreadError, NotADirectoryError, msgspec.DecodeError):
        # `claim` and the model's loader say what is wrong with it.
        return {}


def kept_preset(out: str, *, phantoms: bool) -> Settings | None:
    """The preset as it was when the run in `out` began to train, unless that was on the other kind of data."""
    if storage.exists(storage.join(out, "shards", PHANTOMS)) != phantoms:
        return None
    if stored := _read(storage.join(out, RECORD)).get("preset"):
        return msgspec.convert(stored, Settings)
    # Release 0.2.0 recorded only its name, and a test holds that those presets still name the same stages.
    return PRESETS.get(_read(storage.join(out, "model", MANIFEST)).get("settings", {}).get("preset"))


def with_preset(record: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    if record.get("preset", {}).get("preset") == settings.preset or settings.preset not in PRESETS:
        return dict(record)
    return {**record, "preset": msgspec.to_builtins(PRESETS[settings.preset])}
