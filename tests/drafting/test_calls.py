import json

import numpy as np
import pytest
from scipy.special import expit, logit

from firstread.core.records import Call
from firstread.drafting import CallRule
from firstread.drafting.evidence import expected_not_assessed
from firstread.lexicon import Lexicon
from firstread.settings.drafts import DraftSettings

FINDINGS = ["opacity", "consolidation", "cardiomegaly", "hyperinflation", "low_lung_volumes", "skin_fold"]


def films(count, cases, seed=0, skill=4.0):
    """Truth and probabilities, with the first `cases` rows of each finding's own shuffle as its cases."""
    random = np.random.default_rng(seed)
    truth = np.stack([random.permutation(count) < cases for _ in FINDINGS], 1).astype(np.int8)
    return truth, expit(random.normal(-4 + skill * truth, 1.5))


def fit(lexicon, *sites, **settings):
    return CallRule.fit(
        lexicon=lexicon,
        findings=FINDINGS,
        targets=np.concatenate([truth for truth, _ in sites]),
        probabilities=np.concatenate([scores for _, scores in sites]),
        sites=np.repeat(range(len(sites)), [len(truth) for truth, _ in sites]),
        training_cases=dict.fromkeys(FINDINGS, 100),
        settings=DraftSettings(**settings),
    )


def calls_of(rule, **probabilities):
    row = np.array([[probabilities.get(name, 1e-9) for name in rule.findings]])
    return dict(zip(rule.findings, rule.calls(row)[0], strict=True))


@pytest.mark.parametrize("finding", FINDINGS)
def test_present_is_more_likely_than_not_and_absent_is_ruled_out(lexicon, finding):
    rule = fit(lexicon, films(600, 60))
    calls = [calls_of(rule, **{finding: p})[finding] for p in (1e-9, 0.1, 0.499, 0.5, np.nan)]
    assert calls == [Call.ABSENT, Call.INDETERMINATE, Call.INDETERMINATE, Call.PRESENT, Call.INDETERMINATE]


@pytest.mark.parametrize("cases", [10, 30, 100])
def test_new_cases_are_seldom_called_absent(lexicon, cases):
    truth, scores = films(4000, 2000, seed=99)
    rules = [fit(lexicon, films(400, cases, seed)) for seed in range(20)]
    denied = np.mean([((rule.calls(scores) == Call.ABSENT) & (truth == 1)).sum(0) / 2000 for rule in rules], 0)
    assert denied[FINDINGS.index("consolidation")] < 0.06
    assert 0.01 < denied[FINDINGS.index("cardiomegaly")] < 0.1


def test_a_critical_finding_on_modest_evidence_can_be_found_but_is_never_denied(lexicon):
    truth = np.tile(np.repeat([1, 0], [10, 100])[:, None], len(FINDINGS))
    rule = fit(lexicon, (truth, np.tile(np.r_[np.full(10, 0.745), np.arange(100) / 100][:, None], len(FINDINGS))))
    assert (calls_of(rule)["cardiomegaly"], calls_of(rule)["consolidation"]) == (Call.ABSENT, Call.INDETERMINATE)
    assert calls_of(rule, consolidation=0.9)["consolidation"] is Call.PRESENT


def test_a_parent_with_no_truth_follows_its_children(lexicon):
    truth, scores = films(600, 60)
    truth[:, 0] = -1
    rule = fit(lexicon, (truth, scores))
    calls = [calls_of(rule, opacity=0.9, consolidation=p)["opacity"] for p in (1e-9, 0.3, 0.9)]
    assert calls == [Call.NOT_ASSESSED, Call.INDETERMINATE, Call.PRESENT]
    assert rule.not_assessed == {"opacity": "the data has no labels for it"}


