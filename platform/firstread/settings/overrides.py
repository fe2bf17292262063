"""Changes to nested settings by dotted keys, checked by name and by type."""

import dataclasses
import typing
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec

from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location, read_yaml

T = TypeVar("T")


def flatten(overrides: Mapping[str, Any] | Iterable[str]) -> dict[str, Any]:
    """Dotted keys with their values, from KEY=VALUE flags or from a mapping of sections."""
    flat: dict[str, Any] = {}
    if isinstance(overrides, Mapping):
        for key, value in overrides.items():
            is_section = isinstance(value, Mapping) and "." not in str(key)
            flat |= {f"{key}.{name}": item for name, item in value.items()} if is_section else {str(key): value}
        return flat
    for flag in overrides:
        key, equals, text = flag.partition("=")
        if not equals:
            raise FirstreadError(f"--set takes KEY=VALUE, such as pretrain.epochs=5; '{flag}' has no '='.")
        flat[key.strip()] = text.strip()
    return flat


def read_file(location: Location) -> dict[str, Any]:
    document = read_yaml(location)
    if not isinstance(document, dict):
        raise FirstreadError(f"{location} must hold settings as `key: value`, such as `pretrain.epochs: 5`.")
    return flatten(document)


def preset_named(name: str, presets: Mapping[str, T]) -> T:
    if name not in presets:
        raise FirstreadError(f"There is no preset '{name}'; there are {', '.join(presets)}.{suggestion(name, presets)}")
    return presets[name]


def _keys(settings: Any, prefix: str = "") -> dict[str, Any]:
    """Every dotted key of a settings object, with its type."""
    hints = typing.get_type_hints(type(settings), include_extras=True)
    found: dict[str, Any] = {}
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        nested = dataclasses.is_dataclass(value)
        found |= _keys(value, f"{prefix}{field.name}.") if nested else {prefix + field.name: hints[field.name]}
    return found


def _typed(key: str, value: Any, kind: Any) -> Any:
    given = value
    if isinstance(value, str) and typing.get_origin(kind) in (tuple, list):
        value = [item.strip(" '\"") for item in value.strip("[]").split(",") if item.strip()]
    elif isinstance(value, str) and value.lower() in ("none", "null") and type(None) in typing.get_args(kind):
        value = None
    elif isinstance(value, str) and value.startswith(".") and value[1:].isdigit():
        value = f"0{value}"
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        choices = typing.get_args(kind) if typing.get_origin(kind) is typing.Literal else ()
        cause = f"it must be one of {', '.join(choices)}" if choices else str(error).lower()
        raise FirstreadError(f"{key} cannot be {given!r}: {cause}.") from None


def _replace(settings: Any, changes: Mapping[str, Any]) -> Any:
    # A section changes in one step, since its checks may compare one field with another.
    fields = {key: value for key, value in changes.items() if "." not in key}
    for section in {key.partition(".")[0] for key in changes if "." in key}:
        inner = {key.partition(".")[2]: value for key, value in changes.items() if key.startswith(f"{section}.")}
        fields[section] = _replace(getattr(settings, section), inner)
    return dataclasses.replace(settings, **fields)


def apply(settings: T, changes: Mapping[str, Any]) -> T:
    """A copy of any settings dataclass, with the values of dotted keys changed."""
    kinds = _keys(settings)
    for key in changes:
        if key not in kinds:
            in_section = [known for known in kinds if known.endswith(f".{key}")]
            hint = f" Did you mean '{in_section[0]}'?" if in_section else suggestion(key, kinds)
            raise FirstreadError(f"There is no setting '{key}'.{hint}")
    changed: T = _replace(settings, {key: _typed(key, value, kinds[key]) for key, value in changes.items()})
    return changed
