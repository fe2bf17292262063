"""A draft, and the sentences that it is put together from."""

from typing import Literal, NamedTuple

from firstread.core.records import DraftSentence
from firstread.reports import FineLabel

Section = Literal["findings", "impression"]


class Draft(NamedTuple):
    text: str
    sentences: list[DraftSentence]


class Line(NamedTuple):
    """A sentence, and the labels that it rests on."""

    text: str
    labels: tuple[FineLabel, ...] = ()

    def in_section(self, section: Section) -> DraftSentence:
        return DraftSentence(section, self.text, [str(label) for label in self.labels])
