from dataclasses import replace

import numpy as np
import pytest
from tests.evaluation.rivals import CRITICAL, FINDINGS, pairing, results, verdicts

from firstread.evaluation.comparison.figures import judge_sites
from firstread.evaluation.comparison.wording import site_sentence
from firstread.evaluation.findings import score_findings
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, NOT_ASSESSED

GOOD, POOR = {"separation": 1.9}, {"separation": 0.7}


def judged(models, lost=()):
    return judge_sites({"": models}, list(lost))[1][""]


def shown(site):
    return {name: entry["verdict"] for name, entry in site["measures"].items() if entry["verdict"] != "not shown"}


def with_new(models, **changes):
    return replace(models, new=models.new._replace(outcomes=replace(models.new.outcomes, **changes)))


@pytest.mark.parametrize(("patients", "films_each"), [(60, 1), (150, 4)])
def test_equally_good_models_are_called_different_at_most_six_times_in_a_hundred(patients, films_each):
    assert verdicts(150, patients=patients, films_each=films_each).count("not shown") >= 0.94 * 150


def test_a_model_that_ranks_better_is_better_and_the_other_way_round_is_worse():
    assert set(verdicts(5, new=GOOD)) == {"better"}
    assert set(verdicts(5, old=GOOD)) == {"worse"}


def test_the_figures_are_those_of_evaluate_and_pairing_narrows_their_interval():
    models = pairing(0, films_each=2)
    entry, (old, new) = (
        judged(models)["measures"]["mean_auc"],
        (score_findings(one.outcomes) for one in (models.old, models.new)),
    )
    assert (entry["old"], entry["new"]) == (old["mean_auc"], new["mean_auc"])
    unpaired = np.hypot(*(np.ptp(each["mean_auc_interval"]) for each in (old, new)))
    assert np.ptp(entry["difference_interval"]) < 0.85 * unpaired


def test_a_model_against_itself_differs_in_nothing():
    models = pairing(0)
    site = judged(replace(models, new=models.old))
    assert site["verdict"] == "not shown"
    assert {(entry["difference"], entry["chance"]) for entry in site["measures"].values()} == {(0, 1)}


def test_a_higher_auc_does_not_excuse_hedging_every_normal_film():
    site = judged(pairing(0, new=GOOD | {"hedge_all": True}))
    assert (shown(site)["mean_auc"], shown(site)["normals_flagged"]) == ("better", "worse")
    assert site["verdict"] == "not shown"
    assert "trade-off" in site_sentence(site)
    assert judged(pairing(0, new={"hedge_all": True}))["verdict"] == "worse"


def test_the_same_ranking_with_inflated_probabilities_is_worse():
    site = judged(pairing(0, new={"shift": 2}))
    assert (site["verdict"], shown(site)["calibration"]) == ("worse", "worse")
    assert "mean_auc" not in shown(site)


def test_a_model_that_never_rules_out_does_not_win_by_its_lack_of_false_denials():
    models = pairing(0, 3000, old={"rule_out": 0.2})
    site = judged(with_new(replace(models, new=models.old), calls=np.minimum(models.old.outcomes.calls, INDETERMINATE)))
    assert site["measures"]["false_denials"]["chance"] < 0.001
    assert site["verdict"] == "not shown"


@pytest.mark.parametrize(("denied", "verdict"), [(0.07, "not shown"), (0.25, "worse")])
def test_a_newly_assessed_critical_finding_is_worse_only_if_clearly_past_its_allowance(denied, verdict):
    models, column = pairing(0, 1500), FINDINGS.index(CRITICAL[-1])
    cases = np.flatnonzero(models.known.truth[:, column] == 1)
    before, after = models.old.outcomes.calls, models.old.outcomes.calls.copy()
    before[:, column], after[:, column] = NOT_ASSESSED, INDETERMINATE
    after[cases[: round(denied * len(cases))], column] = ABSENT
    result = results(with_new(replace(models, new=models.old), calls=after))["critical", CRITICAL[-1], "false_denials"]
    assert (result.chance < 0.015, result.verdict) == (True, verdict)


def test_a_certain_difference_that_is_too_small_to_matter_is_not_shown():
    models = pairing(0, 3000, old={"shift": 1})
    nudged = with_new(replace(models, new=models.old), probabilities=models.old.outcomes.probabilities * 1.004)
    assert results(nudged)["measures", "calibration"].chance < 0.001
    assert results(nudged)["measures", "calibration"].verdict == "not shown"


def test_a_critical_finding_that_got_worse_is_named_and_stops_a_verdict_of_better():
    models, column = pairing(0, 1000, new=GOOD), FINDINGS.index(CRITICAL[-1])
    calls = models.new.outcomes.calls.copy()
    calls[::2, column] = ABSENT
    site = judged(with_new(models, calls=calls))
    assert (site["verdict"], site["critical_worse"]) == ("not shown", CRITICAL[-1:])
    assert "finding 6 (false denials" in site_sentence(site)

    calls[:, column] = NOT_ASSESSED
    site = judged(with_new(models, calls=calls), lost=CRITICAL[-1:])
    assert (site["verdict"], site["critical_worse"]) == ("not shown", CRITICAL[-1:])


def test_a_subgroup_that_got_worse_stops_a_verdict_of_better():
    models, poor = (pairing(0, 3000, new=each) for each in ({"separation": 2.2}, {"separation": 0.2}))
    is_ap = models.groups["view"]["AP"][:, None]
    site = judged(
        with_new(
            models, probabilities=np.where(is_ap, poor.new.outcomes.probabilities, models.new.outcomes.probabilities)
        )
    )
    assert shown(site)["mean_auc"] == "better"
    assert {group: entry["mean_auc"]["verdict"] for group, entry in site["subgroups"]["view"].items()} == {
        "AP": "worse",
        "PA": "not shown",
    }
    assert site["verdict"] == "not shown"


def test_a_gain_at_one_site_does_not_hide_a_harm_at_another():
    sites = {"north": pairing(0, new=GOOD), "south": pairing(1, new=GOOD | {"hedge_all": True}), "west": pairing(2)}
    verdict, figures = judge_sites(sites, [])
    assert [verdict, *(site["verdict"] for site in figures.values())] == [
        "not shown",
        "better",
        "not shown",
        "not shown",
    ]
    assert judge_sites({name: sites[name] for name in ("north", "west")}, [])[0] == "better"
