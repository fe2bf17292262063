"""The lexicon's YAML files: the shipped ones, and a user's own."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import yaml

from firstread.core.errors import FirstreadError
from firstread.core.storage import Location, read_bytes

DATA = Path(__file__).parent / "data"


class Additions(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A user's file. Its terms are plain text, and override whatever the same words meant before."""

    findings: dict[str, dict[str, Any]] = {}
    modifiers: dict[str, dict[str, list[str]]] = {}
    cues: dict[str, list[str]] = {}
    headers: dict[str, list[str]] = {}
    ignore: list[str] = []


@cache
def shipped(name: str) -> dict[str, Any]:
    """One of the package's data files. Callers share the result, so must not change it."""
    document: dict[str, Any] = yaml.load((DATA / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)
    return document


class _TextLoader(yaml.CBaseLoader):
    """Reads every scalar as text, so that the term `no` is not False, and refuses a key given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        keys = [key.value for key, _ in node.value]
        if len(keys) > len(mapping):
            raise yaml.YAMLError(f"'{max(keys, key=keys.count)}' is given twice")
        return mapping


def read_additions(location: Location) -> Additions:
    try:
        return msgspec.convert(yaml.load(read_bytes(location), _TextLoader) or {}, Additions)
    except yaml.YAMLError as error:
        raise FirstreadError(f"The lexicon {location} is not valid YAML in UTF-8: {error}") from None
    except msgspec.ValidationError as error:
        sections = ", ".join(Additions.__struct_fields__)
        raise FirstreadError(f"In the lexicon {location}: {error}. Its sections are {sections}.") from None
