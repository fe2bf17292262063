"""Cuts a report's tokens into sentences, each in its section.

Case never matters. A line break only settles what words and punctuation leave open, so wrapped text reads the same.
"""

import re
from collections.abc import Iterator

import msgspec

from firstread.lexicon.terms import Cue
from firstread.reports.scanning import Token

READ_SECTIONS = ("findings", "impression", "addendum")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LONGEST_FIELD_NAME = 5
_VERBS = Cue.VERB | Cue.PLURAL_VERB
_JOINS = Cue.AND | Cue.OR | Cue.COMMA
# No sentence ends on one of these.
_UNFINISHED = (
    _JOINS | _VERBS | Cue.COLON | Cue.WITH | Cue.OF | Cue.TO | Cue.IN | Cue.NEAR | Cue.LINK | Cue.HEDGED_LINK
) | (Cue.THE | Cue.A | Cue.NEGATION | Cue.NOT | Cue.REQUEST | Cue.HISTORY | Cue.VERSUS | Cue.EXCLUDE | Cue.AFTER)
_ASKS = Cue.REQUEST | Cue.HISTORY | Cue.EXCLUDE | Cue.HEDGE
_BOUNDARIES = Cue.STOP | Cue.COLON | Cue.DASH | Cue.HEDGE | Cue.DOUBTED


class Passage(msgspec.Struct, gc=False):
    """A sentence's tokens."""

    section: str
    tokens: list[Token]
    end: int
    """The offset after its closing mark."""


def split_sentences(tokens: list[Token], text: str) -> list[Passage]:
    blocks = list(_blocks(tokens))
    has_findings = any(header == "findings" and body for header, body in blocks)
    passages: list[Passage] = []
    was_read = corrects = False
    for header, body in blocks:
        section = header or "findings"
        # An addendum below the report keeps its own headers. One above it ends where the report starts.
        corrects = corrects or (was_read and header == "addendum")
        if corrects and section in READ_SECTIONS:
            section = "addendum"
        found = _sentences(body, section, text)
        if section in ("history", "technique") and not has_findings and not was_read:
            found = _with_unannounced_findings(body, found, text)
        was_read = was_read or any(
            passage.section in ("findings", "impression") and any(t.term.findings or t.term.attributes for t in passage.tokens)
            for passage in found
        )
        passages += found
    return passages


def _blocks(tokens: list[Token]) -> Iterator[tuple[str | None, list[Token]]]:
    """Each header, and the tokens under it."""
    header, start = None, 0
    for index, token in enumerate(tokens):
        if token.term.header and index >= start and _is_header(tokens, index, index == start):
            yield header, tokens[start:index]
            header, start = token.term.header, index + 1
            if start < len(tokens) and tokens[start].cue & (Cue.COLON | Cue.DASH):
                start += 1
    yield header, tokens[start:]


def _is_header(tokens: list[Token], index: int, opens_block: bool) -> bool:
    token = tokens[index]
    before = Cue.STOP if opens_block else tokens[index - 1].cue
    opens_sentence = bool(before & Cue.STOP or _BLANK_LINE.search(token.gap))
    opens_line = opens_sentence or ("\n" in token.gap and not before & _UNFINISHED)
    if index + 1 == len(tokens):
        return opens_sentence
    after = tokens[index + 1]
    if after.cue & Cue.COLON:
        # "Compared with the prior study: ..." and "no acute findings: ..." are prose.
        prose = token.term.organs or token.cue or token.term.header == "technique"
        return opens_line or not prose or not any(t.cue & _UNFINISHED for t in tokens[max(index - 2, 0) : index])
    if after.cue & Cue.DASH or "-" in after.gap:
        return opens_line
    if token.term.header == "addendum":
        return opens_line
    if after.cue & (_UNFINISHED & ~(Cue.THE | Cue.A | Cue.NEGATION) & ~_ASKS) or token.cue & Cue.HEDGE:
        return False
    if opens_sentence and token.term.header in READ_SECTIONS:
        return True
    return opens_line and ("\n" in after.gap or (opens_sentence and token.term.header == "history"))


