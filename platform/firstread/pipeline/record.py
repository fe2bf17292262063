"""The record that marks a folder as a run's, a sweep's or a batch's, and what a run's remembers."""

from typing import Any

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.datasets.locations import PHANTOMS
from firstread.inference.folder import MANIFEST
from firstread.settings import PRESETS, Settings
from firstread.settings.model import ModelSettings
from firstread.settings.training import PretrainSettings

RECORD, SWEEP_RECORD = "run.json", "sweep.json"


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


def _presets_of_0_2() -> dict[str, Settings]:
    cpu = PretrainSettings(epochs=12, batch_size=32, learning_rate=1e-3, backbone_rate_factor=1.0, painted_nodules=0.2)
    model = ModelSettings(backbone="resnet18.a1_in1k", frozen_stages=1, layers=1)
    return PRESETS | {
        "cpu": Settings("cpu", model=model, pretrain=cpu, labels=PRESETS["cpu"].labels),
        "gpu": Settings(),
    }


def kept_presets(out: str, file: str = RECORD) -> dict[str, Settings]:
    """The presets as they were when the run or sweep in `out` began to train."""
    record = _read(storage.join(out, file))
    # A run has one preset, and a sweep may vary it.
    if stored := [record["preset"]] if record.get("preset") else record.get("presets"):
        return PRESETS | {each["preset"]: msgspec.convert(each, Settings) for each in stored}
    # Release 0.2.0 recorded none.
    return _presets_of_0_2() if storage.exists(storage.join(out, "stages" if file == RECORD else "runs")) else PRESETS


def kept_preset_name(out: str, *, phantoms: bool) -> str | None:
    """The preset that the run in `out` was trained with, unless that was on the other kind of data."""
    if storage.exists(storage.join(out, "shards", PHANTOMS)) != phantoms:
        return None
    record, manifest = _read(storage.join(out, RECORD)), _read(storage.join(out, "model", MANIFEST))
    stored = record.get("preset") or manifest.get("settings")
    return stored["preset"] if stored and stored.get("preset") in PRESETS else None


def with_preset(record: dict[str, Any], out: str, name: str) -> dict[str, Any]:
    """The record, with the values that this preset has in `out`."""
    presets = kept_presets(out)
    return record | {"preset": msgspec.to_builtins(presets[name])} if name in presets else record


def write_record(out: str, record: dict[str, Any], file: str = RECORD) -> None:
    """Only if it differs, so that a command which is refused or has nothing to do changes no file."""
    if msgspec.json.decode(msgspec.json.encode(record)) != _read(storage.join(out, file)):
        storage.write_json(storage.join(out, file), record)
