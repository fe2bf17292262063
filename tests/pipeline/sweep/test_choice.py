"""How a sweep ranks its trials, judges their differences and chooses one."""

import numpy as np
import pytest
from scipy.stats import tukey_hsd
from tests.pipeline.sweep.made_up import ALPHA, GAMMA, SIDE, concluded, drafts, finish, plan_of, searched

from firstread.pipeline.sweep.choice import Conclusion
from firstread.pipeline.sweep.noise import Noise, verdicts
from firstread.pipeline.sweep.runs import Run
from firstread.pipeline.sweep.summary import levels, ranked


def test_the_ranking_counts_withheld_findings_and_ignores_location_and_test_sets():
    memorises = finish(Run("a", {ALPHA: 0.1}, 0, test_sets={"nih": 0.99}), seen=0.9, withheld=0.5, location=1.0)
    transfers = finish(Run("b", {ALPHA: 1.0}, 0, test_sets={"nih": 0.5}), seen=0.85, withheld=0.7, location=0.0)
    trials = ranked([Run("c", {ALPHA: 9.0}, 0, status="failed"), memorises, transfers])
    assert [(trial.point[ALPHA], trial.mean()) for trial in trials] == [
        (1, pytest.approx(0.775)),
        (0.1, 0.7),
        (9, None),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_verdicts_on_noise_are_those_of_tukeys_test(seed):
    random = np.random.default_rng(seed)
    samples = [random.normal(0.8 - 0.015 * level, 0.01, random.integers(2, 5)) for level in range(4)]
    trials = ranked(
        finish(Run(f"{level}.{repeat}", {ALPHA: level}, repeat), float(auc))
        for level, sample in enumerate(samples)
        for repeat, auc in enumerate(sample)
    )
    expected = tukey_hsd(*(trial.values() for trial in trials)).pvalue[0, 1:] < 0.05
    assert verdicts(trials, [Noise.of("auc", trials)]) == [None, *expected]


def conclusion_of(scores):
    """From each value of gamma's location score and its seeds' AUCs."""
    return Conclusion.of(
        ranked(
            finish(Run(f"{gamma}_{repeat}", {GAMMA: gamma}, repeat), auc, location=location)
            for gamma, (location, aucs) in scores.items()
            for repeat, auc in enumerate(aucs)
        ),
        {},
    )


@pytest.mark.parametrize("leaders_aucs", [[0.79], [0.80, 0.78], [0.81, 0.79, 0.77, 0.80, 0.78]])
def test_within_the_noise_the_trial_that_keeps_its_location_score_is_chosen(leaders_aucs):
    conclusion = conclusion_of({0: (0.03, leaders_aucs), 0.1: (0.69, [0.77]), 1: (0.71, [0.74])})
    assert [trial.point[GAMMA] for trial in conclusion.trials] == [0.1, 0, 1]
    assert conclusion.reasons() == [
        "Trial 2 (gamma 0) leads in validation AUC (0.790 against 0.770), but that may be noise. "
        "Trial 1 is chosen because it does better in location score (0.690 against 0.030)."
    ]
    assert conclusion.losses() == []


@pytest.mark.parametrize(
    "scores",
    [
        pytest.param({0: (0.03, [0.791, 0.79, 0.789]), 1: (0.69, [0.771, 0.77, 0.769])}, id="beyond the noise"),
        pytest.param({0: (0.03, [0.79]), 1: (0.69, [0.55])}, id="at too high a price"),
    ],
)
def test_a_clear_leader_is_chosen_and_what_it_loses_is_said(scores):
    conclusion = conclusion_of(scores)
    assert (conclusion.chosen.point[GAMMA], conclusion.reasons()) == (0, [])
    assert conclusion.losses() == ["Trial 2 (gamma 1) does much better in location score (0.690 against 0.030)."]


def test_a_small_gain_in_another_score_does_not_move_the_choice():
    assert conclusion_of({0.1: (0.69, [0.771]), 1: (0.75, [0.77])}).chosen.point[GAMMA] == 0.1


@pytest.mark.parametrize(
    ("first", "second", "limit"),
    [
        ([0.79], [0.77], "no trial has more than one"),
        # The studentised range for two means and one degree of freedom is 17.97.
        ([0.80, 0.78], [0.77], f"only a gap above {17.97 * 0.02 / 2**0.5 * 0.75**0.5:.3f} could show"),
        ([0.90, 0.70], [0.77], "no gap could show"),
        ([0.80, 0.78, 0.79], [0.78, 0.77, 0.79], None),
        ([0.791, 0.79], [0.6], None),
    ],
)
def test_too_few_seeds_are_said_where_they_leave_a_difference_open(first, second, limit):
    expected = [f"There are too few seeds to tell differences in validation AUC from noise: {limit}."] if limit else []
    assert conclusion_of({0: (0.5, first), 1: (0.5, second)}).doubts() == expected


@pytest.mark.parametrize("seed", range(20))
def test_the_chosen_trial_is_finished_not_shown_worse_and_not_beaten_in_every_score(seed):
    random, runs = np.random.default_rng(seed), []
    for level in range(5):
        auc, location = random.uniform(0.7, 0.8), random.uniform()
        for repeat in range(random.integers(1, 4)):
            run = finish(Run(f"{level}_{repeat}", {GAMMA: level}, repeat), random.normal(auc, 0.01), None, location)
            run.status = "done" if level < 4 else "stopped_early"
            runs.append(run)
    conclusion = Conclusion.of(ranked(runs), {})
    chosen, *others, stopped = conclusion.trials
    assert (chosen.status, stopped.status, bool(conclusion.trailing[0])) == ("done", "stopped_early", False)
    assert not any(all(other.mean(s) > chosen.mean(s) for s in ("auc", "location")) for other in others)


def test_later_settings_rank_by_edits_within_a_pretraining_and_share_its_seeds(tmp_path):
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 1], SIDE: [0.6, 0.8, 0.9]}, seeds=3, repeat_best=1)

    def later(run):
        # Seeds move the edits far more than the setting does, but they move them alike for all.
        effect = {0.6: 0, 0.8: 0.02, 0.9: 0.0199}[run.point[SIDE]] + run.point[SIDE] * run.repeat / 500
        return drafts(edits=0.8 + run.point[ALPHA] / 5 - run.repeat / 10 - effect)

    search, made = searched(plan, lambda run: 0.6 + run.point[ALPHA] / 5 - run.repeat / 100, later=later)
    assert [run.point[ALPHA] for run in made[:2]] == [0.1, 1], "no run waits while another could start"
    conclusion = Conclusion.of(search.trials(), plan.baseline)
    assert [(*trial.point.values(), len(trial.runs)) for trial in conclusion.trials] == [
        (1, 0.9, 3), (1, 0.8, 3), (1, 0.6, 3), (0.1, 0.8, 1), (0.1, 0.9, 1), (0.1, 0.6, 1),
    ]  # fmt: skip
    assert {score: noise.freedom for score, noise in conclusion.noise.items()} == {"auc": 2, "edits": 4}
    assert conclusion.trailing == [None, False, True, True, True, True]
    assert len(levels(ALPHA, conclusion.trials, None)[1].values()) == 3, "a shared pretraining counts once"


