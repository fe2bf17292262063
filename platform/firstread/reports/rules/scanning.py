"""Detection: finds the lexicon's terms in a text, longest first, in one pass."""

import msgspec

from firstread.lexicon import Lexicon
from firstread.lexicon.terms import Term
from firstread.lexicon.trie import UNKNOWN, TrieNode
from firstread.lexicon.words import WORD, fold
from firstread.reports.rules.spellings import LINE_END_HYPHEN, Spellings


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


_NO_TERM = TrieNode(UNKNOWN)


class Scanner:
    def __init__(self, lexicon: Lexicon):
        self._spellings = Spellings(lexicon.typos)
        self._first_words = lexicon.trie.following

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
        spelt, first_words = self._spellings, self._first_words
        pieces.append("")
        tokens = []
        place, end, following = 1, 0, spelt[pieces[1]]
        reach, gap = 0, ""  # where the words since the last token start, and the gap before them
        after_filler = False
        while word := following:
            start = end + len(pieces[place - 1])
            if not after_filler:
                reach, gap = start, pieces[place - 1]
            end = start + len(pieces[place])
            place += 2
            following = spelt[pieces[place]]
            longest = first_words.get(word, _NO_TERM)
            if following in longest.following:
                node, ahead, offset, next_word = longest, place, end, following
                while next_word in node.following:
                    node = node.following[next_word]
                    offset += len(pieces[ahead - 1]) + len(pieces[ahead])
                    ahead += 2
                    next_word = spelt[pieces[ahead]]
                    if node.term is not UNKNOWN:
                        longest, place, end, following = node, ahead, offset, next_word
            elif longest is _NO_TERM and refuse_glued and " " in word:
                return []
            if not (after_filler := longest.is_filler):
                tokens.append(Token(term := longest.term, term.cue, start, end, gap, reach, word))
        return tokens

    def _tokens_unglued(self, pieces: list[str]) -> list[Token]:
        split, seams, offset = pieces[:1], set(), len(pieces[0])
        for word, gap in zip(pieces[1::2], pieces[2::2], strict=False):
            cut = self._spellings[word].find(" ") if word.isalpha() else -1
            split += [word[:cut], "", word[cut:], gap] if cut > 0 else [word, gap]
            seams.add(offset + cut if cut > 0 else -1)
            offset += len(word) + len(gap)
        tokens = self._tokens(split, refuse_glued=False)
        for token in tokens:
            if token.reach in seams:
                token.gap = "\n"  # what was lost between the words is most often a line break
        return tokens
