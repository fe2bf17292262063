"""Which runs a sweep makes, with made-up scores in place of training."""

import math
from itertools import islice

import numpy as np
from tests.pipeline.sweep.made_up import ALPHA, GAMMA, SIDE, drafts, finish, identify, plan_of, searched

from firstread.pipeline.sweep.runs import load_runs
from firstread.pipeline.sweep.search import Search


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


def test_a_damaged_record_is_named_and_its_run_made_again(tmp_path, capsys):
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 0.5, 1]})
    made = searched(plan, lambda run: 0.7)[1]
    for run in made:
        run.save(str(tmp_path))
    for run, content in zip(made, ['{"id": "', "[]"], strict=False):
        (tmp_path / "runs" / run.id / "run.json").write_text(content)
    again = searched(plan, lambda run: 0.7, load_runs(str(tmp_path)))[1]
    assert [run.id for run in again] == [run.id for run in made[:2]]
    assert f"{made[0].id}/run.json is damaged" in capsys.readouterr().err


def test_optuna_steers_later_settings_towards_fewer_edits_and_not_a_higher_f1(tmp_path):
    plan = plan_of(tmp_path, search="optuna", trials=20, space={SIDE: {"low": 0.5, "high": 0.99}})

    def later(run):
        return drafts(edits=2 - run.point[SIDE], f1=1 - run.point[SIDE])

    made = searched(plan, lambda run: 0.7, later=later)[1]
    assert np.median([run.point[SIDE] for run in made[10:]]) > 0.85


def test_the_further_seeds_go_first_to_the_trial_that_would_be_chosen(tmp_path):
    search = Search(plan_of(tmp_path, space={GAMMA: [0, 1]}, seeds=2, repeat_best=1), identify, {})
    blind, locating = search.listed()
    finish(blind, 0.79, location=0.03)
    finish(locating, 0.77, location=0.69)
    assert [(run.point, run.repeat) for run in search.repeats()] == [({GAMMA: 1}, 1)]
