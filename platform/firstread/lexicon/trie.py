"""The term table as a trie of words, in which the longest term is found in one pass."""

import msgspec

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.terms import Term, TermTable

UNKNOWN = Term()


class TrieNode(msgspec.Struct, gc=False):
    term: Term
    following: "dict[str, TrieNode]" = {}
    is_filler: bool = False


def build_trie(terms: TermTable) -> TrieNode:
    """Synonyms share one term, so that far less has to fit in the processor's cache."""
    root = TrieNode(UNKNOWN)
    shared: dict[bytes, Term] = {}
    for phrase, term in terms.items():
        node = root
        for word in phrase:
            node = node.following.get(word) or node.following.setdefault(word, TrieNode(UNKNOWN))
        node.term = shared.setdefault(msgspec.msgpack.encode(term), term)
        node.is_filler = term.cue & ~Cue.ADDS == Cue.FILLER and not (term.modifiers or term.organs)
    return root
