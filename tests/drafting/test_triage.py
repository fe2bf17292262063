import numpy as np
import pytest

from firstread.drafting import CallRule
from firstread.drafting.evidence import Evidence
from firstread.drafting.triage import Triage, any_of
from firstread.lexicon import Lexicon
from firstread.metrics.calibration import sigmoid
from firstread.settings.drafts import DraftSettings

LEXICON, SETTINGS = Lexicon.load(), DraftSettings()
FINDINGS = ["pneumothorax", "pleural_effusion", "edema", "mass", "cardiomegaly", "scoliosis"]


def patients(seed, count, informative=True):
    """Findings that go together, as they do in the sick, with their true probabilities."""
    random = np.random.default_rng(seed)
    probabilities = sigmoid(-4.5 + 1.8 * random.normal(size=(count, 1)) + random.normal(size=(count, 6)))
    truth = (random.random(probabilities.shape) < probabilities).astype(int)
    return probabilities if informative else random.permutation(probabilities), truth


def fitted(probabilities, truth, earlier=None):
    shared = {"lexicon": LEXICON, "probabilities": probabilities, "targets": truth, "settings": SETTINGS}
    rule = CallRule.fit(findings=FINDINGS, training_cases=dict.fromkeys(FINDINGS, 99), **shared)
    return Triage.fit(rule=rule, calibrated=[True] * 6, patient_ids=np.arange(len(truth)), earlier=earlier, **shared)


@pytest.mark.parametrize("seed", range(3))
def test_both_scores_are_calibrated_and_coherent_on_new_patients(seed):
    triage, (probabilities, truth) = fitted(*patients(seed, 3000)), patients(seed + 100, 20_000)
    scores, critical = triage.probabilities(FINDINGS, probabilities), truth[:, :4].any(1)
    assert scores["abnormal"].mean() == pytest.approx(truth.any(1).mean(), rel=0.1)
    assert scores["urgency"].mean() == pytest.approx(critical.mean(), rel=0.1)
    assert (scores["abnormal"] >= np.maximum(scores["urgency"], probabilities.max(1))).all()
    assert (scores["urgency"] >= probabilities[:, :4].max(1)).all()
    assert np.mean(scores["abnormal"][critical] >= triage.set_aside_below) > 0.98


def test_scores_that_do_not_beat_chance_are_not_given():
    triage = fitted(*patients(0, 1000, informative=False), earlier=fitted(*patients(0, 1000)))
    assert (triage.assessed, triage.set_aside_below) == ({}, None)
    assert set(triage.not_assessed.values()) == {"not shown to beat chance on validation data"}


def test_labels_for_two_findings_do_not_make_a_film_normal():
    probabilities, truth = patients(0, 1000)
    earlier = fitted(probabilities, truth)
    truth[:, 2:] = -1
    assert fitted(probabilities, truth).assessed == {}
    kept = fitted(probabilities, truth, earlier)
    assert (kept.assessed, sorted(kept.unchecked)) == (earlier.assessed, ["abnormal", "urgency"])


def test_an_unknown_label_leaves_a_film_unknown_unless_it_has_another_finding():
    assert any_of("ab", "abc", np.array([[0, 0, 1], [0, -1, 0], [1, -1, 0]])).tolist() == [0, -1, 1]


def test_the_cases_that_a_finding_is_said_to_need_are_enough():
    def evidence(copies):
        truth, scores = np.tile([1] * 6 + [0] * 60, copies), np.tile([*np.linspace(20, 65, 6), *range(60)], copies)
        return Evidence(truth, scores, np.arange(len(truth)))

    copies = 1 + evidence(1).more_cases_needed(SETTINGS) / 6
    assert evidence(int(copies) - 1).shortfall(99, False, SETTINGS)
    assert not evidence(int(copies) + 1).shortfall(99, False, SETTINGS)
    assert evidence(1)._replace(scores=np.zeros(66)).more_cases_needed(SETTINGS) is None
