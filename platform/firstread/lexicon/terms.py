"""The term table: every phrase of the lexicon, expanded, with all that it means."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, product

import msgspec

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.files import Additions, shipped
from firstread.lexicon.findings import Finding
from firstread.lexicon.words import plural, split_words

Words = tuple[str, ...]


class Term(msgspec.Struct, gc=False):
    """What a phrase means. Most mean one thing; "bibasilar" is a side, a location and an organ."""

    findings: tuple[str, ...] = ()
    modifiers: dict[str, str] = {}
    organs: tuple[str, ...] = ()
    """What it names or is part of, narrowest first."""
    implied_side: str | None = None
    """The side, unless the report gives one."""
    attributes: tuple[str, ...] = ()
    cue: int = 0
    header: str | None = None
    notice: str | None = None
    """What it says of the report itself, such as that the film is unreadable."""
    is_compound: bool = False
    """It names its finding in several words, so no organ can change what it means."""


TermTable = dict[Words, Term]


def expand(pattern: str) -> Iterator[Words]:
    """The phrases of a pattern, in which a|b is a choice, (a|b) an optional choice and a_b two words."""
    slots = []
    for slot in pattern.split():
        optional = slot.startswith("(")
        choices = [tuple(choice.split("_")) for choice in (slot[1:-1] if optional else slot).split("|")]
        slots.append([*choices, ()] if optional else choices)
    return (tuple(chain.from_iterable(choice)) for choice in product(*slots))


def _expand_all(patterns: Iterable[str]) -> list[Words]:
    return [phrase for pattern in patterns for phrase in expand(pattern)]


class _Builder:
    """Collects meanings. A phrase listed in several places gets them all."""

    def __init__(self, ancestors: dict[str, tuple[str, ...]], equipment: set[str]):
        anatomy = shipped("anatomy")
        self.table: TermTable = defaultdict(Term)
        self._ancestors, self._equipment = ancestors, equipment
        self._organ_of = {
            location: organ for organ, entry in anatomy["organs"].items() for location in entry.get("locations", ())
        }

    def finding(self, name: str, phrases: Iterable[Words]) -> None:
        for phrase in phrases:
            term = self.table[phrase]
            if name not in term.findings:
                term.findings += (name,)
                term.is_compound = len(phrase) > 1
                if name in self._equipment:
                    term.organs += (name, *self._ancestors[name])

    def modifier(self, kind: str, value: str, phrases: Iterable[Words]) -> None:
        for phrase in phrases:
            term = self.table[phrase]
            term.modifiers[kind] = value
            if kind == "location" and value not in term.organs:
                term.organs += tuple(dict.fromkeys((value, self._organ_of.get(value, value))))
                term.implied_side = shipped("anatomy")["one_sided"].get(value)

    def grammar(self, cues: dict[str, list[Words]], headers: dict[str, list[Words]], ignored: list[Words]) -> None:
        for kind, phrases in cues.items():
            for phrase in phrases:
                term = self.table[phrase]
                if kind in shipped("cues")["notices"]:
                    term.cue, term.notice = term.cue | Cue.NOTICE, kind
                else:
                    term.cue |= getattr(Cue, kind.upper())
        for section, phrases in headers.items():
            for phrase in phrases:
                self.table[phrase].header = section
        for phrase in ignored:
            self.table[phrase] = Term()

    def with_plurals(self) -> TermTable:
        paired = set(shipped("anatomy")["paired"])
        table = dict(self.table)
        for phrase, term in self.table.items():
            if not (term.findings or term.organs) or not phrase[-1].isalpha():
                continue
            many = (*phrase[:-1], plural(phrase[-1]))
            both = not term.implied_side and not paired.isdisjoint((*term.findings, *term.organs))
            listed = table.get(many, term)
            table[many] = msgspec.structs.replace(
                listed,
                findings=listed.findings or term.findings,
                is_compound=term.is_compound,
                organs=listed.organs or term.organs,
                implied_side="bilateral" if both else term.implied_side,
            )
        return table


def build_terms(
    findings: dict[str, Finding],
    ancestors: dict[str, tuple[str, ...]],
    modifiers: dict[str, dict[str, list[str]]],
    additions: Additions,
) -> TermTable:
    anatomy, grammar = shipped("anatomy"), shipped("cues")
    equipment = {name for name, finding in findings.items() if finding.is_equipment}

    built_in = _Builder(ancestors, equipment)
    for name, finding in findings.items():
        built_in.finding(name, [*_expand_all(finding.terms), split_words(finding.phrase)])
    for kind, values in modifiers.items():
        for value, patterns in values.items():
            built_in.modifier(kind, value, [*_expand_all(patterns), split_words(value)])
    for organ, entry in anatomy["organs"].items():
        for phrase in _expand_all(entry.get("terms", ())):
            built_in.table[phrase].organs += (organ,)
    for attribute, patterns in anatomy["attributes"].items():
        for phrase in _expand_all(patterns):
            built_in.table[phrase].attributes += (attribute,)
    for relation, patterns in anatomy["relative_sides"].items():
        for phrase in _expand_all(patterns):
            built_in.table[phrase].modifiers["relative_side"] = relation
    built_in.grammar(
        {kind: _expand_all(patterns) for kind, patterns in (grammar["cues"] | grammar["notices"]).items()},
        {section: _expand_all(patterns) for section, patterns in grammar["headers"].items()},
        _expand_all(grammar["ignore"]),
    )

    own = _Builder(ancestors, equipment)
    for name, given in additions.findings.items():
        phrases = [*given.get("terms", ()), *([given["phrase"]] if "phrase" in given else ())]
        own.finding(name, map(split_words, phrases))
    for kind, values in additions.modifiers.items():
        for value, terms in values.items():
            own.modifier(kind, value, map(split_words, terms))
    own.grammar(
        {kind: list(map(split_words, terms)) for kind, terms in additions.cues.items()},
        {section: list(map(split_words, terms)) for section, terms in additions.headers.items()},
        [
            form
            for phrase in map(split_words, additions.ignore)
            for form in (phrase, (*phrase[:-1], plural(phrase[-1])))
        ],
    )
    return built_in.with_plurals() | own.with_plurals()
