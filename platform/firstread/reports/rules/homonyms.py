"""Abbreviations with two meanings, settled by the other words of their sentence."""

from firstread.lexicon.files import shipped
from firstread.lexicon.terms import TermTable
from firstread.lexicon.words import split_words
from firstread.reports.rules.scanning import Token


def settle_homonyms(tokens: list[Token], terms: TermTable) -> None:
    """An "ICD" is a defibrillator, but in India a drain: "right ICD in situ, lung re-expanded"."""
    words = {name for token in tokens if token.term.notice != "homonym" for name in (token.word, *token.term.organs)}
    for token in tokens:
        rule = shipped("cues")["homonyms"].get(token.word.removesuffix("s")) if token.term.notice == "homonym" else None
        if rule and words.isdisjoint(rule["unless"].split()) and not words.isdisjoint(rule["beside"].split()):
            token.term = terms.get(split_words(rule["means"]), token.term)
