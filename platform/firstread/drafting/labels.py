"""Fine labels as drafts use them: what one film can show, summed up over a report."""

from collections import defaultdict
from collections.abc import Iterable

from firstread.core.records import Status
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel, Mention

CRITICAL_FROM = 7
_INCIDENTAL_UP_TO = 2
_ALSO_DENIES = {
    "airspace_disease": ("consolidation",),
    "infiltrate": ("consolidation",),
    "costophrenic_blunting": ("pleural_effusion",),
}
SIDE = "laterality"
GRADED_KINDS = frozenset({SIDE, "location", "size", "severity"})
"""Every finding has one value of each, so a report that gives none says nothing. Of other kinds, silence means no."""


def is_critical(finding: str, lexicon: Lexicon) -> bool:
    return lexicon.findings[finding].criticality >= CRITICAL_FROM


def is_incidental(finding: str, lexicon: Lexicon) -> bool:
    return lexicon.findings[finding].criticality <= _INCIDENTAL_UP_TO


def denied_with(finding: str, lexicon: Lexicon) -> tuple[str, ...]:
    """All that a reader takes as denied when this finding is: itself, its kinds, and what would show as it."""
    return (finding, *lexicon.descendants(finding), *_ALSO_DENIES.get(finding, ()))


def bare_label(finding: str, lexicon: Lexicon, status: Status = Status.PRESENT) -> FineLabel:
    return FineLabel(lexicon.findings[finding].type, status, finding, ())


def with_modifiers(label: FineLabel, modifiers: Iterable[str]) -> FineLabel:
    return FineLabel(label.type, label.status, label.finding, tuple(modifiers))


def positive_labels(mentions: Iterable[Mention], lexicon: Lexicon) -> list[str]:
    """A report's findings, sorted: without change over time, both sides as one label, and none implied by another."""
    by_finding: dict[str, list[dict[str, str]]] = defaultdict(list)
    for mention in mentions:
        if mention.status is Status.PRESENT:
            by_finding[mention.finding].append(mention.modifiers)
    return sorted(
        str(with_modifiers(bare_label(finding, lexicon), modifiers))
        for finding, described in by_finding.items()
        for modifiers in _fullest(described)
    )


def _fullest(described: list[dict[str, str]]) -> set[tuple[str, ...]]:
    described = [{kind: value for kind, value in one.items() if kind != "change"} for one in described]
    with_side = [one for one in described if SIDE in one]
    if len({one[SIDE] for one in with_side}) > 1:
        common = {kind: value for kind, value in with_side[0].items() if all(o.get(kind) == value for o in with_side)}
        described = [{SIDE: "bilateral", **common}, *(one for one in with_side if one[SIDE] == "bilateral")]
    return {tuple(one.values()) for one in described if not any(one.items() < other.items() for other in described)}
