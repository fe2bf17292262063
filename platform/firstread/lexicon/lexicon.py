"""The lexicon: the shipped findings and modifiers, with a user's additions checked and merged in."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import msgspec

from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location
from firstread.lexicon.files import Additions, read_additions, shipped
from firstread.lexicon.findings import MODIFIER_KINDS, Finding
from firstread.lexicon.terms import TermTable, build_terms
from firstread.lexicon.trie import TrieNode, build_trie
from firstread.lexicon.typos import Typos
from firstread.lexicon.words import split_words

_NEW_FINDING = {"type": "anatomical_finding", "criticality": 5, "location": "lung", "sided": True}
_RELATION = re.compile("^(above|below|around)_")
_INHERITED = ("type", "criticality", "location", "sided")


class Lexicon:
    """The findings, their terms and their modifiers."""

    def __init__(self, findings: dict[str, Finding], modifiers: dict[str, dict[str, list[str]]], additions: Additions):
        self.findings = findings
        self.modifiers = modifiers
        """For each kind, its values and their terms."""
        self.additions = additions
        self.kind_of = {value: kind for kind, values in modifiers.items() for value in values}
        """The kind of each modifier value."""
        self._ancestors = {name: self._climb(name) for name in findings}

    @classmethod
    def load(cls, extra: Location | None = None, inherited: Additions | None = None) -> "Lexicon":
        """Load the shipped lexicon, and add the terms and findings of the YAML file `extra`.

        `inherited` holds the additions of a stored model, which are applied first.
        """
        additions = Additions() if extra is None else read_additions(extra)
        if inherited is not None:
            additions = _overlaid(inherited, additions)
        try:
            lexicon = cls(_merged_findings(additions), _merged_modifiers(additions), additions)
            if extra is not None:
                _check_references(lexicon)
        except FirstreadError as error:
            raise FirstreadError(f"In the lexicon {extra}: {error}") from None
        return lexicon

    def to_dict(self) -> dict[str, Any]:
        parts = {"findings": list(self.findings.values()), "modifiers": self.modifiers, "additions": self.additions}
        stored: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(parts))
        return stored

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Lexicon":
        findings = {finding.name: finding for finding in msgspec.convert(stored["findings"], list[Finding])}
        additions = msgspec.convert(stored["additions"], Additions)
        # The grammar is always today's, and may no longer have a kind of cue that a stored lexicon added to.
        additions.cues = {kind: terms for kind, terms in additions.cues.items() if kind in _cue_kinds()}
        return cls(findings, stored["modifiers"], additions)

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers rebuild the term table faster than they could receive it.
        return self.from_dict, (self.to_dict(),)

    def ancestors(self, name: str) -> tuple[str, ...]:
        """Every finding that `name` rolls up to, nearest first."""
        return self._ancestors[name]

    def descendants(self, name: str) -> tuple[str, ...]:
        """Every finding that rolls up to `name`."""
        return tuple(other for other, above in self._ancestors.items() if name in above)

    @cached_property
    def terms(self) -> TermTable:
        """What each phrase means to the labeller."""
        return build_terms(self.findings, self._ancestors, self.modifiers, self.additions)

    @cached_property
    def trie(self) -> TrieNode:
        return build_trie(self.terms)

    @cached_property
    def typos(self) -> Typos:
        return Typos(self.terms)

    def words(self) -> frozenset[str]:
        """Every word of every term, in lower case and American spelling."""
        return frozenset(word for phrase in self.terms for word in phrase if word.isalpha())

    def _climb(self, name: str) -> tuple[str, ...]:
        chain = [name]
        while (parent := self.findings[chain[-1]].parent) is not None:
            _require(parent, self.findings, f"parent of '{chain[-1]}'")
            if parent in chain:
                raise FirstreadError(f"'{parent}' rolls up to itself.")
            chain.append(parent)
        return tuple(chain[1:])


def _cue_kinds() -> list[str]:
    return [*shipped("cues")["cues"], *shipped("cues")["notices"]]


def _require(name: str, choices: Iterable[str], role: str) -> None:
    if name not in choices:
        raise FirstreadError(f"'{name}' is unknown as a {role}.{suggestion(name, choices)}")


def _all_terms(additions: Additions) -> list[str]:
    lists = [
        *(given.get("terms", []) for given in additions.findings.values()),
        *(terms for values in additions.modifiers.values() for terms in values.values()),
        *additions.cues.values(),
        *additions.headers.values(),
        additions.ignore,
    ]
    return [term for terms in lists for term in terms]


def _overlaid(earlier: Additions, later: Additions) -> Additions:
    """Both sets of additions. Where they give the same field or term, the later stands."""
    redefined = {split_words(term) for term in _all_terms(later) if isinstance(term, str)}

    def merged(old: Any, new: Any, key: str = "") -> Any:
        if isinstance(old, dict) and isinstance(new, dict | None) and key != "signs":
            new = new or {}
            return old | new | {name: merged(value, new.get(name), name) for name, value in old.items()}
        if isinstance(old, list) and isinstance(new, list | None) and key not in ("not_in", "wrong_sites"):
            return [term for term in old if split_words(term) not in redefined] + (new or [])
        return old if new is None else new

    both = merged(msgspec.to_builtins(earlier), msgspec.to_builtins(later))
    return msgspec.convert(both, Additions)


def _merged_findings(additions: Additions) -> dict[str, Finding]:
    entries = dict(shipped("findings"))
    for name, given in additions.findings.items():
        if name not in entries:
            if "terms" not in given and "phrase" not in given:
                raise FirstreadError(f"the new finding '{name}' needs terms.{suggestion(name, entries)}")
            parent = entries.get(str(given.get("parent")))
            inherited = {field: parent.get(field, False) for field in _INHERITED} if parent else _NEW_FINDING
            entries[name] = inherited | {"phrase": name.replace("_", " ")}
        # The user's terms are plain text, so they stay in the additions, apart from the shipped patterns.
        _checked(name, entries[name] | given)
        entries[name] = entries[name] | {field: value for field, value in given.items() if field != "terms"}
    return {name: _checked(name, entry) for name, entry in entries.items()}


def _checked(name: str, entry: dict[str, Any]) -> Finding:
    if entry.get("parent") in ("", "null"):
        entry = entry | {"parent": None}
    try:
        return msgspec.convert(entry | {"name": name}, Finding, strict=False)
    except msgspec.ValidationError as error:
        raise FirstreadError(f"finding '{name}': {error}.") from None


def _merged_modifiers(additions: Additions) -> dict[str, dict[str, list[str]]]:
    merged = {kind: dict(values) for kind, values in shipped("modifiers").items()}
    for kind, values in additions.modifiers.items():
        _require(kind, MODIFIER_KINDS, "kind of modifier")
        for value in values.keys() - merged[kind].keys():
            if kind == "laterality":
                _require(value, merged[kind], "laterality")
            if not (value.isidentifier() and value.islower()):
                raise FirstreadError(f"the modifier '{value}' must be in snake_case.")
            if other := next((other for other in merged if value in merged[other]), None):
                raise FirstreadError(f"'{value}' is already a value of {other}.")
        merged[kind] |= {value: [] for value in values if value not in merged[kind]}
    return merged


def _check_references(lexicon: Lexicon) -> None:
    anatomy, grammar, additions = shipped("anatomy"), shipped("cues"), lexicon.additions
    places = [*anatomy["organs"], *lexicon.modifiers["location"]]
    for finding in (lexicon.findings[name] for name in additions.findings):
        for place in (finding.location, *finding.wrong_sites):
            _require(_RELATION.sub("", place), places, f"location of '{finding.name}'")
        for organ in (*finding.signs, *finding.not_in):
            _require(_RELATION.sub("", organ), [*places, *lexicon.findings], f"organ of '{finding.name}'")
        for attribute in (attribute for attributes in finding.signs.values() for attribute in attributes):
            _require(attribute, anatomy["attributes"], f"sign of '{finding.name}'")
    for kind in additions.cues:
        _require(kind, _cue_kinds(), "kind of cue")
    for section in additions.headers:
        _require(section, grammar["headers"], "section")
    for term in _all_terms(additions):
        if not split_words(term):
            raise FirstreadError(f"the term '{term}' has no word in it.")
