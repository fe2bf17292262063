"""The accuracy in docs/reference/labelling.md does not slip."""

from benchmarks.negex_kit import negation_counts, negex_calls
from benchmarks.openi_codes import confusion, modifier_pairs, precision_recall_f1, read_studies


def test_openi_findings_and_sides(public_data):
    studies = read_studies(public_data, "test")
    assert precision_recall_f1(confusion(studies, "negative")["micro"])[2] > 0.86
    assert precision_recall_f1(confusion(studies, "by its hedge")["micro"])[2] > 0.92
    sides = [coded == ours for *_, coded, ours in modifier_pairs(studies, "side")]
    assert sum(sides) / len(sides) >= 0.92


def test_negation_on_the_negex_kit(public_data, tmp_path):
    assert precision_recall_f1(negation_counts(negex_calls(public_data, tmp_path)))[2] >= 0.97
