from itertools import combinations

import pytest

from firstread.core.records import Call
from firstread.drafting.cut_off import missing_parts, without_blind_denials
from firstread.images.film import Edge

CUTS = [edges for count in (1, 2, 4) for edges in combinations(Edge, count)]


@pytest.mark.parametrize("cut_off", CUTS)
def test_nothing_of_the_lungs_or_pleura_is_denied_and_no_parent_of_what_is_not(lexicon, cut_off):
    calls = without_blind_denials(dict.fromkeys([*lexicon.findings, "unknown"], Call.ABSENT), cut_off, lexicon)
    denied = {name for name, call in calls.items() if call is Call.ABSENT}
    assert "unknown" not in denied
    assert {lexicon.findings[name].location for name in denied}.isdisjoint({"lung", "pleura"})
    assert all(denied.issuperset(lexicon.descendants(name)) for name in denied)


def test_other_calls_and_what_is_still_shown_stay(lexicon):
    calls = {"cardiomegaly": Call.ABSENT, "nodule": Call.PRESENT, "mass": Call.INDETERMINATE}
    assert without_blind_denials(calls, [Edge.TOP], lexicon) == without_blind_denials(calls, [], lexicon) == calls
    assert without_blind_denials(calls, [Edge.BOTTOM], lexicon) == calls | {"cardiomegaly": Call.NOT_ASSESSED}
    assert missing_parts([Edge.LEFT, Edge.RIGHT, Edge.BOTTOM]) == "the outer edge of a lung and the lung bases"
