"""How text is cut into words and spelt. Terms and reports go through the same steps, so they match."""

import re
import unicodedata
from functools import cache

from firstread.lexicon.files import shipped

WORD = re.compile(
    r"""(?=\S)(
        [a-z]++ (?![^\x00-\x7f])                     # most words, found twice as fast as by the next line
      | [,:] | \.(?!\.\.)
      | [^\W\d_]+ (?:\xad[^\W\d_]+)*
      | (?<!\S) \d/ (?=\s)                           # an item's number
      | \d+ (?:\.\d+)? (?:st\b|nd\b|rd\b|th\b)?
      | \[\*\* [^*]{0,80} \*\*\)                     # a blank such as [**Name 1**]
      | \.{3,} | [;/?!\[)&<>+±•|] | (?<!\S) [=*] (?!\S)
      | (?<!\#) \# (?!\#|\s*\d|[^\n.]{0,30}:)       # a fracture, but not a number or a heading
      | (?<![^\s\[]) - | --                          # a dash only after a space, for lines also wrap at hyphens
    )""",
    re.VERBOSE,
)
# Line breaks as exports spell them: escaped, in HL7 and by Excel.
_SPELT_BREAK = re.compile(r"(?:\\r)?\\n|\\\.br\\|_x000d_\n?")
# Each character maps to one, so that offsets hold. "(" becomes "[" because patterns use it for optional words.
_PLAIN = str.maketrans(
    {"(": "[", "]": ")", "İ": "i", "\u2010": "-", "\u2011": "-", "\u2013": "-", "\u2212": "-"}
    | dict.fromkeys("·●▪◦‣■\uf0b7", "•")
    | {"\u2014": ",", "\u2026": ","}
)
_MARKS = {"--": "-", "*": "•", "|": "•"}
NUMBER = "0"
_ADJECTIVE_ENDINGS = (
    "al",
    "ar",
    "ary",
    "ble",
    "ed",
    "ent",
    "ful",
    "ic",
    "ing",
    "ior",
    "ive",
    "less",
    "like",
    "oid",
    "ory",
    "ous",
    "some",
    "ant",
)


def fold(text: str) -> str:
    """Text of the same length in lower case, with one form of each punctuation mark."""
    text = (text.replace("(", "[").replace("]", ")") if text.isascii() else text.translate(_PLAIN)).lower()
    if "\\" in text or "_x" in text:
        return _SPELT_BREAK.sub(lambda match: "\n".rjust(len(match[0])), text)
    return text


@cache
def _british() -> re.Pattern[str]:
    return re.compile("|".join(shipped("cues")["spellings"]))


def respell(word: str) -> str:
    """The form of a word that terms use: American spelling, and one sign for every number."""
    if word and not (word.isalpha() and word.isascii()):
        if word[1:] == "/":  # "2/" opens an item
            return "•"
        if word.startswith("..."):
            return "-"
        if word[0].isdigit():
            return NUMBER
        if word.isalpha() or "\xad" in word:  # ligatures and soft hyphens come with text copied from a PDF
            word = unicodedata.normalize("NFKC", word).replace("\xad", "").replace("œ", "oe")
        word = _MARKS.get(word, word)
    british = _british()
    return british.sub(_american, word) if british.search(word) else word


def _american(fragment: re.Match[str]) -> str:
    spelling: str = shipped("cues")["spellings"][fragment[0]]
    return spelling


def is_empty(word: str) -> bool:
    """Whether an unknown word names nothing: a number, an initial, an adverb or a de-identifier's blank."""
    return (
        len(word) < 2
        or word.startswith(("xx", "["))
        or (word.endswith("ly") and not word.endswith(("aly", "lily", "fly")))
    )


def may_be_adjective(word: str) -> bool:
    """Judged by its ending, for a word that the lexicon does not know."""
    return is_empty(word) or (word.endswith(_ADJECTIVE_ENDINGS) and not word.endswith("ment"))


@cache
def plain_words() -> frozenset[str]:
    """Words that are no term, and name nothing abnormal."""
    return frozenset(" ".join(shipped("plain_words").values()).split())


def split_words(text: str) -> tuple[str, ...]:
    return tuple(respell(word) for word in WORD.findall(fold(text)))


def plural(word: str) -> str:
    irregular: dict[str, str] = shipped("cues")["plurals"]
    if word in irregular:
        return irregular[word]
    if word.endswith("y") and word[-2:-1] not in "aeou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
