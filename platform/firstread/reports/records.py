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
    """One place where a report names a finding. A finding in two places has two mentions, unless they differ only in
    side, which gives one bilateral mention."""

    finding: str
    """The finding's name in the lexicon."""
    parents: list[str]
    """The broader findings that this one is a kind of, nearest first."""
    type: FindingType
    """The finding's category."""
    status: Status
    """What the report says of the finding here."""
    modifiers: dict[str, str]
    """The finding's details by their kind, such as `laterality` and `size`."""
    ffl: str
    """The mention as a fine finding label: the type, then `yes`, `no` or `maybe`, then the finding and its modifiers,
    all joined by `|`."""
    span: tuple[int, int]
    """The start and end of the mention, in characters of the original report."""
    site: str
    """The location that the report states, or else the finding's usual location in the lexicon."""
    hedge: Hedge | None = None
    """For an uncertain mention, how it is hedged. "Likely A" is `probable`, "A or B" is `alternative`, and "cannot
    exclude A" is `possible`."""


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
    """The statement's words."""
    span: tuple[int, int]
    """Its start and end, in characters of the original report."""


class LabelledReport(Record):
    """What the labeller reads in one report. `firstread label` prints it with the report's `study_id` or `row`."""

    status: Literal["ok", "unlabelled"]
    """It is `unlabelled` if there is nothing to read, such as an empty report, a cancelled examination or another
    language."""
    labels: dict[str, Status]
    """The status of each finding that the report mentions. Where mentions disagree, present outranks uncertain, which
    outranks absent. A broad finding is also present or uncertain when one of its subtypes is."""
    findings: list[Mention]
    """Every mention of a finding."""
    complete: bool
    """Whether you may count a finding that the report does not mention as absent. It is false if the report only
    compares with an earlier film, only checks a tube, calls the film non-diagnostic, or has anything in `unmatched`."""
    reason: str | None = None
    """Why the report is unlabelled or not complete."""
    normal: bool = False
    """Whether the report calls the lungs or the whole chest normal, or free of acute disease."""
    unmatched: list[Unmatched] = []  # noqa: RUF012 (msgspec copies it)
    """Statements that look like findings, but that the lexicon does not know. They keep a report with an unknown word
    from counting as normal."""

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "LabelledReport":
        """Rebuild a labelled report from the result of `to_dict`."""
        return msgspec.convert(stored, cls)

    @classmethod
    def from_json(cls, stored: str | bytes) -> "LabelledReport":
        """Rebuild a labelled report from a line that `firstread label` printed."""
        return msgspec.json.decode(stored, type=cls)
