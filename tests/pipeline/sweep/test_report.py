"""The files that a sweep writes."""

import csv
import html
import re

import numpy as np
import pytest
from tests.evaluation.browser import assert_readable
from tests.pipeline.sweep.made_up import (
    ALPHA,
    BETA,
    GAMMA,
    SIDE,
    concluded,
    drafts,
    plan_of,
    searched,
)

from firstread.pipeline.sweep.choice import Conclusion
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.report import write_results
from firstread.pipeline.sweep.runs import Run, Scores
from firstread.pipeline.sweep.spec import load_sweep_spec
from firstread.pipeline.sweep.summary import levels, ranked
from firstread.settings import resolve_settings


def test_a_report_is_written_where_every_trial_failed_and_for_values_that_look_like_formulas(tmp_path):
    plan = plan_of(tmp_path, space={"model.backbone": ["<b>", r"$\bad$"], "pretrain.withheld": [[], ["mass"]]})
    for score, text in ((None, "No trial has a score"), (0.7, "&lt;b&gt;")):
        write_results(str(tmp_path), plan, concluded(plan, lambda run, score=score: score), {}, [])
        assert text in (tmp_path / "report.html").read_text()
        assert (tmp_path / "best.yaml").exists() == bool(score)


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

    write_results(str(tmp_path), plan, Conclusion.of(trials, plan.baseline), {}, [])
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["done", "done", "done", "failed"]
    assert (rows[0]["alpha"], float(rows[0]["val_auc"])) == ("1.0", pytest.approx(0.8005))
    assert (rows[1]["worse_beyond_noise"], rows[3]["error"]) == ("True", "'=NaN")
    best = resolve_settings(file=tmp_path / "best.yaml")
    assert (best.preset, best.pretrain.alpha, best.pretrain.epochs) == ("demo", 1.0, 3)
    assert (best.pretrain.withheld, best.cluster.workers) == ((), None)
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("Results by alpha", "Results by beta", "&lt;hernia&gt;", "2 of 2 other"))


def page_text(folder):
    return " ".join(
        html.unescape(
            re.sub(r"<style>.*</style>|<[^>]*>", " ", (folder / "report.html").read_text(), flags=re.S)
        ).split()
    )


def test_the_chosen_trial_comes_first_everywhere_with_its_reason_and_what_the_weights_mean(tmp_path):
    plan = SweepPlan(load_sweep_spec("smoke"), None, {}, default_preset="demo")
    search, made = searched(plan, lambda run: 0.8 - run.point[GAMMA] / 50 - run.point[ALPHA] / 50 + run.repeat / 100)
    for run in made:
        run.kept.location = 0.69 if run.point[GAMMA] else 0.03
    write_results(str(tmp_path), plan, Conclusion.of(search.trials(), plan.baseline), {}, [])

    assert resolve_settings(file=tmp_path / "best.yaml").pretrain.gamma == 1
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    assert [row["gamma"] for row in rows[:2]] == ["1.0", "0.0"]
    page = page_text(tmp_path)
    for text in (page, (tmp_path / "best.yaml").read_text()):
        assert "location score (0.690 against 0.030)" in text and "too few seeds" in text
    for name, loss in (("alpha", "contrastive"), ("beta", "supervised"), ("gamma", "location")):
        assert f"{name} weighs the {loss} loss" in page
    assert "cannot tell" in page


@pytest.fixture
def eventful_sweep(tmp_path):
    """Optuna over many settings, with trials that were stopped early, that failed and that were interrupted."""
    space = {key: {"low": 0.03, "high": 3.0, "log": True} for key in (ALPHA, BETA, GAMMA)}
    space |= {"model.backbone": ["resnet50.tv_in1k", "resnet18.a1_in1k"], SIDE: [0.8, 0.9]}
    plan = plan_of(tmp_path, search="optuna", trials=12, stop_early_after=1, space=space)
    random = np.random.default_rng(0)
    search, made = searched(plan, lambda run: 0.7, later=lambda run: drafts(random.uniform(0.9, 1.1)))
    for run in made:
        level = random.uniform(0.7, 0.8)
        run.history = [Scores(epoch, level - 0.1 / epoch, level - 0.2 / epoch, 0.7) for epoch in range(1, 5)]
        run.kept, run.test_sets = run.history[-1], {"key": level - 0.1}
        run.withheld_findings, run.left_out = ["low_lung_volumes"], ["hiatal_hernia"]
    for run, status in zip(made, ["stopped_early"] * 3 + ["failed"] * 2 + ["unfinished"], strict=False):
        run.status, run.drafts, run.history, run.test_sets = status, None, run.history[:2], {}
        run.kept = Scores(2, 0.99, 0.99, 0.99) if status == "stopped_early" else None
        run.error = "/data/J_Smith.png is missing." if status == "failed" else None
    write_results(str(tmp_path), plan, Conclusion.of(search.trials(), plan.baseline), {"ChestX-ray14": "key"}, [])
    return tmp_path


def test_the_page_accounts_for_stopped_failed_and_unfinished_trials(eventful_sweep):
    rows = list(csv.DictReader((eventful_sweep / "trials.csv").read_text().splitlines()))
    assert [row["status"] for row in rows[:9]] == ["done"] * 6 + ["stopped_early"] * 3, "whatever their scores"
    assert {row["worse_beyond_noise"] for row in rows[6:]} == {""}
    page = page_text(eventful_sweep)
    assert "12 trials proposed by Optuna" in page and "their effects are mixed in" in page
    assert "2 trials had a failed run" in page and "stopped with 1 run unfinished" in page
    assert page.count("stopped after epoch 2") == 3
    assert all(f"Results by {name}" in page for name in ("alpha", "beta", "gamma", "backbone", "side_accuracy"))
    assert "J_Smith" not in page and not re.search(r"\b(None|nan)\b", page)


@pytest.mark.parametrize("most", range(4))
@pytest.mark.parametrize("auc", [0.7, None])
def test_results_are_written_wherever_a_sweep_is_stopped(tmp_path, most, auc):
    plan = plan_of(tmp_path, space={ALPHA: [0.1, 1], "labels.epochs": [1]}, seeds=2)
    conclusion = concluded(plan, lambda run: auc, most=most, later=lambda run: drafts())
    write_results(str(tmp_path), plan, conclusion, {"outside": "key"}, [])
    assert (tmp_path / "best.yaml").exists() == bool(auc and most)
    assert ("The same command resumes it" in page_text(tmp_path)) == bool(auc or most < 2)


def test_every_column_prints_on_a4_and_is_in_view_on_a_phone(eventful_sweep):
    assert "hiatal hernia" in assert_readable(eventful_sweep / "report.html")
