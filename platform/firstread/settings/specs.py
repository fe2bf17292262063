"""Finds and reads job and sweep specs: a user's file, or one that ships with the package. No Ray here."""

import re
from pathlib import Path
from typing import Any, Literal

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion

Kind = Literal["jobs", "tune"]

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(kind: Kind) -> dict[str, Path]:
    """The specs that come with firstread, by name: inside the package in a wheel, at the top of a checkout."""
    in_wheel = _PACKAGE / "specs" / kind
    folder = in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / kind
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def locate(spec: str, kind: Kind) -> str:
    """A file of that name if there is one, else the shipped spec: `smoke` and `tune/smoke.yaml` work anywhere."""
    if storage.exists(spec) and not storage.is_folder(spec):
        return storage.absolute(spec)
    names = shipped(kind)
    name = re.sub(rf"^{kind}/|\.yaml$", "", spec)
    if name not in names:
        raise FirstreadError(f"There is no file {spec}.{suggestion(name, names)} Shipped specs: {', '.join(names)}.")
    return str(names[name])


def read(location: str) -> dict[str, Any]:
    document = storage.read_yaml(location)
    if not isinstance(document, dict):
        raise FirstreadError(f"{location} must hold fields as `name: value`.")
    return {str(name): value for name, value in document.items()}
