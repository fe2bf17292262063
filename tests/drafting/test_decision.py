import json

import numpy as np
import pytest
from scipy.special import expit

from firstread.core.errors import FirstreadError
from firstread.core.records import Call
from firstread.drafting import DecisionRule, Vocabulary
from firstread.reports import label
from firstread.reports.targets import binary_truth, finding_targets
from firstread.settings import resolve_settings
from firstread.settings.drafts import DraftSettings

EFFUSION = "anatomical_finding|yes|pleural_effusion"
TEXTS = [
    *["Small left pleural effusion.", "Large right pleural effusion.", "Small right pleural effusion."] * 10,
    *["Large left pleural effusion."] * 10,
    *["Cardiomegaly.", "Nodule.", "Hyperinflation.", "Low lung volumes."] * 25,
    *["Pneumothorax."] * 3,
    *["The lungs are clear."] * 150,
]


class Model:
    """Sees every finding but nodules, and the side of an effusion but not its size."""

    def __init__(self, lexicon, texts=TEXTS, patients=None, **settings):
        reports, random = [label(text) for text in texts], np.random.default_rng(0)
        self.findings = list(lexicon.findings)
        self.vocabulary = Vocabulary.build(reports, map(str, range(len(texts))), lexicon, 3)
        targets, fine_targets = finding_targets(reports, self.findings), self.vocabulary.encode(reports)
        sees = np.array([name != "nodule" for name in self.findings])
        sees_fine = np.array(["small" not in name and "large" not in name for name in self.vocabulary.labels], bool)
        self.rule = DecisionRule.fit(
            lexicon=lexicon,
            findings=self.findings,
            probabilities=expit(random.normal(-4 + 4 * (targets == 1) * sees, 1.5)),
            targets=binary_truth(targets),
            vocabulary=self.vocabulary,
            fine_probabilities=expit(random.normal(-3 + 5 * (fine_targets == 1) * sees_fine, 0.3)),
            fine_targets=fine_targets,
            training_cases=dict.fromkeys(self.findings, 100) | {"mass": 2},
            settings=DraftSettings(**settings),
            patient_ids=patients,
        )

    def decide(self, fine=(), sides=True, **probabilities):
        scores = np.array([probabilities.get(name, 1e-6) for name in self.findings])
        fine_scores = np.array([0.9 if name in fine else 0.02 for name in self.vocabulary.labels])
        return self.rule.decide(scores, fine_scores, sides=sides)


@pytest.fixture(scope="module", params=["pooled", "paper"])
def model(lexicon, request):
    return Model(lexicon, threshold_rule=request.param)


def test_a_finding_that_cannot_be_validated_is_never_claimed_or_denied(model):
    for probability in (0, 1):
        calls = model.decide(pneumothorax=probability, nodule=probability, mass=probability).calls
        assert {calls["pneumothorax"], calls["nodule"], calls["mass"]} == {Call.NOT_ASSESSED}
    reasons = model.rule.call_rule.not_assessed
    assert "validation cases" in reasons["pneumothorax"]
    assert "training cases" in reasons["mass"]
    assert "chance" in reasons["nodule"]


def test_what_lies_between_is_suggested_and_only_a_likely_critical_finding_is_hedged(lexicon):
    model = Model(lexicon)
    decision = model.decide(cardiomegaly=0.45, pleural_effusion=0.25, hyperinflation=0.11)
    assert (decision.labels, decision.hedged) == ([], ("pleural_effusion",))
    assert [name for name, _ in decision.suggested] == ["cardiomegaly", "pleural_effusion"]
    assert model.decide(pleural_effusion=0.24).hedged == ()


def test_only_the_papers_rule_states_a_finding_from_another_probability(lexicon):
    assert set(Model(lexicon).rule.call_rule.thresholds.values()) == {0.5}
    assert 0.5 not in Model(lexicon, threshold_rule="paper").rule.call_rule.thresholds.values()


def test_a_mere_heading_is_never_stated_alone(model):
    assert model.decide(pleural_abnormality=0.99).labels == []


def test_a_score_that_is_not_a_number_denies_nothing(model):
    assert model.decide(cardiomegaly=np.nan).calls["cardiomegaly"] is Call.INDETERMINATE


def test_a_side_that_validates_is_stated_and_a_size_that_does_not_is_left_out(model):
    fine = [EFFUSION + ending for ending in ("", "|left", "|small", "|left|small")]
    decision = model.decide(fine, pleural_effusion=0.99)
    assert decision.labels == [f"{EFFUSION}|left"]
    assert decision.calls["pleural_abnormality"] is Call.PRESENT
    assert model.decide(fine, sides=False, pleural_effusion=0.99).labels == [EFFUSION]


def test_a_fine_label_cannot_overrule_its_finding(model):
    assert model.decide([EFFUSION, f"{EFFUSION}|left"]).labels == []


def test_opposite_findings_are_never_both_present(model):
    decision = model.decide(hyperinflation=0.98, low_lung_volumes=0.99)
    assert decision.labels == ["technical_quality|yes|low_lung_volumes"]


def test_many_films_of_one_patient_are_one_case(lexicon):
    patients = ["one" if "effusion" in text else str(row) for row, text in enumerate(TEXTS)]
    assert "pleural_effusion" in Model(lexicon, patients=patients).rule.call_rule.not_assessed


@pytest.mark.parametrize("rule", ["pooled", "paper"])
@pytest.mark.parametrize("texts", [[], ["The lungs are clear."], TEXTS[:4]])
def test_a_tiny_validation_set_assesses_nothing(lexicon, texts, rule):
    assert set(Model(lexicon, texts, threshold_rule=rule).decide().calls.values()) == {Call.NOT_ASSESSED}


def test_a_stored_rule_decides_the_same(model, lexicon):
    loaded = DecisionRule.from_dict(json.loads(json.dumps(model.rule.to_dict(), allow_nan=False)), lexicon)
    random = np.random.default_rng(1)
    for _ in range(50):
        scores = random.random(len(model.findings)) ** 3, random.random(len(model.vocabulary.labels))
        assert loaded.decide(*scores) == model.rule.decide(*scores)


@pytest.mark.parametrize("wrong", [{"rule_out_sensitivity": 95}, {"min_validation_cases": 1}, {"min_patients": 0}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(FirstreadError, match=f"drafts.{next(iter(wrong))}"):
        resolve_settings(overrides={"drafts": wrong})
