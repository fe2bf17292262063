"""What may not be denied of a film whose edges cut into the lungs."""

from collections.abc import Collection, Mapping

from firstread.core.records import Call
from firstread.images.film import Edge
from firstread.lexicon import Lexicon

_MIDLINE = frozenset({"heart", "mediastinum", "aorta", "hilum", "trachea", "svc", "spine", "sternum"})
_STILL_SHOWN = {
    Edge.LEFT: _MIDLINE,
    Edge.TOP: frozenset({"heart", "costophrenic_angle", "diaphragm", "abdomen"}),
    Edge.RIGHT: _MIDLINE,
    Edge.BOTTOM: frozenset({"aorta", "hilum", "trachea", "shoulder"}),
}
"""The locations that lie wholly clear of each cut."""
_PARTS = {Edge.TOP: "the lung apices", Edge.BOTTOM: "the lung bases"}


def missing_parts(cut_off: Collection[Edge]) -> str:
    """In words. Blank for a whole film."""
    return " and ".join(dict.fromkeys(_PARTS.get(edge, "the outer edge of a lung") for edge in cut_off))


def is_shown(finding: str, cut_off: Collection[Edge], lexicon: Lexicon) -> bool:
    """Whether the film shows every place where a finding or one of its kinds could lie."""
    if finding not in lexicon.findings:
        return not cut_off
    locations = {lexicon.findings[each].location for each in (finding, *lexicon.descendants(finding))}
    return all(locations <= _STILL_SHOWN[edge] for edge in cut_off)


def without_blind_denials(calls: Mapping[str, Call], cut_off: Collection[Edge], lexicon: Lexicon) -> dict[str, Call]:
    """A finding that could lie in the missing part is not assessed, where it would have been absent."""
    return {
        name: Call.NOT_ASSESSED if cut_off and call is Call.ABSENT and not is_shown(name, cut_off, lexicon) else call
        for name, call in calls.items()
    }
