"""A cardiothoracic ratio that is given only as a number."""

import re

from firstread.lexicon.terms import Term
from firstread.reports.rules.scanning import Token

_RATIO = re.compile(r"(0?\.\d+)|(\d\d(?:\.\d+)?) *(?:%|per ?cent)|([\d.]+) *(?:cm *)?[/:] *([\d.]+)")
_ENLARGED, _NORMAL = Term(attributes=("enlarged",)), Term(attributes=("normal",))
_MOST_NORMAL = 0.5
_LEAST_ENLARGED = 0.55  # between the two it depends on the view, and on the patient's age
_REACH = 4  # tokens


def read_ratio(tokens: list[Token], text: str) -> None:
    """Makes the number the word that it amounts to, unless the sentence has a word of its own."""
    name = next((index for index, token in enumerate(tokens) if token.term.notice == "ratio"), None)
    if name is None or any(token.term.attributes for token in tokens):
        return
    number = next((token for token in tokens[name + 1 : name + 1 + _REACH] if token.word == "0"), None)
    if number is None or not (match := _RATIO.match(text, number.start)):
        return
    try:
        ratio = float(match[1] or 0) or float(match[2] or 0) / 100 or float(match[3]) / float(match[4])
    except (TypeError, ValueError, ZeroDivisionError):
        return
    if ratio < 1 and not _MOST_NORMAL < ratio < _LEAST_ENLARGED:
        number.term, number.cue = _NORMAL if ratio <= _MOST_NORMAL else _ENLARGED, 0
