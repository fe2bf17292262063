"""Lays a report out as sentences in sections.

Radiologists repeat their sentences, so the text is first cut at its certain full stops, and each piece is remembered.
"""

import itertools
import re
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from firstread.lexicon import Lexicon
from firstread.lexicon import cue_kinds as Cue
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


class SharedMention(msgspec.Struct, gc=False):
    """A mention that many sentences share, and its place in one."""

    mention: Mention
    start: int
    end: int


class SentenceLabels(msgspec.Struct, gc=False):
    """What is remembered of a sentence's parse. It holds no lists, which the garbage collector would keep visiting."""

    mentions: tuple[SharedMention, ...] = ()
    normal: bool = False
    compares: bool = False
    refers_back: bool = False
    marks: int = 0
    unmatched: tuple[tuple[int, int], ...] = ()


class Passage(msgspec.Struct, gc=False):
    """A sentence. Its offsets count from the start of its piece, so every report that has the piece shares it."""

    tokens: tuple[Token, ...]
    end: int
    aside: str | None
    """The notice, leaflet or general, by which it does not speak of this film."""
    reading: SentenceLabels | None = None
    """What it states on its own, once the labeller has worked that out."""

    @property
    def describes(self) -> bool:
        return any(token.term.findings or token.term.attributes for token in self.tokens)


Placed = tuple[str, int, Passage]  # its section, and the offset of its piece


class ReportLayout:
    def __init__(self, lexicon: Lexicon):
        self._terms = terms = lexicon.terms
        self._scanner = Scanner(lexicon)
        self._remembered = lru_cache(_PIECES_REMEMBERED)(self._contents)
        stopped = {word for p in terms if "." in p for word, mark in itertools.pairwise(p) if mark == "."}
        not_abbreviation = _not_after(r"\b(?:{})\.", filter(str.isalpha, stopped))
        qualifiers = {p[-2] for p, term in terms.items() if term.header in ("final", "provisional") and len(p) > 1}
        not_qualified = _not_after(r"(?:{})\n", qualifiers)  # "Preliminary" above "impression:"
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
            contents = self._remembered if len(piece) <= _LONGEST_REMEMBERED else self._contents
            for passage in contents(piece) if section in READ_SECTIONS else contents(piece, section):
                if isinstance(passage, str):
                    header = passage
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
                else:
                    if (
                        passage.aside
                        and (section or "findings") in READ_SECTIONS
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

    def _contents(self, piece: str, section: str | None = "findings") -> tuple[str | Passage, ...]:
        """The piece's headers and sentences, in their order."""
        tokens = self._scanner.scan(piece)
        # Most pieces are one sentence, perhaps under a header, and skip the rules for boundaries.
        if len(tokens) > 1:
            last, header = tokens[-1], tokens[0].term.header if tokens[1].cue & Cue.COLON else None
            is_prose = last.word == "." and last.cue == Cue.STOP and tokens[-2].word != "0"
            words = tokens[2 if header else 0 : -1 if is_prose else None]
            cues = _cues_in(words)
            has_lines = "\n" in (piece.strip() if is_prose else "".join([token.gap for token in words]))
            if words and not (cues & _DIVIDES or has_lines or "?" in piece):
                passage = self._passage(words, cues, last.end, piece)
                return (header, passage) if header else (passage,)
        blocks = split_blocks(tokens, section)
        return tuple([item for header, part in blocks for item in (header, *self._passages(part, piece)) if item])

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
        sentences = split_sentences(tokens, text) if tokens else []
        return tuple([self._passage(words, _cues_in(words), end, text) for words, end in sentences])

    def _passage(self, tokens: list[Token], cues: int, end: int, text: str) -> Passage:
        if cues & Cue.NOTICE:
            tokens = without_slips(tokens)
            read_ratio(tokens, text)
            settle_homonyms(tokens, self._terms)
        if cues & NEEDS_CONTEXT:
            settle_cues(tokens)
        return Passage(tuple(tokens), end, aside_in(tokens) if cues & Cue.NOTICE else None)


def _cues_in(tokens: list[Token]) -> int:
    """A word that may be a header counts as a full stop."""
    cues = 0
    for token in tokens:
        if token.cue:
            cues |= token.cue
        if token.term.header:
            cues |= Cue.STOP
    return cues


def _not_after(pattern: str, words: Iterable[str]) -> str:
    """A look-behind must have one width, so there is one for each length of word."""
    groups = itertools.groupby(sorted(words, key=len), len)
    return "".join(f"(?<!{pattern.format('|'.join(map(re.escape, group)))})" for _, group in groups)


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
