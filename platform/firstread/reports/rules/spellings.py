"""Maps a report's words to the lexicon's, and remembers them."""

import re

import msgspec

from firstread.lexicon import Lexicon
from firstread.lexicon.terms import Term
from firstread.lexicon.trie import UNKNOWN, TrieNode
from firstread.lexicon.words import respell

LINE_END_HYPHEN = re.compile(r"-\r?\n\s*")
_MOST_REMEMBERED = 100_000
_NO_TERM = TrieNode(UNKNOWN)


class Word(msgspec.Struct, gc=False):
    """A word as the lexicon would spell it, with the first step that it makes in the trie."""

    spelt: str
    term: Term
    following: dict[str, TrieNode]
    is_filler: bool
    is_glued: bool


class Spellings(dict[str, Word]):
    def __init__(self, lexicon: Lexicon):
        super().__init__()
        self.known, self._mended = lexicon.typos.known, lexicon.typos.mended
        self._first_words = lexicon.trie.following

    def __missing__(self, word: str) -> Word:
        spelt = respell(LINE_END_HYPHEN.sub("", word) or word if "\n" in word else word)
        if spelt not in self.known:
            spelt = self._mended(spelt, word)
        node = self._first_words.get(spelt, _NO_TERM)
        found = Word(spelt, node.term, node.following, node.is_filler, " " in spelt)
        if len(self) < _MOST_REMEMBERED:
            self[word] = found
        return found
