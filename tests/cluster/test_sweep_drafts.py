from types import SimpleNamespace

import numpy as np
import pytest

from firstread import label
from firstread.cluster.sweep.drafts import draft_scores, held_out_decisions
from firstread.core.records import Call
from firstread.drafting import Decision
from firstread.drafting.labels import is_critical, positive_labels
from firstread.lexicon import Lexicon

LEXICON = Lexicon.load()


def stating(text, denying=()):
    calls = dict.fromkeys(LEXICON.findings, Call.NOT_ASSESSED) | dict.fromkeys(denying, Call.ABSENT)
    return Decision(calls, positive_labels(label(text).findings, LEXICON))


@pytest.mark.parametrize(
    ("draft", "report", "precision", "recall"),
    [
        ("Left pleural effusion.", "Left pleural effusion.", 1, 1),
        ("Right pleural effusion.", "Left pleural effusion.", 1 / 2, 1 / 2),
        ("Pleural effusion.", "Small left pleural effusion.", 1, 1 / 3),
        ("Left pleural effusion.", "Pleural effusion.", 1, 1),
        ("Cardiomegaly. Left pneumothorax.", "Cardiomegaly.", 1 / 3, 1),
        ("Cardiomegaly. Pneumothorax.", "Cardiomegaly. Possible pneumothorax.", 1, 1),
        ("Cardiomegaly. Opacity.", "Cardiomegaly. Consolidation.", 1, 1 / 2),
    ],
)
def test_f1_counts_findings_and_details_and_not_what_the_report_leaves_open(draft, report, precision, recall):
    scores = draft_scores([stating(draft)], [label(report)], LEXICON)
    assert scores.f1 == pytest.approx(2 * precision * recall / (precision + recall))


def test_silence_scores_nothing_and_without_any_case_there_is_no_score():
    assert draft_scores([stating("Normal.")], [label("Cardiomegaly.")], LEXICON).f1 == 0
    assert draft_scores([stating("Normal.")], [label("Normal.")], LEXICON).f1 is None


def test_denials_are_counted_among_critical_findings():
    reports = [label(text) for text in ("Pneumothorax.", "Pneumothorax.", "Normal.")]
    denies = stating("Normal.", denying=["pneumothorax", "scoliosis"])
    scores = draft_scores([denies, stating("Pneumothorax."), denies], reports, LEXICON)
    critical = sum(is_critical(name, LEXICON) for name in LEXICON.findings)
    assert (scores.false_denials, scores.ruled_out) == (1 / 2, pytest.approx(1 / (3 * critical - 2)))


def test_no_film_is_decided_by_a_rule_that_saw_its_patient():
    patients = np.random.default_rng(0).integers(0, 12, 40).astype(str)

    def rule(settings, rows):
        return SimpleNamespace(decide=lambda row, _: (row, set(patients[rows])))

    scores = dict.fromkeys(("probabilities", "fine_probabilities"), np.arange(40))
    decisions = held_out_decisions(SimpleNamespace(patients=patients, scores=scores, rule=rule), None)
    assert [row for row, _ in decisions] == list(range(40))
    assert all(patients[row] not in fitted_to and len(fitted_to) >= 9 for row, fitted_to in decisions)
