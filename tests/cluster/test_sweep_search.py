"""A sweep's planning, search and conclusions, with made-up scores in place of training."""

import csv
import math
from itertools import islice

import msgspec
import numpy as np
import pytest
import yaml
from scipy.stats import tukey_hsd

from firstread.cluster.specs import shipped
from firstread.cluster.sweep.noise import Noise, verdicts
from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.report import best_settings, write_results
from firstread.cluster.sweep.runs import DraftScores, Run, Scores, pretraining_part
from firstread.cluster.sweep.search import Search
from firstread.cluster.sweep.spec import SweepSpec, load_sweep_spec
from firstread.cluster.sweep.summary import levels, ranked
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.settings import resolve_settings
from firstread.settings.overrides import flatten

ALPHA, BETA, GAMMA = "pretrain.alpha", "pretrain.beta", "pretrain.gamma"
SIDE = "drafts.side_accuracy"


def plan_of(folder, changes=None, **fields):
    (folder / "sweep.yaml").write_text(yaml.safe_dump(fields, sort_keys=False))
    return Plan(load_sweep_spec(str(folder / "sweep.yaml")), None, changes or {}, default_preset="demo")


def finish(run, seen, withheld=None, location=0.5):
    run.status, run.kept = "done", Scores(1, seen, withheld, location)
    run.history = [run.kept]
    return run


def identify(point, repeat):
    return f"{storage.fingerprint(pretraining_part(point), repeat)}-{storage.fingerprint(point)}"


def searched(plan, score, earlier=None, most=math.inf, f1=None):
    """The search after at most so many runs, and those that it made. A score of None is a failure."""
    search, made = Search(plan, identify, earlier or {}), []
    for phase in (search.listed, lambda: search.proposed(lambda point: True), search.repeats):
        for run in phase():
            if len(made) == most:
                return search, made
            made.append(run)
            if score(run) is None:
                run.status = "failed"
            else:
                finish(run, score(run)).drafts = f1 and DraftScores(f1(run), 0.5, 0.01)
    return search, made


@pytest.mark.parametrize("name", shipped("tune"))
def test_shipped_sweeps_load_by_name_under_every_preset(name):
    for preset in ("demo", "cpu", "gpu", "paper"):
        plan = Plan(load_sweep_spec(name), preset, {}, default_preset="cpu")
        weights = {"paper-tables": {ALPHA, BETA}, "drafts": set()}.get(name, {ALPHA, BETA, GAMMA})
        assert pretraining_part(plan.space).keys() == weights


def test_the_papers_tables_share_their_common_point():
    points = Plan(load_sweep_spec("paper-tables"), None, {}, default_preset="cpu").points
    pairs = [(point[ALPHA], point[BETA]) for point in points]
    assert pairs == [(0.1, 1), (0.25, 1), (0.5, 1), (1, 1), (0.1, 0.1), (0.1, 0.5), (0.1, 1.5)]


def test_values_take_their_settings_type_however_yaml_read_them(tmp_path):
    plan = plan_of(
        tmp_path, space={"pretrain.learning_rate": ["1e-3", 0.001], "model.texts": ["aspects", "definition"]}
    )
    assert [list(point.values()) for point in plan.points] == [[0.001, "aspects"], [0.001, "definition"]]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "space"),
        ({"space": {}}, "no setting to vary"),
        ({"space": {"alpha": [1]}}, "Did you mean 'pretrain.alpha'"),
        ({"space": {ALPHA: [-1]}}, "pretrain.alpha is -1"),
        ({"space": {ALPHA: 1}}, "needs a list"),
        ({"space": {ALPHA: [1]}, "seed": 2}, "Did you mean 'seeds'"),
        ({"space": {ALPHA: [1]}, "seeds": 0}, "seeds"),
        ({"space": {ALPHA: [1]}, "search": "optuna"}, "`trials`"),
        ({"space": {ALPHA: {"low": 0, "high": 1, "log": True}}, "search": "optuna", "trials": 2}, "above 0"),
        ({"space": {"cluster.workers": [1, 2]}}, "cannot be swept"),
        ({"space": {SIDE: [0.8, 1.2]}}, "side_accuracy is 1.2"),
        ({"space": {"model.width": [64, 100], "model.heads": [4, 8]}}, "model.width is 100"),
        ({"space": {"model.heads": [3, 4]}, "search": "optuna", "trials": 2}, "multiple of 4 and of model.heads"),
        ({"space": {key: list(range(100)) for key in (ALPHA, BETA, GAMMA)}}, "limit is 10,000"),
        ({"space": {ALPHA: [1]}, "changes": {ALPHA: "2"}}, "a flag cannot fix it"),
    ],
)
def test_a_wrong_spec_names_its_field(tmp_path, fields, message):
    with pytest.raises(FirstreadError, match=message):
        plan_of(tmp_path, **fields)


