"""Lays a report out as sentences in sections.

Radiologists repeat their sentences, so the text is first cut at its certain full stops, and each piece is remembered.
"""

import itertools
import re
from functools import lru_cache

import msgspec

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import TermTable
from firstread.reports.records import Mention
from firstread.reports.rules.cues import NEEDS_CONTEXT, settle_cues
from firstread.reports.rules.homonyms import settle_homonyms
from firstread.reports.rules.ratios import read_ratio
from firstread.reports.rules.scanning import Scanner, Token
from firstread.reports.rules.sections import (
    READ_SECTIONS,
    aside_in,
    is_request,
    reads_like_referral,
    split_blocks,
    unannounced_findings,
)
from firstread.reports.rules.sentences import split_sentences
from firstread.reports.rules.slips import without_slips

_DIVIDES = Cue.STOP | Cue.COLON | Cue.DASH
_NAMES_FINDINGS = re.compile("findings|report", re.IGNORECASE)
_PIECES_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 400  # characters


class SentenceLabels(msgspec.Struct, gc=False):
    """What is remembered of a sentence's parse. It holds no lists, which the garbage collector would keep visiting."""

    mentions: tuple[tuple[Mention, int, int], ...] = ()
    """Each with its start and end."""
    normal: bool = False
    compares: bool = False
    refers_back: bool = False
    marks: int = 0
    unmatched: tuple[tuple[int, int], ...] = ()


class Passage(msgspec.Struct, gc=False):
    """A sentence. Its offsets count from the start of its piece, so every report that has the piece shares it."""

    tokens: tuple[Token, ...]
    end: int
    describes: bool
    """It names a finding or an attribute."""
    aside: str | None
    """The notice, leaflet or general, by which it does not speak of this film."""
    reading: SentenceLabels | None = None
    """What it states on its own, once the labeller has worked that out."""


Placed = tuple[str, int, Passage]  # its section, and the offset of its piece
_Block = tuple[str | None, tuple[Passage, ...]]  # a header, if one opens it, and its sentences


