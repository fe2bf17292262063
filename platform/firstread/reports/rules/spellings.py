"""Maps a report's words to the lexicon's, and remembers them."""

import re

from firstread.lexicon.typos import Typos
from firstread.lexicon.words import respell

LINE_END_HYPHEN = re.compile(r"-\r?\n\s*")
_MOST_REMEMBERED = 100_000


class Spellings(dict[str, str]):
    def __init__(self, typos: Typos):
        super().__init__()
        self.known, self._mended = typos.known, typos.mended

    def __missing__(self, word: str) -> str:
        spelt = respell(LINE_END_HYPHEN.sub("", word) or word if "\n" in word else word)
        if spelt not in self.known:
            spelt = self._mended(spelt, word)
        if len(self) < _MOST_REMEMBERED:
            self[word] = spelt
        return spelt
