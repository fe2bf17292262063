"""Fills a site's normal template. Each sentence is kept, replaced, or left in brackets for the radiologist."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from firstread.core.records import Call, Status
from firstread.drafting.coverage import Coverage, coverage_of, region_of, regions_named
from firstread.drafting.draft import Draft, Line, Section
from firstread.drafting.labels import bare_label, denied_with
from firstread.drafting.phrasing import Phraser
from firstread.drafting.template import NormalTemplate, template_lines
from firstread.lexicon import Lexicon
from firstread.reports import Labeller

_SECTIONS: dict[str, Section] = {"findings": "findings", "impression": "impression"}
_NEAREST_REGION = {"mediastinum": "heart", "heart": "mediastinum", "pleura": "lungs", "diaphragm": "pleura"}


class _Field(NamedTuple):
    """A line of the template."""

    section: Section | None
    """None for the history, the technique and the like, of which a model knows nothing."""
    heading: str
    sentences: list[tuple[str, Coverage]]
    heading_states_a_finding: bool = False
    """With nothing after it, "Pneumothorax:" would be read as a pneumothorax."""


class _Slot(NamedTuple):
    """One sentence of a field, and the lines that stand for it in a draft."""

    field: int
    coverage: Coverage
    added: list[Line]
    kept: list[Line]
    stands: bool


class TemplateFiller:
    def __init__(self, template: NormalTemplate, lexicon: Lexicon, phraser: Phraser) -> None:
        self._lexicon, self._phraser, labeller = lexicon, phraser, Labeller(lexicon)
        self._fields = []
        for line in template_lines(template, labeller):
            section = _SECTIONS.get(line.section)
            sentences = [
                (text, coverage_of(line.heading, text, labeller) if section else Coverage()) for text in line.sentences
            ]
            states = any(mention.status is not Status.ABSENT for mention in labeller.label(line.heading).findings)
            self._fields.append(_Field(section, line.heading, sentences, states))
        sections = [field.section for field in self._fields]
        if "impression" not in sections:
            after = max((place + 1 for place, each in enumerate(sections) if each), default=len(sections))
            self._fields.insert(after, _Field("impression", "IMPRESSION: ", []))
        if "findings" not in sections:
            first = next(place for place, field in enumerate(self._fields) if field.section)
            self._fields.insert(first, _Field("findings", "FINDINGS: ", []))

    def fill(
        self, calls: dict[str, Call], said: list[Line], impression: list[Line], otherwise: Line, in_place: bool = True
    ) -> Draft:
        """`said` is what the findings state or hedge, and `otherwise` stands in an impression that would be empty.

        Unless `in_place`, all that is said goes on a line of its own, where no heading can change its meaning.
        """
        named = {label.finding for line in said for label in line.labels}
        fields, slots = list(self._fields), []
        for place, field in enumerate(fields):
            for text, coverage in field.sentences:
                concludes = field.section == "impression" and bool(impression) and coverage.is_blanket
                stands = not concludes and coverage.covers.isdisjoint(named)
                kept = [self._kept(text, coverage, calls)] if stands else self._remainder(coverage, calls, named)
                slots.append(_Slot(place, coverage, [], kept, stands))

        findings = [slot for slot in slots if fields[slot.field].section == "findings"]
        unplaced = [line for line in said if not (in_place and self._place(line, findings, fields))]
        conclusions = [slot for slot in slots if fields[slot.field].section == "impression"]
        concluded = conclusions and all(slot.kept for slot in conclusions)
        contents: list[list[Line]] = [[] for _ in fields]
        contents[_home(fields, "impression", first=True)] += impression or ([] if concluded else [otherwise])
        for slot in slots:
            # "Normal in size" keeps its meaning only next to its heading.
            contents[slot.field] += slot.kept + slot.added if slot.stands else slot.added + slot.kept
        last = _home(fields, "findings", first=False)
        if unplaced and (regions_named(fields[last].heading) or fields[last].heading_states_a_finding):
            fields.insert(last + 1, _Field("findings", "OTHER: " if fields[last].heading.isupper() else "Other: ", []))
            contents.insert(last + 1, unplaced)
        else:
            contents[last] += unplaced
        return _written(fields, contents)

    def _kept(self, text: str, coverage: Coverage, calls: dict[str, Call]) -> Line:
        if coverage.is_understood and all(calls.get(name) is Call.ABSENT for name in coverage.covers):
            return self._denial(text, coverage.denies)
        return Line(f"[{text}]")

    def _remainder(self, coverage: Coverage, calls: dict[str, Call], named: set[str]) -> list[Line]:
        """What is left of a contradicted sentence: "No effusion or pneumothorax" still has to speak of the other."""
        covered = {name: denied_with(name, self._lexicon) for name in coverage.denies}
        left = [name for name in covered if named.isdisjoint(covered[name]) and name not in coverage.vague]
        absent = [name for name in left if all(calls.get(each) is Call.ABSENT for each in covered[name])]
        unsupported = [name for name in left if name not in absent]
        lines = [self._denial(self._phraser.denial(absent), absent)] if absent else []
        return lines + ([Line(f"[{self._phraser.denial(unsupported)}]")] if unsupported else [])

    def _denial(self, text: str, findings: Iterable[str]) -> Line:
        return Line(text, tuple(bare_label(name, self._lexicon, Status.ABSENT) for name in findings))

    def _place(self, line: Line, slots: Sequence[_Slot], fields: list[_Field]) -> bool:
        """Put a line where the template denies it, or else where it speaks of the same region."""
        names = {label.finding for label in line.labels}
        region = region_of(self._lexicon.findings[line.labels[0].finding])
        reads_back = partial(self._phraser.reads_as, labels=frozenset(map(str, line.labels)))
        for fitting in (
            (slot for slot in slots if not names.isdisjoint(slot.coverage.denies) and region in slot.coverage.regions),
            (slot for slot in slots if region in regions_named(fields[slot.field].heading)),
            (slot for slot in slots if region in slot.coverage.regions),
            (slot for slot in slots if _NEAREST_REGION.get(region) in slot.coverage.regions),
        ):
            # Under "Heart:", a calcified aorta would be read as lying in the heart.
            if slot := next((each for each in fitting if reads_back(fields[each.field].heading + line.text)), None):
                slot.added.append(line)
                return True
        return False


def _home(fields: list[_Field], section: Section, first: bool) -> int:
    """The first or last field of a section that has sentences, or else its heading."""
    places = [place for place, field in enumerate(fields) if field.section == section]
    filled = [place for place in places if fields[place].sentences]
    return filled[0 if first else -1] if filled else places[0]


def _written(fields: list[_Field], contents: list[list[Line]]) -> Draft:
    rows, sentences = [], []
    for field, lines in zip(fields, contents, strict=True):
        heading = field.heading
        if field.heading_states_a_finding and not any(line.labels for line in lines):
            opened = " ".join([heading.strip(), *(line.text.strip("[]") for line in lines)])
            heading, lines = "", [Line(f"[{opened}]")]
        if field.sentences and not lines:
            if not re.search(r"[^\W\d]", heading):
                continue
            # Its sentence was contradicted by a finding that is stated in another field.
            lines = [Line("[***]")]
        if lines and heading.strip() and not heading[-1].isspace():
            heading += " " if heading.endswith(":") else "\n"
        rows.append((heading + " ".join(line.text for line in lines)).rstrip())
        sentences += [line.in_section(field.section) for line in lines if field.section]
    return Draft("\n".join(rows), sentences)
