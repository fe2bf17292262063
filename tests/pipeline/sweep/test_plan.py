"""A sweep's spec, and the settings of its trials."""

import msgspec
import pytest
from tests.pipeline.sweep.made_up import ALPHA, BETA, GAMMA, SIDE, concluded, drafts, plan_of

from firstread.core.errors import FirstreadError
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.report import best_settings
from firstread.pipeline.sweep.runs import pretraining_part
from firstread.pipeline.sweep.spec import SweepSpec, load_sweep_spec
from firstread.settings import resolve_settings
from firstread.settings.overrides import flatten
from firstread.settings.specs import shipped


@pytest.mark.parametrize("name", shipped("tune"))
def test_shipped_sweeps_load_by_name_under_every_preset(name):
    for preset in ("demo", "cpu", "gpu", "paper"):
        plan = SweepPlan(load_sweep_spec(name), preset, {}, default_preset="cpu")
        weights = {"paper-tables": {ALPHA, BETA}, "drafts": set()}.get(name, {ALPHA, BETA, GAMMA})
        assert pretraining_part(plan.space).keys() == weights


def test_the_papers_tables_share_their_common_point():
    points = SweepPlan(load_sweep_spec("paper-tables"), None, {}, default_preset="cpu").points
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
        ({"space": {ALPHA: [-1]}}, "pretrain.alpha .*-1"),
        ({"space": {ALPHA: 1}}, "needs a list"),
        ({"space": {ALPHA: [1]}, "seed": 2}, "Did you mean 'seeds'"),
        ({"space": {ALPHA: [1]}, "seeds": 0}, "seeds"),
        ({"space": {ALPHA: [1]}, "search": "optuna"}, "`trials`"),
        ({"space": {ALPHA: {"low": 0, "high": 1, "log": True}}, "search": "optuna", "trials": 2}, "above 0"),
        ({"space": {"cluster.workers": [1, 2]}}, "cannot be swept"),
        ({"space": {SIDE: [0.8, 1.2]}}, "side_accuracy .*1.2"),
        ({"space": {"model.width": [64, 100], "model.heads": [4, 8]}}, "model.width is 100"),
        ({"space": {"model.heads": [3, 4]}, "search": "optuna", "trials": 2}, "multiple of 4 and of model.heads"),
        ({"space": {key: list(range(100)) for key in (ALPHA, BETA, GAMMA)}}, "limit is 10,000"),
        ({"space": {ALPHA: [1]}, "changes": {ALPHA: "2"}}, "a flag cannot also set it"),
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
        plan = SweepPlan(spec, None, {}, default_preset="demo")
        conclusion = concluded(plan, lambda run: 0.7, later=lambda run: drafts())
        (tmp_path / "best.yaml").write_text(best_settings(plan, conclusion))
        assert plan.settings(conclusion.chosen.point) == resolve_settings(file=tmp_path / "best.yaml") == base, key


def test_a_swept_preset_and_image_size_bring_their_other_settings_along(tmp_path):
    plan = plan_of(tmp_path, space={"preset": ["cpu", "paper"], "model.image_size": [112]})
    settings = [plan.settings(point) for point in plan.points]
    assert [(each.model.design, each.data.image_size) for each in settings] == [("independent", 128), ("paper", 128)]
