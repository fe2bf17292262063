"""Each finding as nine short texts: a definition and eight visual aspects. The shipped ones are model-written."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import yaml

from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location, open_binary
from firstread.lexicon.files import parse_text_yaml
from firstread.lexicon.lexicon import Lexicon

MAX_TEXT_CHARACTERS = 500
MAX_NAME_CHARACTERS = 100
MAX_FILE_BYTES = 2_000_000
_SHIPPED = Path(__file__).with_name("aspects")


class Description(msgspec.Struct, frozen=True):
    """The fields are in the order of the model's slots, which trained weights depend on."""

    definition: str
    border: str
    fluid: str
    location: str
    opacity: str
    other: str
    patterns: str
    shape: str
    texture: str

    def texts(self) -> tuple[str, ...]:
        """What the text encoder reads: the definition, then each aspect after its own name and a colon."""
        return (self.definition, *(f"{aspect}: {getattr(self, aspect)}" for aspect in ASPECTS[1:]))

    def to_dict(self) -> dict[str, str]:
        return msgspec.structs.asdict(self)

    @classmethod
    def from_dict(cls, fields: Any) -> "Description":
        """Aspects are matched by name, never by order, and all nine must be there."""
        if not isinstance(fields, Mapping):
            raise FirstreadError(f"A description needs a text for each of: {', '.join(ASPECTS)}.")
        texts = {str(key).strip().lower(): text for key, text in fields.items()}
        if len(texts) < len(fields):
            raise FirstreadError("An aspect is given twice.")
        for key in texts:
            if key not in ASPECTS:
                raise FirstreadError(f"'{key[:MAX_NAME_CHARACTERS]}' is not an aspect.{suggestion(key, ASPECTS)}")
        if missing := [aspect for aspect in ASPECTS if aspect not in texts]:
            raise FirstreadError(f"There is no text for: {', '.join(missing)}.")
        return cls(**{aspect: _checked_text(aspect, text) for aspect, text in texts.items()})


ASPECTS: tuple[str, ...] = Description.__struct_fields__


def _checked_text(aspect: str, text: Any) -> str:
    if not isinstance(text, str) or not any(map(str.isalpha, text)):
        raise FirstreadError(f"'{aspect}' must be a line of words.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise FirstreadError(f"'{aspect}' has {len(text)} characters; the limit is {MAX_TEXT_CHARACTERS}.")
    return " ".join(text.split())


def finding_name(words: str) -> str:
    """The snake_case name of a finding as a person types it: 'Kerley B lines' is kerley_b_lines."""
    name = "_".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", words.lower())))
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise FirstreadError(f"A finding's name needs 1 to {MAX_NAME_CHARACTERS} letters or digits.")
    return name


def parse_descriptions(document: Any) -> dict[str, Description]:
    """Check parsed YAML or JSON of the form {finding: {aspect: text}}."""
    if not isinstance(document, Mapping) or not document:
        raise FirstreadError("Expected each finding's name, and below it its definition and eight aspects.")
    descriptions: dict[str, Description] = {}
    for words, fields in document.items():
        name = finding_name(str(words))
        if name in descriptions:
            raise FirstreadError(f"'{name}' is described twice.")
        try:
            descriptions[name] = Description.from_dict(fields)
        except FirstreadError as error:
            raise FirstreadError(f"In the description of '{name}': {error}") from None
    return descriptions


def load_descriptions(location: Location) -> dict[str, Description]:
    """Read a YAML or JSON file such as `firstread describe` writes."""
    with open_binary(location) as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise FirstreadError(f"{location} is larger than the {MAX_FILE_BYTES:,} bytes that descriptions may take.")
    document = parse_text_yaml(content, location)
    try:
        return parse_descriptions(document)
    except FirstreadError as error:
        raise FirstreadError(f"{location}: {error}") from None


def to_yaml(descriptions: Mapping[str, Description]) -> str:
    document = {name: description.to_dict() for name, description in descriptions.items()}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=2 * MAX_TEXT_CHARACTERS)


HEALTHY = load_descriptions(_SHIPPED / "healthy.yaml")["healthy"]


@cache
def shipped_descriptions() -> Mapping[str, Description]:
    files = sorted(path for path in _SHIPPED.glob("*.yaml") if path.stem != "healthy")
    return {name: description for path in files for name, description in load_descriptions(path).items()}


def descriptions_for(lexicon: Lexicon, extra: Location | None = None) -> dict[str, Description]:
    """A description for each of the lexicon's findings, in its order. Those in the file `extra` replace ours."""
    given = load_descriptions(extra) if extra is not None else {}
    for name in given:
        if name not in lexicon.findings:
            raise FirstreadError(
                f"{extra} describes '{name}', which is not in the lexicon.{suggestion(name, lexicon.findings)}"
            )
    written = {**shipped_descriptions(), **given}

    def describe(name: str) -> Description:
        if name in written:
            return written[name]
        parent = lexicon.findings[name].parent
        return _from_parent(name, parent, describe(parent)) if parent else _from_name(name)

    return {name: describe(name) for name in lexicon.findings}


def _from_parent(name: str, parent: str, inherited: Description) -> Description:
    """The parent's looks under the child's name, so that no two findings share a query."""
    words = name.replace("_", " ")
    aspects = {aspect: f"{words}, {getattr(inherited, aspect)}"[:MAX_TEXT_CHARACTERS] for aspect in ASPECTS[1:]}
    return Description(definition=f"{words.capitalize()}, a kind of {parent.replace('_', ' ')}.", **aspects)


def _from_name(name: str) -> Description:
    words = name.replace("_", " ")
    aspects = dict.fromkeys(ASPECTS[1:], f"as seen in {words}")
    return Description(definition=f"{words.capitalize()}, a finding on a chest radiograph.", **aspects)
