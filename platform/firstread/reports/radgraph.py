"""Imports RadGraph's annotations: its entities, relations and statuses, under our lexicon's names."""

import re
from collections.abc import Iterator

import msgspec

from firstread.core.records import Status
from firstread.core.storage import Location
from firstread.reports import Labeller
from firstread.reports.radgraph_files import Annotated, read_annotations
from firstread.reports.records import LabelledReport, Mention
from firstread.reports.sources import Key, Report
from firstread.reports.summary import roll_up

# The ends of RadGraph's labels: "OBS-DA" in the first release, "Observation::definitely absent" in RadGraph-XL.
_STATUSES = {"-da": Status.ABSENT, "absent": Status.ABSENT, "-u": Status.UNCERTAIN, "uncertain": Status.UNCERTAIN}


def read_radgraph(location: Location, labeller: Labeller) -> Iterator[tuple[Report, LabelledReport]]:
    """Each report of a RadGraph file, by its study_id, or by its row where the file only counts them."""
    for number, annotated in enumerate(read_annotations(location), 1):
        key: Key = {"row": number} if annotated.study_id is None else {"study_id": annotated.study_id}
        ours = labeller.label(annotated.text)
        yield Report(key, annotated.text), with_mentions(ours, mentions_of(annotated, labeller))


def with_mentions(ours: LabelledReport, mentions: list[Mention]) -> LabelledReport:
    """RadGraph does not say whether a report only compares, so that is still the labeller's to judge."""
    if mentions and ours.status != "ok":
        ours = LabelledReport("ok", {}, [], complete=False)
    normal = ours.normal and all(m.status in (Status.ABSENT, ours.labels.get(m.finding)) for m in mentions)
    return msgspec.structs.replace(ours, labels=roll_up(mentions), findings=mentions, normal=normal)


def mentions_of(annotated: Annotated, labeller: Labeller) -> list[Mention]:
    """Its observations that the lexicon knows, with spans into its own text."""
    entities, words = annotated.entities, [word.span() for word in re.finditer(r"\S+", annotated.text)]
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
    return mentions
