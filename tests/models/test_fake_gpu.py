"""Every network's forward pass on tensors that claim to be on a GPU, which shows any that was left on the CPU."""

import numpy as np
import pytest
import torch
from tests.models.folders import TIMM, TRANSFORMERS, save_encoder
from tests.models.small import small_finder
from torch._subclasses.fake_tensor import FakeTensorMode

from firstread.models.encoders import create_backbone
from firstread.models.encoders.timm_networks import spec_of
from firstread.models.ffl import FineHead, Pyramids
from firstread.models.mavl import losses
from firstread.models.pixels import resize
from firstread.models.transfer import Transferred
from firstread.reports import FineLabel
from firstread.settings.finetune import FinetuneSettings
from firstread.settings.model import ModelSettings
from firstread.training.augment import augment, draw_views

GPU = torch.device("cuda:0")
FINDINGS = ["nodule", "pleural_effusion"]
LABELS = [FineLabel.parse(f"anatomical_finding|yes|pleural_effusion|{side}") for side in ("left", "right")]


def on_fake_gpu(network, work, size=64):
    """Runs work(network, images). Only parameters and buffers move, as with `network.to`."""
    mode = FakeTensorMode(allow_non_fake_inputs=True)
    with mode, torch.no_grad():
        for module in network.modules():
            for name, tensor in [*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)]:
                moved = torch.empty(tensor.shape, dtype=tensor.dtype, device=GPU)
                setattr(module, name, torch.nn.Parameter(moved, False) if name in module._parameters else moved)
        outputs = work(network, resize(torch.empty(2, 72, 72, dtype=torch.uint8, device=GPU), size))
    assert {output.device for output in outputs} == {GPU}


def test_a_tensor_left_on_the_cpu_is_caught():
    with pytest.raises(RuntimeError, match="device"):
        on_fake_gpu(torch.nn.Identity(), lambda network, images: [images + torch.ones(64)])


@pytest.mark.parametrize("design", ["independent", "paper"])
def test_mavl_and_its_losses(design):
    def work(finder, images):
        features, truth = finder.backbone(images), torch.zeros(2, 3, dtype=torch.int8, device=GPU)
        answers = finder.train()(features, finder.texts, truth.long(), need_weights=True)
        scores = finder.position_scores(answers.features, finder.position_vectors(finder.texts[0]))
        return [
            finder.contrastive_loss(answers.similarity, truth),
            losses.supervised_loss(answers.logits, truth),
            losses.location_loss(scores, scores > 0),
            *(losses.region_loss(each, each > 0) for each in answers.maps),
            *finder.eval().find(features, finder.texts[:1]),
        ]

    on_fake_gpu(small_finder(FINDINGS, design=design, layers=1, frozen_stages=1), work)


@pytest.mark.parametrize("name", [*TIMM, *TRANSFORMERS])
def test_an_encoder(name, tmp_path):
    save_encoder(name, tmp_path / name)
    backbone = create_backbone(ModelSettings(str(tmp_path / name), frozen_stages=1, image_size=64))
    on_fake_gpu(backbone, lambda network, images: [network(images)], backbone.image_size)


@pytest.mark.parametrize("kind", ["classifier", "segmenter"])
def test_a_fine_tuned_network(kind):
    network = Transferred.start(kind, 2, small_finder(), None, FinetuneSettings(stages=2, decoder_width=8))
    on_fake_gpu(network, lambda network, images: [network.scores(network(images))])


def test_the_fine_label_networks():
    on_fake_gpu(FineHead(LABELS, FINDINGS, 64), lambda head, images: [head(images[:, 0, :2])])
    specs = {"vgg": spec_of("vgg11"), "resnet": spec_of("resnet10t")}
    on_fake_gpu(Pyramids(LABELS, FINDINGS, "", "", specs=specs), lambda network, images: network(images))


@pytest.mark.parametrize("recipe", ["gentle", "mavl"])
def test_augmentation(recipe):
    views = draw_views(recipe, 2, np.random.default_rng(0))

    def work(_, images):
        there = views._make(torch.empty(each.shape, device=GPU) for each in views)
        return [augment(images[:, 0].byte(), there, 32, recipe)]

    on_fake_gpu(torch.nn.Identity(), work)
