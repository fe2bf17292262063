"""The lexicon's YAML files: the shipped ones, and a user's own."""

from collections.abc import Hashable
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
    """Keeps `no` and `1.0` as text, and refuses a repeated key, of which PyYAML would keep only the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise FirstreadError(f"'{key.value}' is given a second time on line {key.start_mark.line + 1}.")
            seen.add(key.value)
        return mapping


def parse_text_yaml(content: bytes, location: Location) -> Any:
    """A user's YAML or JSON, with every scalar as text."""
    try:
        return yaml.load(content, _TextLoader)
    except yaml.reader.ReaderError:
        raise FirstreadError(f"{location} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise FirstreadError(
            f"{location} is not valid YAML on line {line}: {error.problem}. "
            "Use plain spaces, not tabs or no-break spaces, and put quotes around a text that holds a colon."
        ) from None
    except FirstreadError as error:
        raise FirstreadError(f"{location}: {error}") from None


def read_additions(location: Location) -> Additions:
    try:
        return msgspec.convert(parse_text_yaml(read_bytes(location), location) or {}, Additions)
    except msgspec.ValidationError as error:
        sections = ", ".join(Additions.__struct_fields__)
        raise FirstreadError(f"In the lexicon {location}: {error}. Its sections are {sections}.") from None
