"""Cuts tokens into sentences.

Case never matters. A line break only settles what words and punctuation leave open, so wrapped text reads the same.
"""

import re
from itertools import pairwise

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.reports.rules.scanning import Token

BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
# No sentence ends on one of these.
UNFINISHED = (Cue.LIST_JOINS | Cue.VERBS | Cue.LINKS | Cue.PREPOSITIONS | Cue.COLON | Cue.WITH | Cue.OF | Cue.TO) | (
    Cue.THE | Cue.A | Cue.NEGATION | Cue.NOT | Cue.REQUEST | Cue.HISTORY | Cue.EXCLUDE
)
_GOES_ON = Cue.LIST_JOINS | Cue.VERBS | Cue.LINKS | Cue.PREPOSITIONS | Cue.WITH | Cue.OF | Cue.TO | Cue.WHICH
_CONCLUDES = Cue.SEEN | Cue.ABSENT | Cue.GONE | Cue.EXCLUDED | Cue.COMPARES
LONGEST_FIELD_NAME = 5
_BOUNDARIES = Cue.STOP | Cue.COLON | Cue.DASH | Cue.HEDGE | Cue.DOUBTED


def split_sentences(tokens: list[Token], text: str, at_lines: bool = False) -> list[tuple[list[Token], int]]:
    """Each sentence's tokens, and the offset after its closing mark."""
    sentences = []
    start, has_colon, listing = 0, False, False

    def close(stop: int, resume: int, is_prose: bool = False) -> None:
        nonlocal start, has_colon, listing
        if stop > start and not (is_prose or listing):
            for line in _line_starts(tokens, start, stop):
                sentences.append((tokens[start:line], tokens[line - 1].end))
                start = line
        if stop > start:
            sentences.append((tokens[start:stop], tokens[resume - 1].end))
        start, has_colon, listing = resume, False, False

    for index, token in enumerate(tokens):
        if "\n" in token.gap and index > start and (at_lines or BLANK_LINE.search(token.gap)):
            before = tokens[index - 1]
            adjective = (
                at_lines and before.term.modifiers and not before.term.findings and not BLANK_LINE.search(token.gap)
            )
            if _answers_line(tokens, index):
                continue
            if not (
                adjective or before.cue & UNFINISHED or token.cue & (Cue.LIST_JOINS | Cue.VERBS | Cue.OF)
            ) or _answers(tokens, index - 1):
                close(index, index)
        cue = token.cue
        if not cue & _BOUNDARIES:
            continue
        if cue & Cue.DASH and (_joins_field(tokens, start, index) or _joins_organ(tokens, start, index, has_colon)):
            cue = token.cue = Cue.COLON
        if listing and cue & (Cue.STOP | Cue.DASH) and _marks_item(tokens, index, text):
            token.cue = Cue.COMMA  # the items under "No evidence of:" are one sentence
        elif cue & Cue.STOP:
            if is_prose := text[token.start] == ".":  # its line breaks mean nothing
                for word in tokens[start + 1 : index]:
                    word.gap = " "
                if index > start + 1 and tokens[index - 1].term is UNKNOWN and text[tokens[index - 1].start].isdigit():
                    tokens[index - 1].cue = Cue.DASH  # the next item's number
            close(index, index + 1, is_prose)
        elif cue & Cue.COLON:
            if (name := _field_name(tokens, start, index, has_colon)) > start:
                close(name, name)
            has_colon = True
            listing = index > start and bool(tokens[index - 1].cue & (Cue.NEGATION | Cue.OF))
        elif cue & Cue.DASH:
            if index == start:
                start += 1
        elif (
            text[token.start] == "?"
            and index > start
            and not token.gap
            and not text[token.end : token.end + 1].isalpha()
        ):
            token.cue = Cue.DOUBTED
            if _answers(tokens, index + 1):
                token.cue = Cue.COLON
            else:
                close(index + 1, index + 1)
    close(len(tokens), len(tokens))
    return sentences


def _line_starts(tokens: list[Token], start: int, stop: int) -> list[int]:
    """In text with no full stop, the lines that follow a finished statement such as "effusion not seen"."""
    breaks = [index for index in range(start + 1, stop) if "\n" in tokens[index].gap]
    lines = [tokens[first:last] for first, last in pairwise([start, *breaks, stop])] if breaks else []
    return [index for index, pair in zip(breaks, pairwise(lines), strict=True) if _stand_apart(*pair)]


def _stand_apart(line: list[Token], following: list[Token]) -> bool:
    if not line[-1].cue & _CONCLUDES or following[0].cue & _GOES_ON:
        return False
    if len(line) > 1 and line[-2].cue & (Cue.BREAK | Cue.LIST_JOINS | Cue.WITH | Cue.THE | Cue.A | Cue.NEGATION):
        return False  # an adjective: "and stable"
    return all(any(token.term.findings for token in tokens) for tokens in (line, following))


