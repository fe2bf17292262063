"""The words behind a sentence's sides, negations and hedges, for a page that marks them."""

from collections.abc import Iterator, Sequence
from typing import Literal

from firstread.core.records import Record, Status
from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.reports.records import Mention
from firstread.reports.rules.neighbours import REACH
from firstread.reports.rules.scanning import Token

_NEGATES = Cue.NEGATION | Cue.NOT | Cue.ABSENT | Cue.GONE | Cue.GOING
_HEDGES = Cue.HEDGE | Cue.HEDGED_LINK | Cue.DOUBTED | Cue.VERSUS


class CueWords(Record):
    kind: Literal["side", "negation", "hedge"]
    span: tuple[int, int]


def cue_words_in(tokens: Sequence[Token], mentions: Sequence[Mention], offset: int) -> Iterator[CueWords]:
    """Only cues whose meaning shows in the sentence's labels: "the left lung is clear" gives no finding a side."""
    statuses = {mention.status for mention in mentions}
    sides = {mention.modifiers.get("laterality") for mention in mentions}
    for index, token in enumerate(tokens):
        end = offset + token.end
        if (side := token.term.modifiers.get("laterality")) and not sides.isdisjoint((side, "bilateral")):
            yield CueWords("side", (offset + token.start, end))
        elif token.cue & _NEGATES and Status.ABSENT in statuses:
            yield CueWords("negation", (offset + _start(tokens, index), end))
        elif token.cue & _HEDGES and Status.UNCERTAIN in statuses:
            yield CueWords("hedge", (offset + _start(tokens, index), end))


def _start(tokens: Sequence[Token], index: int) -> int:
    """In "not seen" and "cannot be excluded", the last word has taken over the meaning of the first."""
    start = tokens[index].start
    for token in reversed(tokens[max(index - REACH, 0) : index]):
        if token.term is UNKNOWN and token.cue == Cue.FILLER:
            start = token.start
        elif not token.cue & Cue.VERBS:
            break
    return start
