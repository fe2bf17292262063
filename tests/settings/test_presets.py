import pytest

from firstread.core.errors import FirstreadError
from firstread.settings import PRESETS, resolve_settings


def test_flags_override_a_file_which_overrides_its_preset(tmp_path):
    file = tmp_path / "best.yaml"
    file.write_text("preset: paper\npretrain:\n  alpha: 0.7\n  epochs: 3\nmodel.layers: 2\n")
    settings = resolve_settings(None, ["pretrain.epochs=5", "pretrain.learning_rate=3e-4"], file)
    assert (settings.preset, settings.model.layers, settings.model.width) == ("paper", 2, 256)
    assert (settings.pretrain.alpha, settings.pretrain.epochs, settings.pretrain.learning_rate) == (0.7, 5, 3e-4)


@pytest.mark.parametrize(
    ("flag", "name", "expected"),
    [
        ("pretrain.withheld=nodule, mass", "withheld", ("nodule", "mass")),
        ("pretrain.withheld=[nodule]", "withheld", ("nodule",)),
        ("pretrain.sampled_findings=none", "sampled_findings", None),
        ("pretrain.augment=none", "augment", "none"),
        ("pretrain.alpha=.5", "alpha", 0.5),
        ("pretrain.alpha = 1", "alpha", 1.0),
    ],
)
def test_values_are_read_as_typed(flag, name, expected):
    assert getattr(resolve_settings("cpu", [flag]).pretrain, name) == expected


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("pretrain.epoch=3", "Did you mean 'pretrain.epochs'"),
        ("alpha=3", "Did you mean 'pretrain.alpha'"),
        ("pretrain.epochs=many", "pretrain.epochs cannot be 'many'"),
        ("pretrain.epochs=0", "pretrain.epochs cannot be '0'.*>= 1"),
        ("pretrain.alpha=nan", "pretrain.alpha cannot be 'nan'"),
        ("pretrain.source_weights=1,-2", "source_weights cannot be.*>= 0"),
        ("data.val_fraction=nan", "must be above 0"),
        ("model.design=new", "one of independent, paper"),
        ("model.width=30", "multiple of 4"),
        ("pretrain.epochs", "has no '='"),
        ("preset=gpus", "Did you mean 'gpu'"),
    ],
)
def test_a_wrong_setting_is_named(flag, message):
    with pytest.raises(FirstreadError, match=message):
        resolve_settings(None, [flag])


def test_one_image_size_sets_the_other():
    assert resolve_settings("gpu", ["model.image_size=512"]).data.image_size == 585
    assert resolve_settings("gpu", ["data.image_size=512"]).model.image_size == 448


def test_the_gpu_preset_trains_all_of_resnet_50_to_stage_3():
    model = PRESETS["gpu"].model
    assert (model.backbone, model.stages, model.frozen_stages, model.image_size) == ("resnet50.tv_in1k", 3, 0, 224)
