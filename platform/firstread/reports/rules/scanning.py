"""Detection: finds the lexicon's terms in a text, longest first, in one pass."""

import re
from collections.abc import Iterator
from itertools import accumulate

import msgspec

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import Term, TermTable
from firstread.lexicon.words import WORD, fold, respell

UNKNOWN = Term()
_LINE_END_HYPHEN = re.compile(r"-\r?\n\s*")
_SHORTEST_CORRECTED = 8
_SHORTEST_CORRECTED_HEADER = 7
_LONGEST_WORD = 30
_MOST_REMEMBERED = 100_000


class Token(msgspec.Struct, gc=False):
    """A term, or an unknown word, at its place in the text."""

    term: Term
    cue: int
    """The term's cues, until its neighbours settle what they mean here."""
    start: int
    end: int
    gap: str
    """The spacing and stray marks before it."""
    reach: int
    """Where the fillers before it start."""


class _Node(msgspec.Struct, gc=False):
    """A node of the trie of terms."""

    term: Term
    following: "dict[str, _Node]" = {}
    is_filler: bool = False


_NO_TERM = _Node(UNKNOWN)


def _one_letter_short(word: str) -> Iterator[str]:
    """The word, and the word without each letter but its first. Two words that share one of these are a typo apart."""
    yield word
    for index in range(1, len(word)):
        yield word[:index] + word[index + 1 :]


class _Spellings(dict[str, str]):
    """Maps a report's words to the lexicon's, mending one typo in the long name of a finding or section."""

    def __init__(self, terms: TermTable):
        super().__init__()
        self.known = {word for phrase in terms for word in phrase}
        names = [
            phrase[0]
            for phrase, term in terms.items()
            if len(phrase) == 1
            and (term.findings or term.header)
            and len(phrase[0]) >= (_SHORTEST_CORRECTED if term.findings else _SHORTEST_CORRECTED_HEADER)
        ]
        self._intended = {short: name for name in reversed(names) for short in _one_letter_short(name)}

    def __missing__(self, word: str) -> str:
        spelt = respell(_LINE_END_HYPHEN.sub("", word) or word)
        if spelt not in self.known and _SHORTEST_CORRECTED_HEADER - 1 <= len(spelt) <= _LONGEST_WORD:
            spelt = next(
                (self._intended[short] for short in _one_letter_short(spelt) if short in self._intended), spelt
            )
        if len(self) < _MOST_REMEMBERED:
            self[word] = spelt
        return spelt


class Scanner:
    def __init__(self, terms: TermTable):
        self._spellings = _Spellings(terms)
        self._trie = _Node(UNKNOWN)
        for phrase, term in terms.items():
            node = self._trie
            for word in phrase:
                node = node.following.get(word) or node.following.setdefault(word, _Node(UNKNOWN))
            node.term, node.is_filler = term, term.cue == Cue.FILLER and not (term.modifiers or term.organs)

    def forget(self) -> None:
        self._spellings.clear()

    def _rejoin_hyphenated(self, pieces: list[str]) -> list[str]:
        """Makes one piece of a word that the end of a line broke in two."""
        joined, known = pieces[:2], self._spellings.known
        for gap, word in zip(pieces[2::2], pieces[3::2], strict=False):
            if _LINE_END_HYPHEN.fullmatch(gap) and joined[-1] + word in known and not {joined[-1], word} <= known:
                joined[-1] += gap + word
            else:
                joined += [gap, word]
        return joined + pieces[-1:] if len(pieces) > 1 else pieces

    def scan(self, text: str) -> list[Token]:
        pieces = WORD.split(fold(text))  # a gap, a word, a gap...
        if "-\n" in text or "-\r" in text:
            pieces = self._rejoin_hyphenated(pieces)
        ends = list(accumulate(map(len, pieces)))
        words = [""] * len(pieces)  # each at the place of the gap before it
        words[:-1:2] = map(self._spellings.__getitem__, pieces[1::2])
        tokens = []
        starts, first, count = self._trie.following, 0, len(pieces) - 1
        opening = 0  # the piece after the last token
        while first < count:
            longest = node = starts.get(words[first], _NO_TERM)
            stop = ahead = first + 2
            while words[ahead] in node.following:
                node = node.following[words[ahead]]
                ahead += 2
                if node.term is not UNKNOWN:
                    longest, stop = node, ahead
            if not longest.is_filler:
                term = longest.term
                tokens.append(Token(term, term.cue, ends[first], ends[stop - 1], pieces[opening], ends[opening]))
                opening = stop
            first = stop
        return tokens
