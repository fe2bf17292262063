import shutil
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tests.models.folders import MEAN, STD, TIMM, TRANSFORMERS, save_encoder

from firstread.core.errors import FirstreadError
from firstread.models import encoders
from firstread.models.encoders import Backbone, BackboneSpec, create_backbone
from firstread.models.mavl import Finder
from firstread.models.preload import check_encoders
from firstread.models.transfer import Transferred
from firstread.settings import PRESETS, resolve_settings
from firstread.settings.backbones import backbone_defaults
from firstread.settings.finetune import FinetuneSettings
from firstread.settings.model import ModelSettings

close = torch.testing.assert_close


def films(network):
    return torch.rand(2, 1, network.image_size, network.image_size, generator=torch.Generator().manual_seed(0))


def without_gradient(network):
    return [name for name, each in network.named_parameters() if each.requires_grad and each.grad is None]


def from_folder(name, folder, **changes):
    saved = save_encoder(name, folder)
    return saved, ModelSettings(str(folder), **{"image_size": 60, "width": 16} | changes)


@pytest.mark.parametrize("name", [*TIMM, *TRANSFORMERS])
def test_an_encoder_trains_is_stored_and_is_fine_tuned_without_its_folder(name, tmp_path):
    _, settings = from_folder(name, tmp_path / "encoder", frozen_stages=1)
    finder = Finder.create(settings, create_backbone(settings), ["a"], torch.randn(2, 9, 8))
    shutil.rmtree(tmp_path / "encoder")
    backbone, images = finder.backbone, films(finder.backbone)
    assert backbone.grid == 4 and (name == "resnet" or backbone.image_size == 4 * backbone.strides[-1])

    before = {key: value.clone() for key, value in backbone.state_dict().items()}
    finder.train()(backbone(images), finder.texts).logits.sum().backward()
    assert without_gradient(backbone) == []
    torch.optim.SGD(finder.parameters(), 0.1).step()
    changed = [not value.equal(before[key]) for key, value in backbone.state_dict().items()]
    assert any(changed)
    with torch.no_grad():
        trained = backbone.eval().maps(backbone.normalise(images), [backbone.frozen_maps - 1])
        expected = finder.eval().find(backbone(images))
        finder.save(tmp_path)
        backbone.load_state_dict(before)
        close(backbone.maps(backbone.normalise(images), [backbone.frozen_maps - 1]), trained)

        loaded = Finder.load(tmp_path).with_findings(["a"], finder.texts)
        close(loaded.find(loaded.backbone(images)), expected, rtol=0, atol=0)
    assert str(tmp_path) not in (tmp_path / "network.json").read_text()

    for kind in ("classifier", "segmenter"):
        # Below 112 pixels, the windows of a Swin are cut to the image.
        size = None if name == "swin" else 96
        tuning = FinetuneSettings(stages=3, frozen_stages=2, image_size=size, decoder_width=16)
        network = Transferred.start(kind, 2, loaded, None, tuning)
        maps = network(films(network))
        maps.sum().backward()
        assert maps.shape[2] == (network.image_size if kind == "segmenter" else network.net.backbone.grid)
        assert without_gradient(network) == []
        (tmp_path / kind).mkdir()
        network.save(tmp_path / kind)
        close(Transferred.load(tmp_path / kind)(films(network)), network.eval()(films(network)), rtol=0, atol=0)


@pytest.mark.parametrize("frozen", [0, 1, 3])
def test_a_timm_transformer_is_kept_whole_however_much_is_frozen(frozen, tmp_path):
    saved, settings = from_folder("vit", tmp_path / "vit", frozen_stages=frozen)
    backbone = create_backbone(settings).eval()
    saved.set_input_size((56, 56))
    close(backbone(films(backbone)), saved.forward_features((films(backbone) - MEAN) / STD)[:, 5:])
    assert [not block.norm1.weight.requires_grad for block in backbone.net.blocks].count(True) == 2 * frozen


def test_the_image_half_of_a_pair_of_encoders_keeps_its_weights(tmp_path):
    saved, settings = from_folder("hf-siglip", tmp_path / "pair", image_size=224)
    backbone = create_backbone(settings).eval()
    close(backbone(films(backbone)), saved.vision_model(backbone.normalise(films(backbone))).last_hidden_state)


def test_a_transformers_network_that_shrinks_its_maps_ends_with_its_third_stage(tmp_path):
    saved, settings = from_folder("hf-convnext", tmp_path / "net")
    backbone = create_backbone(settings).eval()
    stages = saved(backbone.normalise(films(backbone)), output_hidden_states=True).hidden_states
    close(backbone(films(backbone)), stages[-2].flatten(2).mT)


@torch.no_grad()
def test_dinov2_from_the_hub_gives_the_patches_that_its_own_processor_and_network_give():
    name = "facebook/dinov2-with-registers-small"
    backbone = create_backbone(ModelSettings(name, frozen_stages=3, image_size=45))
    pixels = (films(backbone) * 255).byte()
    processor = transformers.AutoImageProcessor.from_pretrained(name, do_resize=False, do_center_crop=False)
    tokens = transformers.AutoModel.from_pretrained(name)(**processor(pixels.repeat(1, 3, 1, 1), return_tensors="pt"))
    close(backbone(pixels / 255), tokens.last_hidden_state[:, 5:], rtol=1e-3, atol=1e-3)
    assert (backbone.image_size, backbone.spec.blocks, backbone.has_trunk) == (42, 12, True)


