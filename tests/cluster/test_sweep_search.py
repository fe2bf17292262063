"""A sweep's planning, search and conclusions, with made-up scores in place of training."""

import csv
import math

import numpy as np
import pytest
import yaml
from scipy.stats import tukey_hsd

from firstread.cluster.specs import shipped
from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.report import write_results
from firstread.cluster.sweep.runs import Run, Scores
from firstread.cluster.sweep.search import Search
from firstread.cluster.sweep.spec import load_sweep_spec
from firstread.cluster.sweep.summary import Noise, levels, ranked, trails
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.settings import resolve_settings

ALPHA, BETA, GAMMA = "pretrain.alpha", "pretrain.beta", "pretrain.gamma"


def plan_of(folder, changes=None, **fields):
    (folder / "sweep.yaml").write_text(yaml.safe_dump(fields, sort_keys=False))
    return Plan(load_sweep_spec(str(folder / "sweep.yaml")), None, changes or {}, default_preset="demo")


def finish(run, seen, withheld=None, location=0.5):
    run.status, run.kept = "done", Scores(1, seen, withheld, location)
    run.history = [run.kept]
    return run


def searched(plan, score, earlier=None, most=math.inf):
    """The search after at most so many runs, and those that it made."""
    search, made = Search(plan, storage.fingerprint, earlier or {}), []
    for phase in (search.first_runs, search.repeats):
        for run in phase():
            if len(made) == most:
                return search, made
            made.append(finish(run, score(run)))
    return search, made


@pytest.mark.parametrize("name", shipped("tune"))
def test_shipped_sweeps_load_by_name_under_every_preset(name):
    for preset in ("demo", "cpu", "gpu", "paper"):
        plan = Plan(load_sweep_spec(name), preset, {}, default_preset="cpu")
        assert plan.spec.space.keys() == ({ALPHA, BETA} if name == "paper-tables" else {ALPHA, BETA, GAMMA})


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
        ({"space": {"drafts.side_accuracy": [0.8]}}, "acts after pretraining"),
        ({"space": {key: list(range(100)) for key in (ALPHA, BETA, GAMMA)}}, "limit is 10,000"),
        ({"space": {ALPHA: [1]}, "changes": {ALPHA: "2"}}, "--set cannot fix it"),
    ],
)
def test_a_wrong_spec_names_its_field(tmp_path, fields, message):
    with pytest.raises(FirstreadError, match=message):
        plan_of(tmp_path, **fields)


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
        finish(Run("", {ALPHA: level}, repeat), float(auc))
        for level, sample in enumerate(samples)
        for repeat, auc in enumerate(sample)
    )
    expected = tukey_hsd(*(trial.aucs for trial in trials)).pvalue[0, 1:] < 0.05
    assert trails(trials, Noise.of(trials)) == [None, *expected]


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

    write_results(str(tmp_path), plan, trials, {}, synthetic=True)
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["done", "done", "done", "failed"]
    assert (rows[0]["alpha"], float(rows[0]["val_auc"])) == ("1.0", pytest.approx(0.8005))
    assert (rows[1]["worse_beyond_noise"], rows[3]["error"]) == ("True", "'=NaN")
    best = resolve_settings(file=tmp_path / "best.yaml")
    assert (best.preset, best.pretrain.alpha, best.pretrain.epochs) == ("demo", 1.0, 3)
    assert (best.pretrain.withheld, best.cluster.workers) == ((), None)
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("Results by alpha", "Results by beta", "&lt;hernia&gt;", "2 of the 2 other"))
