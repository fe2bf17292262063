"""The pattern database: for each set of labels seen in the archive, its reports' admitted sentences, best first."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

import msgspec

from firstread.core.errors import FirstreadError, suggestion
from firstread.core.records import Record, Status
from firstread.core.storage import read_bytes
from firstread.drafting.admission import ArchiveReport, ArchiveSentence, SentenceFilter
from firstread.drafting.labels import bare_label, with_modifiers
from firstread.drafting.phrasing import Phraser
from firstread.drafting.search import PatternIndex
from firstread.drafting.vocabulary import Vocabulary
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel

PATTERNS_FILE = "patterns.json"
_TOP_CRITICALITY = 10
_BUILDING = threading.Lock()

Numbers = tuple[int, ...]


class Match(Record):
    """A pattern of labels from the training reports, as `POST /v1/retrieve` and `PatternDatabase.retrieve` return
    it."""

    labels: list[str]
    """The pattern's fine labels."""
    distance: float
    """The distance from the labels that you asked for, by Eq. 4 of the FFL paper."""
    reports: int
    """How many reports of the archive have this pattern."""
    report: str
    """The reusable sentences of the pattern's highest-ranked report, with a sentence for each label that they leave
    out."""


class _Pattern(msgspec.Struct, array_like=True, gc=False):
    labels: Numbers
    reports: list[tuple[int, Numbers]]
    """How often each report occurs, and its sentences, by falling rank."""


class _Stored(msgspec.Struct):
    support: dict[str, int]
    labels: list[str]
    sentences: list[ArchiveSentence]
    """The most common first."""
    patterns: list[_Pattern]
    """The most common first, which settles ties in a search."""


def _ranked(reports: dict[Numbers, int]) -> list[tuple[int, Numbers]]:
    """By Eq. 3: the sum, over a report's sentences, of how many of the pattern's reports have that sentence."""
    support: Counter[int] = Counter()
    for sentences, count in reports.items():
        support.update(dict.fromkeys(sentences, count))
    order = sorted(reports, key=lambda sentences: (-sum(support[s] for s in sentences), -reports[sentences], sentences))
    return [(reports[sentences], sentences) for sentences in order]


def _pattern_label(vocabulary: Vocabulary, label: FineLabel) -> str:
    return vocabulary.nearest(label) or str(with_modifiers(label, ()))