@torch.no_grad()
def test_vgg_from_the_hub_gives_its_last_map_at_a_16th():
    backbone = create_backbone(ModelSettings("timm/vgg16.tv_in1k", image_size=32))
    last_convolution = backbone.net.features[28]
    assert (backbone.strides, backbone.width, last_convolution.out_channels) == ([1, 2, 4, 8, 16], 512, 512)
    expected = backbone.net.features[:30](backbone.normalise(films(backbone)))
    close(backbone(films(backbone)), expected.flatten(2).mT)


def test_a_transformer_is_cut_only_on_request_and_a_stored_one_stays_as_it_was_cut(tmp_path):
    _, settings = from_folder("rad-dino", tmp_path / "net")
    assert [len(create_backbone(replace(settings, blocks=n)).net.encoder.layer) for n in (None, 4)] == [6, 4]
    stored_by_0_2 = BackboneSpec("vit_tiny_patch16_224", (0.5,) * 3, (0.5,) * 3)
    assert len(create_backbone(ModelSettings(stages=2), stored_by_0_2).net.blocks) == 2


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("rad-dino", {"blocks": 7}, "model.blocks is 7, but dinov2 has only 6"),
        ("vit", {"stages": 7}, "model.stages is 7, .* has only 6"),
        ("densenet", {"stages": 5}, "model.stages is 5, but densenet121 has only 4"),
        ("convnext", {"blocks": 2}, "Shorten convnext_atto with model.stages"),
    ],
)
def test_a_cut_that_cannot_be_made_is_refused(name, changes, message, tmp_path):
    with pytest.raises(FirstreadError, match=message):
        create_backbone(from_folder(name, tmp_path / "net", **changes)[1])


def test_nothing_that_a_folder_lacks_is_made_up(tmp_path):
    _, settings = from_folder("rad-dino", folder := tmp_path / "net")
    weights = load_file(folder / "model.safetensors")
    save_file({key: value for key, value in weights.items() if ".3." not in key}, folder / "model.safetensors")
    with pytest.raises(FirstreadError, match="weights are missing"):
        create_backbone(settings)
    (folder / "preprocessor_config.json").unlink()
    with pytest.raises(FirstreadError, match=r"preprocessor_config\.json"):
        create_backbone(settings)
    transformers.BertConfig().save_pretrained(folder)
    with pytest.raises(FirstreadError, match="not that of an image model"):
        create_backbone(settings)


def test_a_new_kind_is_one_module_and_one_line(tmp_path, monkeypatch):
    class Patches(Backbone):
        def maps(self, images, indices):
            return [self.net(images)]

    kind = SimpleNamespace(
        describe=lambda name, config: BackboneSpec("patches", (0.5,), (0.25,)) if "mine" in config else None,
        build=lambda settings, spec, weights: Patches(torch.nn.Conv2d(1, 8, 16, 16), spec, settings, [16], 64),
    )
    monkeypatch.setitem(sys.modules, "mine", kind)
    monkeypatch.setitem(encoders.KINDS, "mine", "mine")
    (tmp_path / "config.json").write_text('{"mine": 1}')
    settings = ModelSettings(str(tmp_path), stages=1)
    finder = Finder.create(settings, create_backbone(settings), ["a"], torch.randn(2, 9, 8))
    finder.save(tmp_path)
    close(Finder.load(tmp_path).backbone(films(finder.backbone)), finder.backbone(films(finder.backbone)))


def test_the_papers_pyramid_encoders_are_checked_before_any_work(tmp_path):
    settings = resolve_settings("paper", {"labels.vgg": str(tmp_path / "absent")})
    with pytest.raises(FirstreadError, match="absent' could not be loaded"):
        check_encoders(settings)
    assert check_encoders(PRESETS["cpu"]) == [PRESETS["cpu"].model.backbone, PRESETS["cpu"].model.text_encoder]


@pytest.mark.parametrize(
    ("preset", "changes", "expected"),
    [
        ("cpu", {}, {"model.frozen_stages": 3, "pretrain.cached_views": 2, "pretrain.backbone_rate_factor": 0.15}),
        ("cpu", {"model.frozen_stages": "2"}, {"pretrain.backbone_rate_factor": 0.15}),
        ("cpu", {"model.backbone": "resnet50.tv_in1k"}, {}),
        (
            "demo",
            {"model.stages": "12", "pretrain.cached_views": 0, "pretrain.backbone_rate_factor": 1},
            {"model.frozen_stages": 12},
        ),
        ("gpu", {}, {"model.frozen_stages": 0}),
        ("gpu", {"model.frozen_stages": 3}, {"pretrain.cached_views": 2}),
    ],
)
def test_a_preset_adapts_to_another_encoder_where_the_user_has_not_chosen(preset, changes, expected):
    changes = {"model.backbone": "microsoft/rad-dino"} | changes
    assert backbone_defaults(PRESETS[preset].model, PRESETS[preset].pretrain, changes) == pytest.approx(expected)


def test_a_resnet_in_a_folder_keeps_the_preset(tmp_path):
    save_encoder("resnet", tmp_path / "image")
    assert (
        backbone_defaults(PRESETS["cpu"].model, PRESETS["cpu"].pretrain, {"model.backbone": tmp_path / "image"}) == {}
    )