def _marks_item(tokens: list[Token], index: int, text: str) -> bool:
    return text[tokens[index].start] not in ".!" or text[tokens[index - 1].start].isdigit()


def _joins_field(tokens: list[Token], start: int, dash: int) -> bool:
    """Whether a dash stands for a colon, as in "Pneumothorax - no"."""
    if dash == start or dash + 1 == len(tokens) or not tokens[dash - 1].term.findings:
        return False
    if tokens[dash + 1].cue & (Cue.ABSENT | Cue.SEEN | Cue.NEGATION) == 0:
        return False
    rest = tokens[dash + 2 : dash + 4]
    if not rest or rest[0].cue & Cue.STOP:
        return True
    # The next line is another such field, and the dash is no bullet.
    return "\n" in rest[0].gap and bool(rest[-1].cue & Cue.DASH) and "\n" not in tokens[dash].gap + rest[-1].gap


def _joins_organ(tokens: list[Token], start: int, dash: int, has_colon: bool) -> bool:
    """Whether a dash stands for the colon of "Heart - enlarged"."""
    if "\n" in tokens[dash].gap:
        return False
    for index in range(dash - 1, max(start, dash - LONGEST_FIELD_NAME) - 1, -1):
        name = tokens[index]
        if name.term.findings or not (name.term.organs or "laterality" in name.term.modifiers):
            break
        if index == start or (has_colon and "\n" in name.gap):
            return bool(tokens[dash - 1].term.organs)
    return False


def _answers(tokens: list[Token], index: int) -> bool:
    """Whether the token is a bare "no" or "none" that fills in a field."""
    if not 0 < index < len(tokens) or not tokens[index].cue & (Cue.NEGATION | Cue.ABSENT | Cue.SEEN):
        return False
    if not tokens[index - 1].cue & (Cue.COLON | Cue.DOUBTED):
        return False
    if tokens[index].word == "yes" or index + 1 == len(tokens):
        return True
    return bool(tokens[index + 1].cue & Cue.STOP) or "\n" in tokens[index + 1].gap


def _answers_line(tokens: list[Token], index: int) -> bool:
    """Whether the token stands alone below the name of a finding, as "None" does in a table or a form."""
    if not (tokens[index].cue & (Cue.NEGATION | Cue.ABSENT) and tokens[index - 1].term.findings):
        return False
    if index + 1 < len(tokens) and not (tokens[index + 1].cue & Cue.STOP or BLANK_LINE.search(tokens[index + 1].gap)):
        return False
    tokens[index].cue = Cue.ABSENT
    return True


def _field_name(tokens: list[Token], start: int, colon: int, has_colon: bool) -> int:
    """Where the name of a template's field ("Right lung:") starts, or `start` if the colon is ordinary punctuation."""
    last = tokens[colon - 1].term
    if not (has_colon or last.findings) and (last.attributes or "study" in last.organs):
        return start  # "a pleural line:" and "on this film:" end a phrase
    for first in range(colon - 1, max(start, colon - LONGEST_FIELD_NAME - 1), -1):
        if tokens[first].cue & (UNFINISHED | Cue.ABSENT | Cue.BREAK) & ~Cue.LIST_JOINS:
            break
        is_joined = (tokens[first - 1].cue | tokens[first].cue) & Cue.LIST_JOINS and tokens[first - 1].word != ")"
        is_sided = last.organs and "\n" in tokens[first - 1].gap and "laterality" in tokens[first - 1].term.modifiers
        if "\n" in tokens[first].gap and not (is_joined or (is_sided and not has_colon)):
            if has_colon or not _runs_on(tokens[max(first - LONGEST_FIELD_NAME, start) : first]):
                return first
            break
    if not has_colon or colon - 1 <= start or tokens[colon - 1].cue & UNFINISHED:
        return start
    first = colon - 1
    while first - 2 > start and tokens[first - 1].cue & (Cue.AND | Cue.OR) and tokens[first - 2].term.organs:
        first -= 2
    return first - 1 if first - 1 > start and "laterality" in tokens[first - 1].term.modifiers else first


def _runs_on(above: list[Token]) -> bool:
    """Whether the words that end a line wait for those on the next: "Left", "no focal", "and small"."""
    last = above[-1]
    if last.cue & UNFINISHED or last.term.findings:
        return bool(last.cue & UNFINISHED)
    if len(above) == 1 or above[-2].cue & Cue.NEGATION:
        return True
    if above[-2].cue & (Cue.LIST_JOINS | Cue.WITH | Cue.A) and "size" in last.term.modifiers:
        return True
    return len(above) < LONGEST_FIELD_NAME and all(word.term.modifiers and not word.term.findings for word in above)
