"""Sentences built from labels. Each wording is checked by labelling it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from firstread.core.records import Status
from firstread.drafting.labels import SIDE, bare_label, positive_labels, with_modifiers
from firstread.drafting.words import (
    ACCOMPANIED_BY,
    ADVERBS,
    PLACE_ADJECTIVES,
    PLACE_NAMES,
    SHORT_PLACES,
    SIGNS_OF,
    STATEMENTS,
    are_several,
    is_countable,
    is_plural,
    plural,
)
from firstread.lexicon import Finding, FindingType, Lexicon
from firstread.reports import FineLabel, LabelledReport, Labeller

_ADJECTIVE_ORDER = ("number", "size", "severity", "chronicity", "distribution", "appearance")
_SIDED_SITES = ("pleura", "diaphragm", "costophrenic_angle", "hilum")
_TIPPED = (FindingType.TUBE_LINE, FindingType.TUBE_LINE_PLACEMENT)
_AORTA = "The aorta is "
_SHARED_OPENING = re.compile(f"There (is|are) |{_AORTA}")

Statement = tuple[str, list[str]]
"""A sentence, and the labels that it states."""


class Claims(NamedTuple):
    """What the labeller reads in a text."""

    report: LabelledReport
    stated: set[str]
    """Its positive labels, exactly as written."""
    positive: list[str]
    """The same, summed up by `positive_labels`."""
    denied: set[str]
    doubted: set[str]
    blanket: bool
    """It calls the lungs or the chest normal."""


class _Wording(NamedTuple):
    statement: str
    summary: str
    listed: str
    """With its article, for a list of findings."""
    reads_back: bool


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _listed(names: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else names[0]


def _noun_phrases(finding: Finding, modifiers: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Ways to name a finding, the most natural first, each with the verb and article that it takes."""
    noun = plural(finding.phrase) if are_several(modifiers.values()) and is_countable(finding) else finding.phrase
    adjectives = [modifiers[kind].replace("_", " ") for kind in _ADJECTIVE_ORDER if kind in modifiers]
    if noun.startswith(("increased ", "low ")):
        adjectives = [ADVERBS.get(adjective, adjective) for adjective in adjectives]
    for before, after in _placements(finding, modifiers.get(SIDE, ""), modifiers.get("location", "")):
        # "Small bilateral effusions", but "bilateral patchy opacities".
        leads = before.startswith("bi") and not modifiers.keys() & {"number", "size", "severity"}
        words = [before, *adjectives] if leads else [*adjectives, before]
        text = " ".join(" ".join([*words, noun, after]).split())
        article = "an " if text[0] in "aeiou" else "a "
        yield (text, "are", "") if is_plural(noun) else (text, "is", article if is_countable(finding) else "")


def _usual_statements(label: FineLabel) -> Iterator[str]:
    if label.finding not in STATEMENTS:
        return
    if not label.modifiers:
        yield _sentence(STATEMENTS[label.finding])
    elif len(label.modifiers) == 1 and (grade := label.modifiers[0]) in ADVERBS:
        opening, verb, ending = re.split(" (is|are) ", STATEMENTS[label.finding])
        yield _sentence(f"{opening} {verb} {grade if opening == 'there' else ADVERBS[grade]} {ending}")


def _placements(finding: Finding, side: str, place: str) -> Iterator[tuple[str, str]]:
    """The words for a side and place that go before the noun, and those that go after it."""
    name = PLACE_NAMES.get(place, place.replace("_", " "))
    if not place:
        if side in ("left", "right") and finding.location == "lung":
            yield "", f"in the {side} lung"
        elif side in ("left", "right") and finding.location not in _SIDED_SITES:
            yield f"{side}-sided", ""
        elif finding.location == "lung" and is_countable(finding) and " " not in finding.phrase:
            yield f"{side} pulmonary", ""
        yield side, ""
        return
    if finding.type in _TIPPED:
        yield side, f"with its tip in the {name}"
    if place in PLACE_ADJECTIVES and not finding.phrase.startswith("bony"):
        natural = f"{side} {PLACE_ADJECTIVES[place]}"
        yield SHORT_PLACES.get(natural, natural), ""
    if side == "bilateral":
        yield side, f"in the {plural(name) if place in PLACE_ADJECTIVES else name}"
    else:
        yield "", f"in the {side} {name}"
    yield f"{side} {name}", ""
    yield side, f"over the {name}"


