"""Where the weights start, what the objective feeds the network, and how calls are chosen."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file

from firstread.core.errors import FirstreadError
from firstread.models.encoders import create_backbone
from firstread.models.transfer import Transferred
from firstread.settings.finetune import FinetuneSettings, resolve_finetune
from firstread.settings.model import ModelSettings
from firstread.training.augment import warp
from firstread.training.finetuning import Finetuning, LabelledFilms

PRETRAIN = {"learning_rate": 5e-4, "backbone_rate_factor": 0.3}


def pretrained(architecture, stages, size=64, blocks=None):
    """Stands for a model's MAVL network, of which fine-tuning keeps the backbone."""
    settings = ModelSettings(architecture, stages=stages, image_size=size, blocks=blocks)
    return SimpleNamespace(settings=settings, backbone=create_backbone(settings, pretrained=False))


@pytest.fixture(scope="module")
def imagenet(tmp_path_factory):
    """A folder of weights as timm saves them."""
    folder, network = tmp_path_factory.mktemp("imagenet"), timm.create_model("resnet18")
    save_file(network.state_dict(), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"architecture": "resnet18", "pretrained_cfg": network.default_cfg}))
    return str(folder), network


@pytest.mark.parametrize(
    ("start", "origins"), [("model", ["model", "imagenet"]), ("imagenet", ["imagenet"] * 2), ("scratch", [None] * 2)]
)
def test_a_classifier_takes_three_stages_from_its_start_and_the_fourth_from_imagenet(imagenet, start, origins):
    source = pretrained("resnet18", 3)
    network = Transferred.start("classifier", 2, source, imagenet[0], FinetuneSettings(start=start))
    known = {"model": source.backbone.net.state_dict(), "imagenet": imagenet[1].state_dict()}
    for name, weights in network.net.backbone.net.state_dict().items():
        if weights.ndim == 4:
            found = [origin for origin, held in known.items() if name in held and torch.equal(held[name], weights)]
            assert (found or [None]) == [origins[name.startswith("layer4")]], name


def test_imagenet_weights_of_another_architecture_or_from_nowhere_are_an_error(imagenet):
    with pytest.raises(FirstreadError, match="those of a resnet34, and do not match"):
        Transferred.start("classifier", 2, pretrained("resnet34", 3), imagenet[0], FinetuneSettings())
    with pytest.raises(FirstreadError, match=r"finetune\.backbone=FOLDER"):
        Transferred.start("classifier", 2, pretrained("resnet18", 3), None, FinetuneSettings())


@pytest.mark.parametrize("kind", ["classifier", "segmenter"])
def test_a_transformer_keeps_its_blocks_at_another_size_and_reloads(kind, tmp_path):
    source = pretrained("vit_small_patch14_dinov2", 3, size=56, blocks=4)
    network = Transferred.start(kind, 2, source, None, FinetuneSettings(image_size=80, frozen_stages=2)).eval()
    assert torch.equal(network.net.backbone.net.blocks[2].mlp.fc1.weight, source.backbone.net.blocks[2].mlp.fc1.weight)
    network.save(tmp_path)
    images = torch.rand(2, 1, 84, 84)
    assert torch.equal(Transferred.load(tmp_path)(images), network(images))


def objective(recipe, mirror):
    """Three films, each a bright patch on the left that its mask marks."""
    masks = np.zeros((3, 1, 64, 64), np.uint8)
    masks[:, :, 16:48, 12:30] = 1
    films = LabelledFilms(255 * masks[:, 0], np.ones((3, 1), np.int8), np.arange(3), masks)
    settings = FinetuneSettings(augment=recipe, mirror=mirror, decoder_width=8, min_epoch_images=31)
    network = Transferred.start("segmenter", 1, pretrained("resnet18", 1), None, settings)
    return Finetuning(network, films, films, settings)


@pytest.mark.parametrize(("recipe", "mirror"), [("gentle", False), ("crop", False), ("crop", True)])
def test_masks_move_with_their_images_and_flips_are_only_on_request(recipe, mirror):
    tuning = objective(recipe, mirror)
    batch = tuning.load(np.arange(tuning.size), np.random.default_rng(0))
    images, masks = tuning.films.images(batch, 64), warp(batch["masks"].float(), batch["affine"], 64)
    assert tuning.size == 33
    assert ((images > 0.5) == (masks > 0.5)).float().mean() > 0.99
    assert (batch["affine"][:, 0, 0] < 0).any() == mirror


def test_the_paper_preset_is_the_published_recipe():
    for kind, recipe in (("classifier", (60, 256, "mavl")), ("segmenter", (500, 64, "crop"))):
        paper = resolve_finetune(kind, "paper", {}, PRETRAIN).finetune
        assert (paper.epochs, paper.batch_size, paper.augment) == recipe
        assert (paper.learning_rate, paper.weight_decay, paper.final_rate_factor) == (1e-5, 0.02, 1)
        assert (paper.frozen_stages, paper.backbone_rate_factor, paper.decoder_width) == (0, 1, None)


@pytest.mark.parametrize("kind", ["classifier", "segmenter"])
def test_the_backbone_keeps_its_pretraining_rate_unless_it_starts_from_scratch(kind):
    own, scratch = (
        resolve_finetune(kind, "cpu", {"finetune.start": start}, PRETRAIN).finetune for start in ("model", "scratch")
    )
    assert own.learning_rate * own.backbone_rate_factor == pytest.approx(1.5e-4)
    assert (scratch.backbone_rate_factor, scratch.frozen_stages) == (1, 0)
