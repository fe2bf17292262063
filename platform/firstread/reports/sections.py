"""Cuts a report's tokens into sentences, each in its section.

Case never matters. A line break only settles what words and punctuation leave open, so wrapped text reads the same.
"""

import re
from collections.abc import Iterator

import msgspec

from firstread.lexicon.terms import Cue
from firstread.reports.scanning import Token

READ_SECTIONS = ("findings", "impression", "addendum")
_UNREAD = ("history", "technique", "closing")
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
    last_findings = max((index for index, (header, _) in enumerate(blocks) if header == "findings"), default=0)
    passages: list[Passage] = []
    was_read = corrects = False
    for index, (header, body) in enumerate(blocks):
        section = header or "findings"
        # An addendum below the report keeps its own headers. One above it ends where the report starts.
        corrects = corrects or (was_read and header == "addendum")
        if corrects and section in READ_SECTIONS:
            section = "addendum"
        found = _sentences(body, section, text)
        if section in ("history", "technique") and index > last_findings and not was_read:
            found = _with_unannounced_findings(body, found, text)
        elif header is None and found and found[0].tokens[0].cue & Cue.EXCLUDE and len(found) + len(blocks) > 2:
            found[0].section = "history"  # "Rule out pneumothorax." opens the report
        was_read = was_read or any(
            passage.section in ("findings", "impression")
            and any(t.term.findings or t.term.attributes for t in passage.tokens)
            for passage in found
        )
        passages += found
    return passages


def _blocks(tokens: list[Token]) -> Iterator[tuple[str | None, list[Token]]]:
    """Each header, and the tokens under it."""
    header, start = None, 0
    for index, token in enumerate(tokens):
        if token.term.header and index >= start and _is_header(tokens, index, index == start, header in _UNREAD):
            yield header, tokens[start:index]
            header, start = token.term.header, index + 1
            if start < len(tokens) and tokens[start].cue & (Cue.COLON | Cue.DASH):
                start += 1
    yield header, tokens[start:]


def _is_header(tokens: list[Token], index: int, opens_block: bool, in_unread: bool) -> bool:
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
        return (
            opens_line
            or in_unread
            or not prose
            or not any(t.cue & _UNFINISHED & ~Cue.COLON for t in tokens[max(index - 2, 0) : index])
        )
    if after.cue & Cue.DASH or "-" in after.gap:
        return opens_line
    if token.term.header == "addendum":
        return opens_line
    if after.cue & (_UNFINISHED & ~(Cue.THE | Cue.A | Cue.NEGATION) & ~_ASKS) or token.cue & Cue.HEDGE:
        return False
    if (
        opens_sentence or (in_unread and not before & _UNFINISHED and token.cue & Cue.ANYTHING)
    ) and token.term.header in READ_SECTIONS:
        return True
    return opens_line and ("\n" in after.gap or (opens_sentence and token.term.header == "history"))


def _sentences(tokens: list[Token], section: str, text: str, at_lines: bool = False) -> list[Passage]:
    passages: list[Passage] = []
    start, has_colon, listing = 0, False, False

    def close(stop: int, resume: int) -> None:
        nonlocal start, has_colon, listing
        if stop > start:
            passages.append(Passage(section, tokens[start:stop], tokens[resume - 1].end))
        start, has_colon, listing = resume, False, False

    for index, token in enumerate(tokens):
        if "\n" in token.gap and index > start and (at_lines or _BLANK_LINE.search(token.gap)):
            before = tokens[index - 1]
            if not (before.cue & _UNFINISHED or token.cue & (_JOINS | _VERBS | Cue.OF)) or _answers(tokens, index - 1):
                close(index, index)
        cue = token.cue
        if not cue & _BOUNDARIES:
            continue
        if cue & Cue.DASH and _joins_field(tokens, start, index):
            cue = token.cue = Cue.COLON
        if listing and cue & (Cue.STOP | Cue.DASH) and _marks_item(tokens, index, text):
            token.cue = Cue.COMMA  # the items under "No evidence of:" are one sentence
        elif cue & Cue.STOP:
            close(index, index + 1)
        elif cue & Cue.COLON:
            if (name := _field_name(tokens, start, index, has_colon)) > start:
                close(name, name)
            has_colon = True
            listing = index > start and bool(tokens[index - 1].cue & (Cue.NEGATION | Cue.OF))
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


def _marks_item(tokens: list[Token], index: int, text: str) -> bool:
    return text[tokens[index].start] not in ".!" or text[tokens[index - 1].start].isdigit()


def _joins_field(tokens: list[Token], start: int, dash: int) -> bool:
    """Whether a dash stands for a colon, as in "Pneumothorax - no"."""
    if dash == start or dash + 1 == len(tokens) or not tokens[dash - 1].term.findings:
        return False
    if tokens[dash + 1].cue & (Cue.ABSENT | Cue.SEEN | Cue.NEGATION) == 0:
        return False
    rest = tokens[dash + 2 : dash + 4]
    return (
        not rest
        or bool(rest[0].cue & Cue.STOP)
        or (
            "\n" in rest[0].gap
            and "\n" not in tokens[dash].gap + rest[-1].gap * (len(rest) - 1)
            and bool(rest[-1].cue & Cue.DASH)
        )
    )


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