@pytest.mark.parametrize("search", ["grid", "one_at_a_time", "optuna"])
def test_every_setting_but_the_clusters_can_be_swept_and_run_accepts_the_best(tmp_path, search):
    base = resolve_settings("demo")
    for key, value in flatten(msgspec.to_builtins(base)).items():
        if key.startswith("cluster."):
            continue
        spec = SweepSpec({key: [value]}, search, trials=1 if search == "optuna" else None)
        plan = Plan(spec, None, {}, default_preset="demo")
        (run,) = searched(plan, lambda run: 0.7)[1]
        (tmp_path / "best.yaml").write_text(best_settings(plan, ranked([run])[0]))
        assert plan.settings(run.point) == resolve_settings(file=tmp_path / "best.yaml") == base, key


def test_a_swept_preset_and_image_size_bring_their_other_settings_along(tmp_path):
    plan = plan_of(tmp_path, space={"preset": ["cpu", "paper"], "model.image_size": [112]})
    settings = [plan.settings(point) for point in plan.points]
    assert [(each.model.design, each.data.image_size) for each in settings] == [("independent", 128), ("paper", 128)]


def test_optuna_proposes_only_values_that_go_together(tmp_path):
    space = {"model.stages": [1, 2], "model.frozen_stages": {"low": 0, "high": 2}}
    made = searched(plan_of(tmp_path, search="optuna", trials=9, space=space), lambda run: 0.7)[1]
    assert sorted(tuple(run.point.values()) for run in made) == [(1, 0), (1, 1), (2, 0), (2, 1), (2, 2)]


def test_optuna_leaves_a_region_that_fails_and_waits_for_a_point_that_is_not_ready(tmp_path):
    plan = plan_of(tmp_path, search="optuna", trials=30, space={ALPHA: {"low": 0, "high": 10}})
    made = searched(plan, lambda run: 0.7 - run.point[ALPHA] / 100 if run.point[ALPHA] < 3 else None)[1]
    assert sum(run.status == "failed" for run in made[10:]) < 10, "at random, 14 of these 20 would fail"
    answers = iter([False, False, True])
    proposed = Search(plan, identify, {}).proposed(lambda point: next(answers))
    assert [run and run.point for run in islice(proposed, 3)] == [None, None, made[0].point]


