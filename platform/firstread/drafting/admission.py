"""Which sentences of an archive may be reused for another patient.

A sentence is admitted only if its own labels account for every word. No list of things to remove is involved, so a
name, a date, a measurement or a comparison has no way in, however it is spelt and however often it is repeated.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import msgspec

from firstread.core.records import Status
from firstread.drafting.labels import positive_labels
from firstread.drafting.words import (
    DENIAL_GRAMMAR,
    DENIAL_WORDS,
    FINDING_WORDS,
    GRAMMAR,
    MODIFIER_WORDS,
    are_several,
    is_countable,
    is_plural,
    plural,
)
from firstread.lexicon import Lexicon
from firstread.reports import LabelledReport, Labeller, Mention

_PLAIN = re.compile(r"[a-z]+(?:(?:,? |-)[a-z]+){0,29}")
_WORD = re.compile("[a-z]+")
_GARBLED = re.compile(r"\bthere (?!is|are|appear)|\b(?:the|an?|of|in|or|and)(?:,|$| (?:or|and|of|is|are)\b)")


class ArchiveSentence(msgspec.Struct, frozen=True, array_like=True):
    """An admitted sentence. It states one finding, or only denies."""

    text: str
    label: str | None
    denies: tuple[str, ...]
    uses: int = 0
    """How many reports of the archive have it."""


class ArchiveReport(NamedTuple):
    labels: tuple[str, ...]
    """Its positive labels."""
    sentences: tuple[str, ...]
    """Its admitted sentences."""


class KnownLabels(NamedTuple):
    """A report's labels, wherever they came from."""

    positive: list[str]
    found: list[str]
    """The findings that it states or doubts."""

    @classmethod
    def of(cls, report: LabelledReport, lexicon: Lexicon) -> "KnownLabels":
        found = {mention.finding for mention in report.findings if mention.status is not Status.ABSENT}
        return cls(positive_labels(report.findings, lexicon), sorted(found))


class SentenceFilter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._labeller = lexicon, Labeller(lexicon)
        self._finding_words = {
            name: {*_WORD.findall(f"{finding.phrase} {plural(finding.phrase)}".lower()), *FINDING_WORDS.get(name, ())}
            for name, finding in lexicon.findings.items()
        }
        self._modifier_words = {
            value: {*_WORD.findall(f"{value} {plural(value)}"), *MODIFIER_WORDS.get(value, ())}
            for value, kind in lexicon.kind_of.items()
            if kind != "change"
        }
        groups = (self._finding_words, self._modifier_words, DENIAL_WORDS)
        self._any_words = GRAMMAR.union(DENIAL_GRAMMAR, *(words for group in groups for words in group.values()))
        phrases = " ".join(finding.phrase for finding in lexicon.findings.values())
        self._acronyms = {word.lower(): word for word in phrases.split() if word.isupper()}
        self._accounted = lru_cache(maxsize=200_000)(self._account_for)

    def digest(self, text: str, known: KnownLabels | None = None) -> ArchiveReport | None:
        """What the database keeps of a report, or None where it cannot be labelled. `known` overrules the labeller."""
        report, sentences = self._labeller.label_by_sentence(text)
        if known is None and report.status != "ok":
            return None
        labels, found = known or KnownLabels.of(report, self._lexicon)
        admitted = (self.admit(text[slice(*sentence.span)]) for sentence in sentences if sentence.mentions)
        kept = (s.text for s in admitted if s and (s.label in labels if s.label else set(s.denies).isdisjoint(found)))
        return ArchiveReport(tuple(labels), tuple(dict.fromkeys(kept)))

    def admit(self, text: str) -> ArchiveSentence | None:
        """The sentence in its normal form, or None."""
        written = text.rstrip().removesuffix(".").split()
        plain = " ".join(written).lower()
        if not _PLAIN.fullmatch(plain) or not self._any_words.issuperset(_WORD.findall(plain)):
            return None
        # A capital within a sentence marks a name, even one such as Small that is also an admitted word.
        if not text.isupper() and any(
            not word.islower() and word.lower() not in self._acronyms for word in written[1:]
        ):
            return None
        return self._accounted(plain)

    def _account_for(self, plain: str) -> ArchiveSentence | None:
        text = _WORD.sub(lambda word: self._acronyms.get(word[0], word[0]), plain)
        text = f"{text[0].upper()}{text[1:]}."
        report = self._labeller.label(text)
        mentions, words = report.findings, _WORD.findall(plain)
        if not mentions or report.normal or not GRAMMAR.union(*map(self._words_of, mentions)).issuperset(words):
            return None
        if _GARBLED.search(plain) or any("change" in mention.modifiers for mention in mentions):
            return None
        if all(mention.status is Status.ABSENT for mention in mentions):
            denies = tuple(sorted({mention.finding for mention in mentions}))
            blanket = "normal" in words and (len(denies) > 1 or "size" not in words)
            return None if blanket or len(denies) < len(mentions) else ArchiveSentence(text, None, denies)
        content = [word for word in words if word not in GRAMMAR]
        if len(mentions) == 1 and mentions[0].status is Status.PRESENT and len(set(content)) == len(content):
            return ArchiveSentence(text, mentions[0].ffl, ())
        return None

    def _words_of(self, mention: Mention) -> set[str]:
        """A denial may have no side, place or size: "no large effusion" would hint at a small one."""
        words = self._finding_words[mention.finding]
        if mention.status is Status.ABSENT:
            return words.union(DENIAL_GRAMMAR, DENIAL_WORDS.get(mention.finding, ()))
        finding = self._lexicon.findings[mention.finding]
        if is_countable(finding) and not are_several(mention.modifiers.values()) and not is_plural(finding.phrase):
            words = words - {plural(finding.phrase).lower().split()[-1]}
        return words.union(*(self._modifier_words.get(value, ()) for value in mention.modifiers.values()))
