"""Settles a template's field, whose name may assert nothing: "Effusion: none"."""

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.lexicon.words import is_empty
from firstread.reports.rules.changes import absorbed_by_change
from firstread.reports.rules.neighbours import (
    PAUSES,
    drop,
)
from firstread.reports.rules.scanning import Token
from firstread.reports.rules.sentences import LONGEST_FIELD_NAME

_LONGEST_VALUE = 30  # tokens


def settle_field(tokens: list[Token], colon: int) -> None:
    """In "Effusion: no effusion" and "Nodules: nothing suspicious" the field's name asserts nothing."""
    if colon > LONGEST_FIELD_NAME:
        return
    value = tokens[colon + 1 : colon + 1 + _LONGEST_VALUE]
    named = {name for token in value if token.term.findings for name in (*token.term.findings, *token.term.organs)}
    fields = [token for token in tokens[:colon] if token.term.findings]
    if any(named.intersection(field.term.findings) for field in fields):
        for field in fields:
            drop(field)
    elif fields and value and not named:
        first = next((index for index, token in enumerate(value) if not token.cue & (Cue.BREAK | Cue.VERBS)), 0)
        denied = value[first].cue & Cue.NEGATION and not absorbed_by_change(tokens, colon + 1 + first)
        denied = denied and _is_bare_answer(value[first + 1 :], tokens[:colon])
        struck = value[0].cue & Cue.DASH and (len(value) == 1 or value[1].cue & PAUSES)  # "Pneumothorax: -"
        if denied or struck or (len(value) == 1 and "normal" in value[0].term.attributes and not fields[0].term.organs):
            tokens[colon].cue |= Cue.ABSENT


def _is_bare_answer(rest: list[Token], name: list[Token]) -> bool:
    """Whether the "no" of a field denies its name, and not something else, as in "Pneumothorax: no tension"."""
    for token in rest:
        if token.cue & (PAUSES | Cue.PREPOSITIONS):
            break
        if token.cue & Cue.ANYTHING:
            return not any(word.term.modifiers.keys() & {"size", "severity"} for word in name)
        if token.term.modifiers.keys() - {"laterality", "chronicity"} or token.term.attributes or token.term.organs:
            return False
        if token.term is UNKNOWN and not is_empty(token.word):
            return False
    return True
