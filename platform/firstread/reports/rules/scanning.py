"""Detection: finds the lexicon's terms in a text, longest first, in one pass."""

import msgspec

from firstread.lexicon import Lexicon
from firstread.lexicon.terms import Term
from firstread.lexicon.trie import UNKNOWN, TrieNode
from firstread.lexicon.words import WORD, fold
from firstread.reports.rules.spellings import LINE_END_HYPHEN, Spellings, Word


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


class Scanner:
    def __init__(self, lexicon: Lexicon):
        self._spellings = Spellings(lexicon)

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
        return self._tokens(pieces) or self._tokens_unglued(pieces)

    def _tokens(self, pieces: list[str], refuse_glued: bool = True) -> list[Token]:
        """No token at all, where a word proves to be two that were glued."""
        look_up = self._spellings.__getitem__
        pieces.append("")
        tokens = []
        gap, raw = pieces[0], pieces[1]
        place, end, after = 1, 0, look_up(raw)
        reach = -1  # where the words since the last token start
        while raw:
            start = end + len(gap)
            if reach < 0:
                reach, opening_gap = start, gap
            end = start + len(raw)
            gap, raw = pieces[place + 1], pieces[place := place + 2]
            longest: Word | TrieNode
            longest = word = after
            after = look_up(raw)
            if after.spelt in word.following:
                following, ahead, offset, next_word = word.following, place, end, after
                while next_word.spelt in following:
                    node = following[next_word.spelt]
                    offset += len(pieces[ahead - 1]) + len(pieces[ahead])
                    ahead += 2
                    following, next_word = node.following, look_up(pieces[ahead])
                    if node.term is not UNKNOWN:
                        longest, place, end, after = node, ahead, offset, next_word
                        gap, raw = pieces[place - 1], pieces[place]
            elif word.is_glued and refuse_glued:
                return []
            if not longest.is_filler:
                tokens.append(Token(term := longest.term, term.cue, start, end, opening_gap, reach, word.spelt))
                reach = -1
        return tokens

    def _tokens_unglued(self, pieces: list[str]) -> list[Token]:
        split, seams, offset = pieces[:1], set(), len(pieces[0])
        for word, gap in zip(pieces[1::2], pieces[2::2], strict=False):
            cut = self._spellings[word].spelt.find(" ") if word.isalpha() else -1
            split += [word[:cut], "", word[cut:], gap] if cut > 0 else [word, gap]
            seams.add(offset + cut if cut > 0 else -1)
            offset += len(word) + len(gap)
        tokens = self._tokens(split, refuse_glued=False)
        for token in tokens:
            if token.reach in seams:
                token.gap = "\n"  # what was lost between the words is most often a line break
        return tokens
