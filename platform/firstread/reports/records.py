"""What the labeller says about a report."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Literal

import msgspec

from firstread.core.errors import FirstreadError
from firstread.core.records import Record, Status
from firstread.lexicon import MODIFIER_KINDS, Finding, FindingType

_WORD_FOR = {Status.PRESENT: "yes", Status.ABSENT: "no", Status.UNCERTAIN: "maybe"}
_STATUS_FOR = {word: status for status, word in _WORD_FOR.items()}
# The rules test these in their inner loops, and a module's names are read ten times as fast as an enum's members.
PRESENT, ABSENT, UNCERTAIN = Status.PRESENT, Status.ABSENT, Status.UNCERTAIN
# Where mentions of a finding disagree, the strongest stands.
STRENGTH = {Status.ABSENT: 0, Status.UNCERTAIN: 1, Status.PRESENT: 2}


class Hedge(StrEnum):
    """How a report leaves a finding uncertain."""

    PROBABLE = "probable"
    ALTERNATIVE = "alternative"
    """Something is there, and this is one of its names: "atelectasis or scarring"."""
    POSSIBLE = "possible"


class FineLabel(msgspec.Struct, frozen=True, order=True):
    """A fine finding label, written type|yes|finding|modifier|... `Lexicon.kind_of` gives each modifier's kind."""

    type: FindingType
    status: Status
    finding: str
    modifiers: tuple[str, ...] = ()

    @classmethod
    def of(cls, finding: Finding, modifiers: Mapping[str, str], status: Status = Status.PRESENT) -> "FineLabel":
        values = tuple([modifiers[kind] for kind in MODIFIER_KINDS if kind in modifiers]) if modifiers else ()
        return cls(finding.type, status, finding.name, values)

    @classmethod
    def parse(cls, ffl: str) -> "FineLabel":
        try:
            kind, word, finding, *modifiers = ffl.split("|")
            return cls(FindingType(kind), _STATUS_FOR[word], finding, tuple(modifiers))
        except (ValueError, KeyError):
            example = "anatomical_finding|yes|pleural_effusion|left|small"
            raise FirstreadError(f"'{ffl[:80]}' is not a fine finding label such as '{example}'.") from None

    def __str__(self) -> str:
        return "|".join((self.type, _WORD_FOR[self.status], self.finding, *self.modifiers))


class Mention(Record, gc=False):
    finding: str
    parents: list[str]
    """Every finding that it rolls up to, nearest first."""
    type: FindingType
    status: Status
    modifiers: dict[str, str]
    ffl: str
    span: tuple[int, int]
    """Where the report names it, as offsets in characters."""
    site: str
    """Its stated location, or else the lexicon's default."""
    hedge: Hedge | None = None


class LabelledSentence(Record):
    section: str
    """findings, impression or addendum, which are read; history, technique or closing, which are not."""
    span: tuple[int, int]
    mentions: list[Mention]
    normal: bool = False
    """It calls the lungs or the whole chest normal."""
    compares: bool = False
    """It calls the whole picture unchanged."""
    unmatched: list[tuple[int, int]] = []  # noqa: RUF012 (msgspec copies it)
    """Runs of words that the lexicon does not know. Only on request."""


class Unmatched(Record):
    """A statement that looks like a finding, in words that the lexicon does not know."""

    text: str
    span: tuple[int, int]


class LabelledReport(Record):
    status: Literal["ok", "unlabelled"]
    labels: dict[str, Status]
    """Each mentioned finding after roll-up."""
    findings: list[Mention]
    complete: bool
    """Whether a finding that it does not mention may count as absent."""
    reason: str | None = None
    """Why it is unlabelled, or not complete."""
    normal: bool = False
    """It calls the lungs or the whole chest normal, or free of acute disease."""
    unmatched: list[Unmatched] = []  # noqa: RUF012 (msgspec copies it)
    """A report with any of these is not complete."""

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "LabelledReport":
        return msgspec.convert(stored, cls)

    @classmethod
    def from_json(cls, stored: str | bytes) -> "LabelledReport":
        return msgspec.json.decode(stored, type=cls)
