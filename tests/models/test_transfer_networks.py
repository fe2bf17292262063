import math

import pytest
import torch

from firstread.models.encoders import BackboneSpec, create_backbone
from firstread.models.transfer.classifier import PooledClassifier, classification_loss
from firstread.models.transfer.resunet import ResUNet, segmentation_loss
from firstread.settings.model import ModelSettings


def backbone(architecture, stages, size, frozen=0):
    settings = ModelSettings(stages=stages, image_size=size, frozen_stages=frozen)
    return create_backbone(settings, BackboneSpec(architecture, (0.5,) * 3, (0.25,) * 3))


def test_resunet_on_resnet50_has_the_papers_steps():
    network, seen = ResUNet(backbone("resnet50", 3, 32), 1).eval(), []
    for step in network.steps:
        step.register_forward_hook(
            lambda _, given, maps: seen.append((maps.shape[2], maps.shape[1], given[1].shape[1]))
        )
    with torch.no_grad():
        assert network(torch.rand(1, 1, 32, 32)).shape == (1, 1, 32, 32)
    assert network.bridge[0].weight.shape == (1024, 1024, 3, 3)
    assert seen == [(4, 512, 512), (8, 256, 256), (16, 128, 64), (32, 64, 3)]


@pytest.mark.parametrize("build", [PooledClassifier, ResUNet])
@pytest.mark.parametrize(
    "shape",
    [
        ("resnet18", 3, 50, 0),
        ("resnet18", 4, 64, 2),
        ("resnet18", 1, 32, 0),
        ("vit_small_patch14_dinov2", 5, 60, 0),
        ("vit_tiny_patch16_224", 2, 32, 1),
    ],
)
def test_every_trained_parameter_gets_a_gradient_on_any_backbone(build, shape):
    network = build(backbone(*shape), 2)
    side = network.backbone.image_size
    maps = network(torch.rand(2, 1, side, side))
    maps.square().sum().backward()
    assert maps.shape == (2, 2, *[side if build is ResUNet else network.backbone.grid] * 2)
    assert [name for name, each in network.named_parameters() if each.requires_grad and each.grad is None] == []


def test_the_classifiers_logits_are_a_linear_layer_on_the_average():
    network, images = PooledClassifier(backbone("resnet18", 4, 64), 3).eval(), torch.rand(2, 1, 64, 64)
    assert torch.allclose(network(images).mean((2, 3)), network.classify(network.backbone(images).mean(1)), atol=1e-6)


def test_segmentation_loss_by_hand():
    # Two images of two pixels, and a third whose mask is unknown. Over the batch: overlap 1.3, predicted 1.6, true 2.
    probabilities = torch.tensor([0.8, 0.2, 0.5, 0.1, 0.9, 0.9]).view(3, 1, 1, 2)
    masks, known = torch.tensor([1, 0, 1, 0, 0, 0]).view(3, 1, 1, 2), torch.tensor([[True], [True], [False]])
    losses = segmentation_loss(probabilities.logit(), masks, known)
    entropy, dice = -math.log(0.8 * 0.8 * 0.5 * 0.9) / 4, 1 - (2 * 1.3 + 1) / (1.6 + 2 + 1)
    assert [loss.item() for loss in losses.values()] == pytest.approx([entropy + dice, entropy, dice])


def test_segmentation_loss_of_empty_masks_is_finite_and_punishes_a_false_alarm():
    empty, known = torch.zeros(1, 1, 2, 2), torch.tensor([[True]])
    assert segmentation_loss(empty - 30, empty, known)["loss"].item() == pytest.approx(0, abs=1e-6)
    assert segmentation_loss(empty, empty, known)["loss"].item() == pytest.approx(math.log(2) + 1 - 1 / 3)


def test_classification_loss_by_hand_skips_unknown_labels():
    maps = torch.tensor([[0.8, 0.3], [0.99, 0.4]]).logit().view(2, 2, 1, 1)
    labels = torch.tensor([[1, 0], [-1, 1]], dtype=torch.int8)
    assert classification_loss(maps, labels)["loss"].item() == pytest.approx(-math.log(0.8 * 0.7 * 0.4) / 3)
    assert classification_loss(maps, torch.full_like(labels, -1))["loss"].item() == 0
