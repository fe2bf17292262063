"""Mends a word that is one typo from a term, and parts two words that were glued."""

import re
from collections.abc import Iterator

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import TermTable
from firstread.lexicon.words import plain_words, respell

_DOUBLED = re.compile(r"(.)(?=\1)")
_SHORTEST_SWAPPED = 4  # letters in a word whose two neighbours may be swapped
_SHORTEST_MISTYPED = 6  # which may have a letter too few or too many
_SHORTEST_MISSPELT = 8  # which may have a wrong letter
_LONGEST_WORD = 30


def _one_letter_short(word: str) -> list[str]:
    """The word without each letter but its first. Two words that share one of these are a typo apart."""
    return [word[:index] + word[index + 1 :] for index in range(1, len(word))]


def _swapped(word: str) -> Iterator[str]:
    for index in range(1, len(word) - 1):
        yield word[:index] + word[index + 1] + word[index] + word[index + 2 :]


class Typos:
    def __init__(self, terms: TermTable):
        self.known = {word for phrase in terms for word in phrase} | plain_words()
        single = {phrase[0]: term for phrase, term in terms.items() if len(phrase) == 1 and phrase[0].isalpha()}
        self._single = single.keys()
        # A shorter word or a preposition is as likely to be a prefix.
        self._openings = {word for word, term in single.items() if len(word) >= 4 and not term.cue & Cue.PREPOSITIONS}
        self._openings.add("no")
        self._headers = tuple(word for word, term in single.items() if term.header and len(word) >= 7)
        # Where a typo fits two words, a finding's name is the likelier.
        names = sorted(single, key=lambda word: bool(single[word].findings or single[word].header))
        self._typos = {typo: name for name in names if len(name) >= _SHORTEST_SWAPPED for typo in _swapped(name)}
        # A cue is too often one letter from another real word.
        names = [name for name in names if single[name].cue & ~(Cue.FILLER | Cue.STATES) == 0 or single[name].header]
        self._mistyped = {name: name for name in names if len(name) >= _SHORTEST_MISTYPED}
        for name in list(self._mistyped):
            shortened = dict.fromkeys(_one_letter_short(name), name)
            self._typos |= shortened
            if len(name) >= _SHORTEST_MISSPELT - bool(single[name].header):
                self._mistyped.update(shortened)

    def mended(self, spelt: str, word: str) -> str:
        """For a word that is not `known`, as `respell` gave it and as it was written."""
        length = len(spelt)
        if (meant := self._typos.get(spelt)) or length < _SHORTEST_MISTYPED or length > _LONGEST_WORD:
            return meant or spelt
        if length == _SHORTEST_MISTYPED:
            undoubled = _DOUBLED.sub("", spelt)
            return undoubled if undoubled in self._single else spelt
        for short in _one_letter_short(spelt):
            if short in self._mistyped:
                return self._mistyped[short]
        spell = str if spelt == word else respell  # the halves of a word that needed no respelling need none
        for cut in range(2, len(word) - 1):
            first, second = word[:cut], word[cut:]
            if second in self._headers or (first in self._headers and spell(second) in self.known):
                return f"{first} {second}"
            if spell(first) in self._openings and spell(second) in self._single:
                return f"{first} {second}"
        return spelt
