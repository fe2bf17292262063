"""docs/reference/settings.md, from the settings' docstrings, types and presets."""

from dataclasses import fields, is_dataclass
from typing import get_args

from msgspec import inspect
from tests.docs.generate.descriptions import field_description
from tests.docs.generate.markdown import document, one_of, prose, table

from firstread.settings import PRESETS, Settings
from firstread.settings.finetune import Kind, resolve_finetune

INTRODUCTION = """
A command starts from the preset that `--preset` names. It applies the YAML file that `--settings` names, and then
each `--set KEY=VALUE`.

In the file, write `pretrain.epochs: 5`, or nest `epochs` under `pretrain`. On the command line, separate the items of
a list with commas, and write `none` to unset a value. A wrong name or value is refused before any work starts.

The tables give each setting's default. Where the presets differ, they give the value in each one. A backbone that is
not a ResNet [changes a few defaults](encoders.md#how-much-is-kept-and-how-much-is-trained).
"""
SECTIONS = {
    "data": "These settings decide how your tables and images are read, split and stored.",
    "model": "These settings decide the shape of the main network, MAVL.",
    "pretrain": "These settings decide how the main network is trained.",
    "labels": "These settings decide how the predictor of fine labels, such as side and size, is trained afterwards.",
    "drafts": "These settings decide how probabilities become calls, and what a draft may say.",
    "cluster": "These settings decide where the work runs. `finetune` and `batch` take them too.",
    "finetune": "These settings are for `firstread finetune` alone. Some differ between a classifier and a segmenter.",
}
# Larger upper bounds only guard against overflow.
_LARGEST_USEFUL_BOUND = 10**5


def page():
    parts = [prose(INTRODUCTION), "## General", _table("", {"": PRESETS})]
    for section in (each.name for each in fields(Settings) if is_dataclass(getattr(Settings(), each.name))):
        values = {preset: getattr(settings, section) for preset, settings in PRESETS.items()}
        parts += [f"## {section}", SECTIONS[section], _table(f"{section}.", {"": values})]
    by_kind = {kind: {name: resolve_finetune(kind, name, {}).finetune for name in PRESETS} for kind in get_args(Kind)}
    return document("Settings", *parts, "## finetune", SECTIONS["finetune"], _table("finetune.", by_kind))


def _table(prefix, by_kind):
    """`by_kind` holds one section of every preset, for each kind of model that has its own presets."""
    example = next(iter(by_kind.values()))["gpu"]
    rows = [
        (
            f"`{prefix}{field.name}`",
            f"{field_description(type(example), field.name)} {_allowed(field.type)}",
            _defaults(field.name, by_kind),
        )
        for field in inspect.type_info(type(example)).fields
        if field.name != "preset" and not is_dataclass(getattr(example, field.name))
    ]
    return table(("Setting", "Meaning", "Default"), rows)


def _allowed(kind):
    match kind:
        case inspect.LiteralType():
            return f"It may be {one_of(kind.values)}."
        case inspect.VarTupleType(item_type=inspect.LiteralType()):
            return _allowed(kind.item_type)
        case inspect.UnionType():
            return "".join(map(_allowed, kind.types))
        case inspect.IntType() | inspect.FloatType():
            highest = kind.le if kind.le and kind.le < _LARGEST_USEFUL_BOUND else None
            bounds = {"at least": kind.ge, "above": kind.gt, "at most": highest, "below": kind.lt}
            stated = [f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None]
            return f"It must be {' and '.join(stated)}." if len(stated) > 1 or (kind.ge or 0) > 1 else ""
    return ""


def _defaults(name, by_kind):
    texts = {kind: _by_preset(name, presets) for kind, presets in by_kind.items()}
    if len(set(texts.values())) == 1:
        return next(iter(texts.values()))
    return "<br>".join(f"**{kind.capitalize()}**<br>{text}" for kind, text in texts.items())


def _by_preset(name, presets):
    sharing = {}
    for preset, section in presets.items():
        sharing.setdefault(_spelling(getattr(section, name)), []).append(preset)
    if len(sharing) == 1:
        return next(iter(sharing))
    return "<br>".join(f"{', '.join(names)}: {value}" for value, names in sharing.items())


def _spelling(value):
    match value:
        case None | bool():
            return f"`{str(value).lower()}`"
        case int() | float():
            return f"`{value:g}`"
        case tuple() | dict():
            return f"`{','.join(map(str, value))}`" if value else "empty"
    return f"`{value}`"