def test_later_settings_rank_by_f1_within_a_pretraining_and_share_its_seeds(tmp_path):
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 1], SIDE: [0.6, 0.8, 0.9]}, seeds=3, repeat_best=1)

    def f1(run):
        # Seeds move F1 far more than the setting does, but they move it alike for all.
        effect = {0.6: 0, 0.8: 0.02, 0.9: 0.0199}[run.point[SIDE]] + run.point[SIDE] * run.repeat / 500
        return 0.5 - run.point[ALPHA] / 5 + run.repeat / 10 + effect

    search, made = searched(plan, lambda run: 0.6 + run.point[ALPHA] / 5 - run.repeat / 100, f1=f1)
    assert [run.point[ALPHA] for run in made[:2]] == [0.1, 1], "no run waits while another could start"
    trials = ranked(search.runs.values())
    assert [(*trial.point.values(), len(trial.runs)) for trial in trials] == [
        (1, 0.9, 3), (1, 0.8, 3), (1, 0.6, 3), (0.1, 0.8, 1), (0.1, 0.9, 1), (0.1, 0.6, 1),
    ]  # fmt: skip
    assert (Noise.of_auc(trials).freedom, Noise.of_f1(trials).freedom) == (2, 4)
    assert verdicts(trials) == [None, False, True, True, True, True]
    assert len(levels(ALPHA, trials, None)[1].values()) == 3, "a shared pretraining counts once"

    write_results(str(tmp_path), plan, trials, {}, [])
    best = next(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    assert (best["side_accuracy"], float(best["val_f1"])) == ("0.9", pytest.approx(0.4217))
    assert "Results by side_accuracy" in (tmp_path / "report.html").read_text()


def test_a_report_is_written_where_every_trial_failed_and_for_values_that_look_like_formulas(tmp_path):
    plan = plan_of(tmp_path, space={"model.backbone": ["<b>", r"$\bad$"], "pretrain.withheld": [[], ["mass"]]})
    for score, text in ((None, "No trial has a score"), (0.7, "&lt;b&gt;")):
        write_results(str(tmp_path), plan, ranked(searched(plan, lambda run, score=score: score)[1]), {}, [])
        assert text in (tmp_path / "report.html").read_text()
        assert (tmp_path / "best.yaml").exists() == bool(score)


def test_optuna_closes_in_on_the_best_value_and_resumes_within_its_budget(tmp_path):
    space = {ALPHA: {"low": 0.01, "high": 100, "log": True}, "model.layers": {"low": 1, "high": 3}}
    plan = plan_of(tmp_path, search="optuna", trials=30, space=space | {"pretrain.augment": ["none", "gentle"]})

    def score(run):
        return 0.9 - abs(math.log10(run.point[ALPHA] / 5)) / 10

    stopped, first = searched(plan, score, most=12)
    resumed, rest = searched(plan, score, stopped.runs)
    assert len({run.id for run in first + rest}) == len(first + rest) == len(resumed.runs) == 30
    assert all(type(run.point["model.layers"]) is int for run in rest)
    assert np.median([score(run) for run in rest]) > np.median([score(run) for run in first[:10]])
    assert searched(plan, score, resumed.runs)[1] == []


def test_optuna_ends_when_a_small_space_is_used_up(tmp_path):
    plan = plan_of(tmp_path, search="optuna", trials=9, space={ALPHA: [0.1, 0.5, 1]})
    assert sorted(run.point[ALPHA] for run in searched(plan, lambda run: 0.7)[1]) == [0.1, 0.5, 1]


def test_only_the_best_get_more_seeds_and_only_a_failed_run_is_made_again(tmp_path):
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 0.5, 1]}, seeds=3, repeat_best=1)
    search, made = searched(plan, lambda run: 0.9 - abs(run.point[ALPHA] - 0.5))
    assert [(run.point[ALPHA], run.repeat) for run in made] == [(0.1, 0), (0.5, 0), (1, 0), (0.5, 1), (0.5, 2)]
    made[2].status = "failed"
    assert searched(plan, lambda run: 0.1, search.runs)[1] == [made[2]]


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
    assert verdicts(trials) == [None, *expected]


def test_results_hold_the_papers_tables_and_settings_that_run_accepts(tmp_path):
    fixed = {ALPHA: 0.1, BETA: 1, "pretrain.epochs": "3", "pretrain.withheld": ["nodule"], "cluster.workers": 2}
    plan = plan_of(tmp_path, search="one_at_a_time", space={ALPHA: [0.1, 1], BETA: [0.5, 1]}, set=fixed, seeds=2)
    search, made = searched(plan, lambda run: 0.6 + run.point[ALPHA] / 5 + run.repeat / 1000)
    made[0].left_out = ["<hernia>"]
    trials = ranked([*search.runs.values(), Run("x", {ALPHA: 0.1, BETA: 9.0}, 0, status="failed", error="=NaN")])
    by_beta = levels(BETA, trials, plan.baseline)
    assert [(level.label, level.mean()) for level in by_beta] == [
        (label, pytest.approx(0.6205)) for label in ("0.5", "1")
    ]

    write_results(str(tmp_path), plan, trials, {}, [])
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["done", "done", "done", "failed"]
    assert (rows[0]["alpha"], float(rows[0]["val_auc"])) == ("1.0", pytest.approx(0.8005))
    assert (rows[1]["worse_beyond_noise"], rows[3]["error"]) == ("True", "'=NaN")
    best = resolve_settings(file=tmp_path / "best.yaml")
    assert (best.preset, best.pretrain.alpha, best.pretrain.epochs) == ("demo", 1.0, 3)
    assert (best.pretrain.withheld, best.cluster.workers) == ((), None)
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("Results by alpha", "Results by beta", "&lt;hernia&gt;", "2 of 2 other"))