class Phraser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._wording = lru_cache(maxsize=None)(self._find_wording)
        self.reads_as = lru_cache(maxsize=4096)(self._is_read_as)

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.lexicon)

    def read(self, text: str) -> Claims:
        report = self._labeller.label(text)
        stated = {mention.ffl for mention in report.findings if mention.status is Status.PRESENT}
        denied, doubted = (
            {mention.finding for mention in report.findings if mention.status is status}
            for status in (Status.ABSENT, Status.UNCERTAIN)
        )
        return Claims(report, stated, positive_labels(report.findings, self.lexicon), denied, doubted, report.normal)

    def findings_section(self, text: str) -> str:
        """A report's findings, which is what papers score, or its impression where it has none."""
        _, sentences = self._labeller.label_by_sentence(text)
        findings, impression = (
            [text[slice(*sentence.span)] for sentence in sentences if sentence.section == section]
            for section in ("findings", "impression")
        )
        return " ".join(findings or impression)

    def statement(self, label: str) -> str:
        """For the findings: "There is a small left pleural effusion." """
        return self._wording(label).statement

    def statements(self, labels: Sequence[str]) -> list[Statement]:
        """As few sentences as read well. A label with a modifier has its own, or the modifier would seem shared."""
        by_opening: dict[str, list[str]] = {}
        for label in labels:
            shared = _SHARED_OPENING.match(self.statement(label))
            by_opening.setdefault(shared[0] if shared and not FineLabel.parse(label).modifiers else label, []).append(
                label
            )
        built: list[Statement] = []
        for opening, group in by_opening.items():
            endings = [self.statement(label)[:-1].removeprefix(opening) for label in group]
            if len(group) > 1 and self.reads_as(together := f"{opening}{_listed(endings, 'and')}.", frozenset(group)):
                built.append((together, group))
            else:
                built += [(self.statement(label), [label]) for label in group]
        return built

    def related_statements(self, labels: Sequence[str]) -> tuple[list[Statement], list[str]]:
        """A sentence for each finding with its causes and companions, and the labels that are left."""
        left = {FineLabel.parse(label).finding: label for label in labels}
        built: list[Statement] = []
        for lead in SIGNS_OF | ACCOMPANIED_BY:
            beside, causes = (
                [left[n] for n in table.get(lead, ()) if n in left] for table in (ACCOMPANIED_BY, SIGNS_OF)
            )
            if lead in left and (beside or causes):
                group = [left[lead], *beside, *causes]
                wordings = self._related_wordings(left[lead], beside, causes)
                if text := next((each for each in wordings if self.reads_as(each, frozenset(group))), None):
                    built.append((text, group))
                    left = {name: label for name, label in left.items() if label not in group}
        aorta = [label for label in left.values() if self.statement(label).startswith(_AORTA)]
        if len(aorta) > 1:
            built += self.statements(aorta[::-1])
        return built, [label for label in left.values() if len(aorta) < 2 or label not in aorta]

    def _related_wordings(self, lead: str, beside: list[str], causes: list[str]) -> Iterator[str]:
        def named(labels: list[str]) -> str:
            return _listed([self._wording(label).listed for label in labels], "and")

        opening = self.statement(lead)[:-1] + (f", with {named(beside)}" if beside else "")
        if not causes:
            yield f"{opening}."
            return
        if not beside:
            # A cause shares the side and place of its sign.
            bare = [str(with_modifiers(FineLabel.parse(label), ())) for label in causes]
            yield f"{opening}, in keeping with {named(bare)}."
        yield f"{opening}, in keeping with {named(causes)}."
        # These keep a side or place that only one of the two has to itself.
        yield f"{opening}; {'they are' if ' are ' in opening else 'it is'} in keeping with {named(causes)}."
        sign = re.sub("^an? ", "", named([lead]))
        yield f"There is {named(causes)}, and the {sign} {'are' if ' are ' in opening else 'is'} in keeping with this."

    def summary(self, label: str) -> str:
        """For the impression: "Small left pleural effusion." """
        return self._wording(label).summary

    def reads_back(self, label: str) -> bool:
        return self._wording(label).reads_back

    def can_word(self, finding: str) -> bool:
        """Whether a finding can be stated, doubted and denied so that the labeller reads just that."""
        return (
            self.reads_back(str(bare_label(finding, self.lexicon)))
            and self._says(self.hedge([finding]), [finding], Status.UNCERTAIN)
            and self._says(self.denial([finding]), [finding], Status.ABSENT)
        )

    def denial(self, findings: Sequence[str]) -> str:
        return self._about("no {}", "or", findings, Status.ABSENT)

    def hedge(self, findings: Sequence[str]) -> str:
        return self._about("{} cannot be excluded", "and", findings, Status.UNCERTAIN)

    def _about(self, frame: str, conjunction: str, findings: Sequence[str], status: Status) -> str:
        """One sentence for all the findings, or one for each where their list would read as something else."""
        phrases = [self.lexicon.findings[name].phrase for name in findings]
        together = _sentence(frame.format(_listed(phrases, conjunction)))
        if self._says(together, findings, status):
            return together
        return " ".join(_sentence(frame.format(phrase)) for phrase in phrases)

    def _says(self, text: str, findings: Sequence[str], status: Status) -> bool:
        return self.reads_as(text, frozenset(str(bare_label(name, self.lexicon, status)) for name in findings))

    def _is_read_as(self, text: str, labels: frozenset[str]) -> bool:
        report = self._labeller.label(text)
        return not report.normal and {mention.ffl for mention in report.findings} == labels

    def _find_wording(self, text: str) -> _Wording:
        label = FineLabel.parse(text)
        modifiers = {self.lexicon.kind_of[value]: value for value in label.modifiers}
        forms = list(_noun_phrases(self.lexicon.findings[label.finding], modifiers))
        for (name, verb, article), full in product(forms, (True, False)):
            sentences = _sentence(f"there {verb} {article}{name}" if full else name), _sentence(name)
            if all(self._is_read_as(sentence, frozenset([text])) for sentence in sentences):
                usual = (each for each in _usual_statements(label) if self._is_read_as(each, frozenset([text])))
                return _Wording(next(usual, sentences[0]), sentences[1], article + name, reads_back=True)
        name = forms[0][0]
        return _Wording(_sentence(name), _sentence(name), name, reads_back=False)