class ReportLayout:
    def __init__(self, terms: TermTable):
        self._terms = terms
        self._scanner = Scanner(terms)
        self._remembered = lru_cache(_PIECES_REMEMBERED)(self._blocks)
        stopped = {word for phrase in terms for word, mark in itertools.pairwise(phrase) if mark == "."}
        not_abbreviation = "".join(rf"(?<!\b{word}\.)" for word in sorted(stopped) if word.isalpha())
        qualifiers = {p[-2] for p, term in terms.items() if term.header in ("final", "provisional") and len(p) > 1}
        not_qualified = "".join(rf"(?<!{word}\n)" for word in sorted(qualifiers))  # "Preliminary" above "impression:"
        self._pieces = re.compile(
            rf"""(?=.) (?:[^.\n]*+ .?+)+? (?:
                \Z
              | (?<=[a-z]\.) (?=\s) (?!\s+(?:n?or\b|vs\b|versus\b|,)) {not_abbreviation}  # a full stop
              | (?<=\n) (?=(?:findings|impression|indication):) {not_qualified}  # the start of a main header's line
            )""",
            re.IGNORECASE | re.ASCII | re.VERBOSE | re.DOTALL,
        )

    def arrange(self, text: str) -> list[Placed]:
        placed: list[Placed] = []
        unread: list[int] = []  # where history and technique sections start, if no findings header follows them
        section: str | None = None
        provisional: list[int] = []  # where such sections start
        final: int | None = None  # where the last header that says "final" stands
        was_read = corrects = has_header = False
        offset = 0
        for piece in self._pieces.findall(text):
            blocks = self._remembered if len(piece) <= _LONGEST_REMEMBERED else self._blocks
            for header, passages in blocks(piece, "findings" if section in READ_SECTIONS else section):
                if header:
                    if header == "final":
                        header, final = "findings", len(placed)
                    elif header == "provisional":
                        provisional.append(len(placed))
                    if header == "findings" and not has_header and _NAMES_FINDINGS.search(piece):
                        _skip_preamble(placed)
                    has_header = True
                    # An addendum below the report keeps its own headers. One above it ends where the report starts.
                    corrects = corrects or (was_read and header == "addendum")
                    section = "addendum" if corrects and header in READ_SECTIONS else header
                    if header == "findings":
                        unread.clear()
                    elif header == "technique" or (header == "history" and not was_read):
                        unread.append(len(placed))
                for passage in passages:
                    if (
                        passage.aside
                        and section in READ_SECTIONS
                        and (was_read or (placed and _concludes(placed[-1][2])))
                    ):
                        if passage.aside == "general":
                            placed.append(("closing", offset, passage))
                            continue
                        section = "closing"
                    placed.append((section or "findings", offset, passage))
                    if not was_read and (section or "findings") in ("findings", "impression"):
                        was_read = passage.describes
                        if was_read:
                            section = section or "findings"
            offset += len(piece)
        if (
            len(placed) > 1
            and is_request(placed[0][2].tokens)
            and not text[: placed[0][1] + placed[0][2].tokens[0].reach].strip()
        ):
            placed[0] = ("history", *placed[0][1:])  # "Rule out pneumothorax." opens the report
        if provisional:
            _settle_provisional(placed, provisional[0], final)
        return self._with_unannounced_findings(placed, unread, text) if unread else placed

    def forget(self) -> None:
        self._remembered.cache_clear()
        self._scanner.forget()

    def _blocks(self, piece: str, section: str | None) -> tuple[_Block, ...]:
        tokens = self._scanner.scan(piece)
        if _is_one_sentence(tokens, piece):
            return ((None, (self._passage(tokens[:-1], tokens[-1].end, piece),)),)
        return tuple(
            (header, self._passages(part, piece)) for header, part in split_blocks(tokens, section) if header or part
        )

    def _with_unannounced_findings(self, placed: list[Placed], starts: list[int], text: str) -> list[Placed]:
        mended = placed[: starts[0]]
        for start, stop in zip(starts, [*starts[1:], len(placed)], strict=True):
            section = placed[start][0] if start < stop else ""
            end = next((index for index in range(start, stop) if placed[index][0] != section), stop)
            if section in ("history", "technique"):
                first = placed[start][1] + placed[start][2].tokens[0].reach
                body = text[first : placed[end - 1][1] + placed[end - 1][2].end]
                split = unannounced_findings(self._scanner.scan(body), body, section)
                if split is not None:
                    for name, offset, part in (
                        (section, first, body[:split]),
                        ("findings", first + split, body[split:]),
                    ):
                        mended += [
                            (name, offset, passage) for passage in self._passages(self._scanner.scan(part), part)
                        ]
                    start = end
            mended += placed[start:stop]
        return mended

    def _passages(self, tokens: list[Token], text: str) -> tuple[Passage, ...]:
        return tuple(self._passage(sentence, end, text) for sentence, end in split_sentences(tokens, text))

    def _passage(self, tokens: list[Token], end: int, text: str) -> Passage:
        cues, describes = 0, False
        for token in tokens:
            if token.cue:
                cues |= token.cue
            if not describes and (token.term.findings or token.term.attributes):
                describes = True
        if cues & Cue.NOTICE:
            tokens = without_slips(tokens)
            read_ratio(tokens, text)
            settle_homonyms(tokens, self._terms)
        if cues & NEEDS_CONTEXT:
            settle_cues(tokens)
        return Passage(tuple(tokens), end, describes, aside_in(tokens) if cues & Cue.NOTICE else None)


def _skip_preamble(placed: list[Placed]) -> None:
    """Marks the referral that stands above the findings with no header that the lexicon knows."""
    skipping = False
    for index, (_, offset, passage) in enumerate(placed):
        skipping = skipping or reads_like_referral(passage.tokens)
        if skipping:
            placed[index] = ("history", offset, passage)


def _settle_provisional(placed: list[Placed], start: int, final: int | None) -> None:
    """A provisional reading is read only where no final one describes the film."""
    if final is not None and final > start:  # it may have had headers of its own
        placed[start:final] = [
            ("provisional" if p[0] in READ_SECTIONS else p[0], p[1], p[2]) for p in placed[start:final]
        ]
    later = placed[start if final is None else final :]
    if not any(section in ("findings", "impression") and _concludes(passage) for section, _, passage in later):
        placed[:] = [("impression" if p[0] == "provisional" else p[0], p[1], p[2]) for p in placed]


def _concludes(passage: Passage) -> bool:
    return passage.describes or any(token.cue & Cue.NEGATION for token in passage.tokens[:1])


def _is_one_sentence(tokens: list[Token], piece: str) -> bool:
    """Whether there is no header and no boundary but a last full stop. Most pieces are so, and skip those rules."""
    if len(tokens) < 2 or tokens[-1].word != "." or tokens[-2].word == "0" or "\n" in piece or "?" in piece:
        return False
    for token in tokens[:-1]:
        if token.term.header or token.cue & _DIVIDES:
            return False
    return tokens[-1].cue == Cue.STOP
