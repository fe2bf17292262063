"""What stands around a cue."""

from collections.abc import Sequence

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.lexicon.words import may_be_adjective
from firstread.reports.rules.scanning import Token

PAUSES = Cue.COMMA | Cue.BREAK | Cue.AND | Cue.DASH
REACH = 4  # how many tokens apart two cues may stand


def drop(token: Token) -> None:
    token.term, token.cue = UNKNOWN, Cue.FILLER


def next_is(tokens: Sequence[Token], index: int, cues: int) -> bool:
    return index + 1 < len(tokens) and bool(tokens[index + 1].cue & cues)


def follows(tokens: Sequence[Token], index: int, cues: int, reach: int = REACH) -> bool:
    for token in reversed(tokens[max(index - reach, 0) : index]):
        if token.cue & cues:
            return True
        if token.cue & PAUSES or token.term.findings:
            break
    return False


def names_something(tokens: list[Token], index: int) -> bool:
    if index >= len(tokens):
        return False
    token = tokens[index]
    return bool(token.term.findings or token.term.organs or token.term.modifiers or token.cue & Cue.ANYTHING)


def names_unknown_thing(token: Token) -> bool:
    return token.term is UNKNOWN and not token.cue and not may_be_adjective(token.word)


def has_subject(tokens: list[Token], index: int) -> bool:
    return any(token.term.findings for token in tokens[max(index - REACH, 0) : index])


def describes_finding(tokens: list[Token], index: int) -> bool:
    """Whether only adjectives stand between the token and a finding."""
    if follows(tokens, index, Cue.VERBS, reach=1):
        return False
    for token in tokens[index + 1 : index + 1 + REACH]:
        if token.term.findings or token.cue or not token.term.modifiers:
            return bool(token.term.findings)
    return False


def names_other_film(tokens: Sequence[Token], index: int) -> bool:
    for place, token in enumerate(tokens[index + 1 : index + 2 * REACH], index + 1):
        if token.cue & (PAUSES | Cue.AFTER | Cue.WHICH | Cue.TODAY | Cue.VERBS) or token.term.findings:
            break
        dated = "study" in token.term.organs and next_is(tokens, place, Cue.OF | Cue.NEAR)  # "the film of 3 May"
        if token.word in ("lateral", "frontal") and next_is(tokens, place, Cue.CONJUNCTIONS):
            break  # both views are this study's
        if token.cue & Cue.ELSEWHERE or (dated and not next_is(tokens, place + 1, Cue.THE | Cue.TODAY)):
            return True
    return False
