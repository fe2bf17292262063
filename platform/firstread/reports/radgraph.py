"""Imports RadGraph's annotations: its entities, relations and statuses, under our lexicon's names."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Status
from firstread.core.storage import Location
from firstread.reports.labeller import Labeller
from firstread.reports.records import LabelledReport, Mention
from firstread.reports.sources import Report
from firstread.reports.summary import roll_up

# The ends of RadGraph's labels: "OBS-DA" in the first release, "Observation::definitely absent" in RadGraph-XL.
_STATUSES = {"-da": Status.ABSENT, "absent": Status.ABSENT, "-u": Status.UNCERTAIN, "uncertain": Status.UNCERTAIN}


class _Entity(msgspec.Struct):
    tokens: str
    label: str
    start_ix: int
    end_ix: int
    relations: list[tuple[str, str]] = []


class _Annotations(msgspec.Struct):
    entities: dict[str, _Entity]


class _Document(msgspec.Struct):
    text: str
    entities: dict[str, _Entity] | None = None
    labeler_1: _Annotations | None = None
    """Where RadGraph's test set keeps them."""


def read_radgraph(location: Location, labeller: Labeller) -> Iterator[tuple[Report, LabelledReport]]:
    """Each report of a RadGraph JSON file. A key such as p10/p100/s504.txt gives the study_id s504."""
    try:
        documents = msgspec.json.decode(storage.read_bytes(location), type=dict[str, _Document])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FirstreadError(f"{location} is not RadGraph's JSON of texts and entities by report: {error}.") from None
    for number, (key, document) in enumerate(documents.items(), 1):
        entities = document.labeler_1.entities if document.labeler_1 else document.entities
        words = [match.span() for match in re.finditer(r"\S+", document.text)]
        if entities is None or not all(0 <= e.start_ix <= e.end_ix < len(words) for e in entities.values()):
            raise FirstreadError(f"{location}, report {number}: its entities are missing, or lie outside its text.")
        study_id = PurePosixPath(key).stem if key.endswith(".txt") else key
        yield Report({"study_id": study_id}, document.text), _labelled(document.text, entities, words, labeller)


def _labelled(
    text: str, entities: dict[str, _Entity], words: list[tuple[int, int]], labeller: Labeller
) -> LabelledReport:
    modifiers: dict[str, list[str]] = {}
    for name, entity in entities.items():
        for relation, target in entity.relations:
            if relation == "modify":
                modifiers.setdefault(target, []).append(name)

    def phrase(name: str) -> str:
        """An entity after all that modify it."""
        names = [name]
        for member in names:
            names += [modifier for modifier in modifiers.get(member, ()) if modifier not in names]
        ordered = [*sorted(names[1:], key=lambda modifier: entities[modifier].start_ix), name]
        return " ".join(entities[member].tokens for member in ordered)

    mentions: list[Mention] = []
    for name, entity in entities.items():
        kind = entity.label.lower()
        if not kind.startswith("obs") or any(r == "modify" and t in entities for r, t in entity.relations):
            continue
        places = [
            phrase(target) for relation, target in entity.relations if relation == "located_at" and target in entities
        ]
        given = next((status for ending, status in _STATUSES.items() if kind.endswith(ending)), Status.PRESENT)
        span = (words[entity.start_ix][0], words[entity.end_ix][1])
        for found in labeller.label(f"{' and '.join(places)} is {phrase(name)}").findings:
            # "Clear" is a present observation to RadGraph, and a denial to us.
            if found.status is Status.ABSENT and given is not Status.PRESENT:
                continue
            status = found.status if given is Status.PRESENT else given
            mentions.append(labeller.mention(labeller.lexicon.findings[found.finding], status, found.modifiers, span))
    # RadGraph does not say whether a report only compares, so that is still ours to judge.
    ours = labeller.label(text)
    if mentions and ours.status != "ok":
        ours = LabelledReport("ok", {}, [], complete=False)
    return msgspec.structs.replace(ours, labels=roll_up(mentions), findings=mentions)