def _sentences(tokens: list[Token], section: str, text: str, at_lines: bool = False) -> list[Passage]:
    passages: list[Passage] = []
    start, has_colon = 0, False

    def close(stop: int, resume: int) -> None:
        nonlocal start, has_colon
        if stop > start:
            passages.append(Passage(section, tokens[start:stop], tokens[resume - 1].end))
        start, has_colon = resume, False

    for index, token in enumerate(tokens):
        if "\n" in token.gap and index > start and (at_lines or _BLANK_LINE.search(token.gap)):
            before = tokens[index - 1]
            if not (before.cue & _UNFINISHED or token.cue & (_JOINS | _VERBS | Cue.OF)) or _answers(tokens, index - 1):
                close(index, index)
        cue = token.cue
        if not cue & _BOUNDARIES:
            continue
        if cue & Cue.STOP:
            close(index, index + 1)
        elif cue & Cue.COLON:
            if (name := _field_name(tokens, start, index, has_colon)) > start:
                close(name, name)
            has_colon = True
        elif cue & Cue.DASH:
            if index == start:
                start += 1
        elif text[token.start] == "?" and not token.gap and not text[token.end : token.end + 1].isalpha():
            token.cue = Cue.DOUBTED
            if _answers(tokens, index + 1):
                token.cue = Cue.COLON
            else:
                close(index + 1, index + 1)
    close(len(tokens), len(tokens))
    return passages


def _answers(tokens: list[Token], index: int) -> bool:
    """Whether the token is a bare "no" or "none" that fills in a field."""
    if not 0 < index < len(tokens) or not tokens[index].cue & (Cue.NEGATION | Cue.ABSENT | Cue.SEEN):
        return False
    if not tokens[index - 1].cue & (Cue.COLON | Cue.DOUBTED):
        return False
    return index + 1 == len(tokens) or bool(tokens[index + 1].cue & Cue.STOP) or "\n" in tokens[index + 1].gap


def _field_name(tokens: list[Token], start: int, colon: int, has_colon: bool) -> int:
    """Where the name of a template's field ("Right lung:") starts, or `start` if the colon is ordinary punctuation."""
    for first in range(colon - 1, max(start, colon - _LONGEST_FIELD_NAME - 1), -1):
        if tokens[first].cue & (_UNFINISHED | Cue.ABSENT) & ~_JOINS:
            break
        if "\n" in tokens[first].gap and not tokens[first - 1].cue & _JOINS:
            if has_colon or not tokens[first - 1].cue & _UNFINISHED:
                return first
            break
    if not has_colon or colon - 1 <= start or tokens[colon - 1].cue & _UNFINISHED:
        return start
    first = colon - 1
    while first - 2 > start and tokens[first - 1].cue & (Cue.AND | Cue.OR) and tokens[first - 2].term.organs:
        first -= 2
    return first - 1 if first - 1 > start and "laterality" in tokens[first - 1].term.modifiers else first


def _with_unannounced_findings(body: list[Token], passages: list[Passage], text: str) -> list[Passage]:
    """With no findings header, they start at the first line that opens a paragraph or reads like a radiologist's."""
    if not passages:
        return passages
    section = passages[0].section
    for index, line in enumerate(_sentences(body, section, text, at_lines=True)):
        tokens = line.tokens
        if any(token.cue & (_ASKS & ~Cue.HEDGE | Cue.DOUBTED) for token in tokens) or tokens[0].cue & Cue.HEDGE:
            continue
        if index == 0:
            starts = section == "technique" and any(token.cue & _VERBS for token in tokens)
        else:
            starts = section == "technique" or bool(_BLANK_LINE.search(tokens[0].gap)) or _describes_film(tokens)
        if starts:
            split = next(place for place, token in enumerate(body) if token is tokens[0])
            return _sentences(body[:split], section, text) + _sentences(body[split:], "findings", text)
    return passages


def _describes_film(tokens: list[Token]) -> bool:
    stated = any(token.cue & (_VERBS | Cue.NEGATION) for token in tokens)
    if tokens[0].cue & Cue.AFTER or tokens[0].term.modifiers.get("change") == "unchanged":
        return stated  # "Status post lobectomy" and "Known emphysema" are history
    if any(token.term.findings or token.cue & Cue.ANYTHING for token in tokens):
        return stated or any(token.term.modifiers.keys() - {"change", "chronicity"} for token in tokens)
    return any(token.term.organs for token in tokens) and any(token.term.attributes for token in tokens)
