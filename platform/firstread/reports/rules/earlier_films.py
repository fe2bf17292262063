"""Settles what is said of an earlier film, and so not of this one."""

from firstread.lexicon import cue_kinds as Cue
from firstread.reports.rules.neighbours import (
    PAUSES,
    REACH,
    describes_finding,
    drop,
    follows,
    names_other_film,
    next_is,
)
from firstread.reports.rules.scanning import Token

_EARLIER = ("prior", "previous", "earlier")
_TRANSIENT = ("pneumothorax", "pneumonia", "pleural_effusion", "consolidation", "edema", "aspiration", "infiltrate")
_LEADS_TO_FILM = Cue.VERBS | Cue.SEEN | Cue.IN | Cue.THE | Cue.A | Cue.OF | Cue.EVIDENCE | Cue.NOTICE
_THEN = ("previously", "yesterday", "initially", "originally")
_VIEWS = ("lateral", "frontal", "outside")


def settle_elsewhere(tokens: list[Token], index: int) -> None:
    token = tokens[index]
    if describes_finding(tokens, index):
        # A "previous pneumothorax" is past, but a previous fracture still shows, and so may "the previous effusion".
        named = next(after for after in tokens[index + 1 : index + 1 + REACH] if after.term.findings)
        is_over = token.word in _EARLIER and named.term.findings[0] in _TRANSIENT
        if is_over and not follows(tokens, index, Cue.THE | Cue.GOING | Cue.NEGATION):
            token.cue = Cue.HISTORY
        return
    if token.word == "previously" and next_is(tokens, index, Cue.STATES) and next_is(tokens, index + 1, PAUSES):
        drop(tokens[index + 1])  # "the heart, previously enlarged, is normal"
    if token.word == "outside" and next_is(tokens, index, Cue.THE) and _follows_denial(tokens, index):
        token.cue = Cue.BREAK | Cue.EXCEPT
    is_dated = is_past(token) or follows(tokens, index, Cue.IN)
    if is_dated and token.word not in _VIEWS and not next_is(tokens, index, Cue.CONJUNCTIONS):
        _recall(tokens[max(index - 3 * REACH, 0) : index])


def is_past(token: Token) -> bool:
    return token.word in _THEN or bool(token.cue & Cue.HISTORY and token.word != "patient")


def _follows_denial(tokens: list[Token], index: int) -> bool:
    return index > 0 and bool(tokens[index - 1].term.findings) and follows(tokens, index - 1, Cue.NEGATION)


def _recall(before: list[Token]) -> None:
    """Neither "there was an effusion" nor "no effusion" speaks of this film, if it goes on with "on the last one"."""
    named = False
    for token in reversed(before):
        if named and (token.cue & Cue.NEGATION or (token.cue & Cue.VERBS and token.word in ("was", "were"))):
            token.cue = Cue.HISTORY
        if token.cue & ~_LEADS_TO_FILM or token.word == "as":
            break
        named = named or bool(token.term.findings)


def was_denied_before(tokens: list[Token], first: int, last: int) -> bool:
    """Whether the denial between two tokens is like "not seen on the last film" or "which was not seen"."""
    if tokens[first].cue & Cue.TODAY:
        return False
    which_was = first > 1 and tokens[first - 1].word in ("was", "were") and tokens[first - 2].cue & Cue.WHICH
    if which_was and not any(token.cue & Cue.TODAY for token in tokens[last : last + REACH]):
        return True
    return names_other_film(tokens, last)
