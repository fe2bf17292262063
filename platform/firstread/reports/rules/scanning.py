"""Detection: finds the lexicon's terms in a text, longest first, in one pass."""

from itertools import accumulate

import msgspec

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import Term, TermTable
from firstread.lexicon.words import WORD, fold
from firstread.reports.rules.spellings import LINE_END_HYPHEN, Spellings

UNKNOWN = Term()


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
    word: str
    """Its first word, as the lexicon would spell it."""


class _TrieNode(msgspec.Struct, gc=False):
    """A node of the trie of terms."""

    term: Term
    following: "dict[str, _TrieNode]" = {}
    is_filler: bool = False


_NO_TERM = _TrieNode(UNKNOWN)


def _unglued(pieces: list[str], spelt: list[str]) -> list[str]:
    """Makes two pieces of each word that is two."""
    split = pieces[:1]
    for word, gap, spelling in zip(pieces[1::2], pieces[2::2], spelt, strict=True):
        cut = spelling.find(" ") if word.isalpha() else -1
        split += [word[:cut], "", word[cut:], gap] if cut > 0 else [word, gap]
    return split


class Scanner:
    def __init__(self, terms: TermTable):
        self._spellings = Spellings(terms)
        self._trie = _TrieNode(UNKNOWN)
        for phrase, term in terms.items():
            node = self._trie
            for word in phrase:
                node = node.following.get(word) or node.following.setdefault(word, _TrieNode(UNKNOWN))
            node.term, node.is_filler = term, term.cue & ~Cue.ADDS == Cue.FILLER and not (term.modifiers or term.organs)

    def forget(self) -> None:
        self._spellings.clear()

    def _rejoin_hyphenated(self, pieces: list[str]) -> list[str]:
        """Makes one piece of a word that the end of a line broke in two."""
        joined, known = pieces[:2], self._spellings.known
        for gap, word in zip(pieces[2::2], pieces[3::2], strict=False):
            if LINE_END_HYPHEN.fullmatch(gap) and joined[-1] + word in known and not {joined[-1], word} <= known:
                joined[-1] += gap + word
            else:
                joined += [gap, word]
        return joined + pieces[-1:] if len(pieces) > 1 else pieces

    def scan(self, text: str) -> list[Token]:
        pieces = WORD.split(fold(text))  # a gap, a word, a gap...
        if "-\n" in text or "-\r" in text:
            pieces = self._rejoin_hyphenated(pieces)
        spelt = list(map(self._spellings.__getitem__, pieces[1::2]))
        if " " in "".join(spelt):
            pieces = _unglued(pieces, spelt)
            spelt = list(map(self._spellings.__getitem__, pieces[1::2]))
            ends = list(accumulate(map(len, pieces)))
            for gap in range(2, len(pieces) - 1, 2):
                if not pieces[gap] and pieces[gap - 1].isalpha() and pieces[gap + 1].isalpha():
                    pieces[gap] = "\n"  # what was lost between them is most often a line break
        else:
            ends = list(accumulate(map(len, pieces)))
        words = [""] * len(pieces)  # each at the place of the gap before it
        words[:-1:2] = spelt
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
                tokens.append(
                    Token(term, term.cue, ends[first], ends[stop - 1], pieces[opening], ends[opening], words[first])
                )
                opening = stop
            first = stop
        return tokens