def test_the_weaker_of_two_opposites_is_neither_stated_nor_denied_nor_suggested(lexicon):
    rule, scores = fit(lexicon, films(600, 60)), {"hyperinflation": 0.98, "low_lung_volumes": 0.99}
    calls = calls_of(rule, **scores)
    assert (calls["hyperinflation"], calls["low_lung_volumes"]) == (Call.INDETERMINATE, Call.PRESENT)
    assert rule.worth_a_look(calls, dict.fromkeys(FINDINGS, 0) | scores) == []


def test_sites_with_too_few_cases_each_validate_a_finding_together(lexicon):
    sites = [films(300, cases, seed) for seed, cases in enumerate([2, 4, 4])]
    assert all(fit(lexicon, site).thresholds == {} for site in sites)
    rule = fit(lexicon, *sites)
    assert rule.borrowed == {name: [1, 2] for name in FINDINGS}
    assert set(rule.validation_cases.values()) == {10}
    assert fit(lexicon, films(300, 30), *sites).borrowed == {}


def test_another_site_cannot_vouch_for_a_finding_that_fails_at_home(lexicon):
    assert fit(lexicon, films(300, 40, skill=0), films(300, 60, 1)).thresholds == {}


@pytest.mark.parametrize("shift", [-2, 2])
def test_borrowed_cases_deny_few_at_either_site_whichever_scores_higher(lexicon, shift):
    def elsewhere(truth, scores):
        return truth, expit(logit(scores) + shift)

    rule = fit(lexicon, films(300, 2, skill=2), elsewhere(*films(900, 200, 1, skill=2)))
    assert rule.borrowed.keys() == set(FINDINGS)
    new = films(4000, 2000, seed=99, skill=2)
    for truth, scores in (new, elsewhere(*new)):
        assert 0 < (rule.calls(scores) == Call.ABSENT)[truth == 1].mean() < 0.1


def test_telling_the_hospitals_apart_validates_nothing(lexicon):
    (rare, low), (common, high) = films(300, 6, skill=0), films(100, 60, 1, skill=0)
    assert fit(lexicon, (rare, low / 1e4), (common, high)).thresholds == {}


def test_a_stored_rule_needs_no_lexicon_to_know_a_users_critical_finding(lexicon, tmp_path):
    (tmp_path / "more.yaml").write_text("findings:\n  skin_fold: {terms: [crease], criticality: 9, parent: opacity}\n")
    rule = fit(Lexicon.load(tmp_path / "more.yaml"), films(600, 60))
    loaded = CallRule.from_dict(json.loads(json.dumps(rule.to_dict(), allow_nan=False)), FINDINGS, lexicon)
    assert loaded == rule
    assert loaded.critical == ["skin_fold", "consolidation"]
    assert calls_of(loaded, skin_fold=0.9)["opacity"] is Call.PRESENT


def test_a_rule_stored_without_rule_outs_denies_nothing_and_suggests_what_it_stated(lexicon):
    stored = {"thresholds": {"cardiomegaly": 0.18, "consolidation": 0.2}, "rule_outs": {"consolidation": 0.02}}
    rule, scores = CallRule.from_dict(stored, FINDINGS, lexicon), dict.fromkeys(FINDINGS, 1e-9)
    assert (calls_of(rule)["cardiomegaly"], calls_of(rule)["consolidation"]) == (Call.INDETERMINATE, Call.ABSENT)
    assert rule.worth_a_look(calls_of(rule, cardiomegaly=0.19), scores | {"cardiomegaly": 0.19}) == ["cardiomegaly"]
    assert CallRule.from_dict(stored, FINDINGS, lexicon, as_paper=True).thresholds == stored["thresholds"]


def test_counts_alone_say_what_cannot_be_assessed():
    patients = {"mass": (50, 250), "pneumothorax": (5, 6), "scoliosis": (6, 294), "edema": (4, 296)}
    reasons = expected_not_assessed(dict.fromkeys(patients, 50) | {"mass": 9}, patients, DraftSettings())
    assert list(reasons) == ["mass", "pneumothorax", "edema"]