@pytest.mark.parametrize(
    ("key", "scores", "chosen"),
    [
        ("drafts.threshold_rule", {"paper": drafts(1.8, 0.33, f1=0.45), "pooled": drafts()}, "pooled"),
        (SIDE, {0.6: drafts(detail_f1=0.5), 0.9: drafts()}, 0.9),
        ("labels.learning_rate", {0.002: drafts(), 0.008: drafts(detail_f1=0.21)}, 0.008),
        ("drafts.min_training_cases", {10_000: drafts(1, None, 0, 0, 0, 0), 10: drafts(1.01)}, 10),
        ("drafts.rule_out_sensitivity", {0.8: drafts(ruled_out=0.95, false_denials=0.07), 0.95: drafts()}, 0.95),
    ],
)
def test_drafts_are_chosen_by_edits_and_no_guard_is_loosened_for_another_score(tmp_path, key, scores, chosen):
    plan = plan_of(tmp_path, space={key: list(scores)})
    assert concluded(plan, lambda run: 0.7, later=lambda run: scores[run.point[key]]).chosen.point == {key: chosen}


def test_a_pretraining_whose_drafts_need_far_fewer_edits_is_worth_a_little_auc(tmp_path):
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 1], SIDE: [0.9]})
    conclusion = concluded(
        plan, lambda run: 0.7 + run.point[ALPHA] / 200, later=lambda run: drafts(0.9 + run.point[ALPHA] / 5)
    )
    assert conclusion.chosen.point[ALPHA] == 0.1
    assert "does better in edits (0.920 against 1.100)" in conclusion.reasons()[0]