class PatternDatabase:
    """The training reports' reusable sentences, grouped by their patterns of labels. A Reader has it as `database`."""

    def __init__(self, stored: _Stored, lexicon: Lexicon) -> None:
        self._stored, self.lexicon = stored, lexicon
        self.labels, self.sentences = stored.labels, stored.sentences
        self.phraser = Phraser(lexicon)
        self._vocabulary = Vocabulary(lexicon, stored.support, None)
        self._column = {label: column for column, label in enumerate(stored.labels)}
        self._position = {pattern.labels: position for position, pattern in enumerate(stored.patterns)}

    @classmethod
    def build(cls, reports: Counter[ArchiveReport], vocabulary: Vocabulary) -> "PatternDatabase":
        """From how often each report occurs. The result does not depend on their order."""
        mapped = cache(lambda label: _pattern_label(vocabulary, FineLabel.parse(label)))
        labels = sorted({mapped(label) for report in reports for label in report.labels})
        column = {label: position for position, label in enumerate(labels)}
        uses: Counter[str] = Counter()
        for report, count in reports.items():
            uses.update(dict.fromkeys(report.sentences, count))
        admit = SentenceFilter(vocabulary.lexicon).admit
        admitted = map(admit, sorted(uses, key=lambda text: (-uses[text], text)))
        # A sentence whose label says more than any prediction can would never be used.
        usable = (s for s in admitted if s and (s.label is None or mapped(s.label) == s.label))
        sentences = [msgspec.structs.replace(sentence, uses=uses[sentence.text]) for sentence in usable]
        number = {sentence.text: position for position, sentence in enumerate(sentences)}

        grouped: dict[Numbers, dict[Numbers, int]] = defaultdict(dict)
        for report, count in reports.items():
            group = grouped[tuple(sorted({column[mapped(label)] for label in report.labels}))]
            kept = tuple(dict.fromkeys(number[text] for text in report.sentences if text in number))
            group[kept] = group.get(kept, 0) + count
        order = sorted(grouped, key=lambda pattern: (-sum(grouped[pattern].values()), pattern))
        patterns = [_Pattern(pattern, _ranked(grouped[pattern])) for pattern in order]
        return cls(_Stored(vocabulary.support, labels, sentences, patterns), vocabulary.lexicon)

    def extended(self, reports: Counter[ArchiveReport], vocabulary: Vocabulary | None = None) -> "PatternDatabase":
        """The database that these reports and the present ones give together, by default under the same vocabulary."""
        together = reports.copy()
        for pattern in self._stored.patterns:
            labels = tuple(self.labels[column] for column in pattern.labels)
            for count, sentences in pattern.reports:
                together[ArchiveReport(labels, tuple(self.sentences[number].text for number in sentences))] += count
        return self.build(together, vocabulary or self._vocabulary)

    @property
    def counts(self) -> dict[str, int]:
        patterns = self._stored.patterns
        reports = sum(count for pattern in patterns for count, _ in pattern.reports)
        return {
            "reports": reports,
            "patterns": len(patterns),
            "labels": len(self.labels),
            "sentences": len(self.sentences),
        }

    def retrieve(self, labels: Iterable[str], k: int = 5) -> list[Match]:
        """Return the `k` patterns that are nearest to these labels.

        Each label is a fine label or a finding's name. Labels of absent or uncertain findings are ignored.
        """
        if k < 1:
            raise FirstreadError(f"k is {k}; ask for at least one pattern.")
        asked = map(self._checked, labels)
        query = {_pattern_label(self._vocabulary, label) for label in asked if label.status is Status.PRESENT}
        unseen = sum(self._weight(label) for label in query if label not in self._column)
        return [
            self._match(self._stored.patterns[position], weight + unseen)
            for weight, position in self._index.nearest(self._columns(query), k)
        ]

    def nearest_report(self, labels: Iterable[str]) -> list[ArchiveSentence]:
        """The highest-ranked report of the pattern nearest to a prediction's labels."""
        columns = self._columns(_pattern_label(self._vocabulary, FineLabel.parse(label)) for label in labels)
        if not self._position:
            return []
        position = self._position[columns] if columns in self._position else self._index.nearest(columns, 1)[0][1]
        return self._best_report(self._stored.patterns[position])

    @property
    def _index(self) -> PatternIndex:
        with _BUILDING:
            return self._built_index

    @cached_property
    def _built_index(self) -> PatternIndex:
        weights = [self._weight(label) for label in self.labels]
        return PatternIndex([pattern.labels for pattern in self._stored.patterns], weights)

    def _weight(self, label: str) -> int:
        return self.lexicon.findings[FineLabel.parse(label).finding].criticality

    def _columns(self, labels: Iterable[str]) -> Numbers:
        return tuple(sorted(self._column[label] for label in labels if label in self._column))

    def _best_report(self, pattern: _Pattern) -> list[ArchiveSentence]:
        return [self.sentences[number] for number in pattern.reports[0][1]]

    def _match(self, pattern: _Pattern, weight: int) -> Match:
        labels = [self.labels[column] for column in pattern.labels]
        sentences = [sentence for sentence in self._best_report(pattern) if sentence.label in (None, *labels)]
        stated = {sentence.label for sentence in sentences}
        added = [self.phraser.statement(label) for label in labels if label not in stated]
        return Match(
            labels=labels,
            distance=math.sqrt(weight / _TOP_CRITICALITY) / max(len(self.labels), 1),
            reports=sum(count for count, _ in pattern.reports),
            report=" ".join([*added, *(sentence.text for sentence in sentences)]),
        )

    def _checked(self, text: str) -> FineLabel:
        label = FineLabel.parse(text) if "|" in text else None
        finding = label.finding if label else text
        _require_known("finding", [finding], list(self.lexicon.findings))
        if label is None:
            return bare_label(finding, self.lexicon)
        _require_known("modifier", label.modifiers, list(self.lexicon.kind_of))
        return with_modifiers(bare_label(finding, self.lexicon, label.status), label.modifiers)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / PATTERNS_FILE).write_bytes(msgspec.json.encode(self._stored, order="sorted"))

    @classmethod
    def load(cls, folder: Path, lexicon: Lexicon) -> "PatternDatabase":
        try:
            return cls(msgspec.json.decode(read_bytes(folder / PATTERNS_FILE), type=_Stored), lexicon)
        except msgspec.DecodeError as error:
            raise FirstreadError(f"The pattern database {folder / PATTERNS_FILE} is damaged: {error}.") from None


def _require_known(what: str, names: Sequence[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            # The name is not repeated, as it may be anything that a user pasted.
            raise FirstreadError(f"A label has a {what} that is not in the lexicon.{suggestion(name[:100], known)}")
