"""Networks as ONNX, in floating point and in 8 bits."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from tests.models.folders import save_encoder
from tests.models.small import small_finder

from firstread.models.encoders import create_backbone
from firstread.models.int8.balancing import balance_channels
from firstread.models.int8.graph import Graph
from firstread.models.int8.quantising import ALL_STAGES, LATER_STAGES, is_convolutional, quantised
from firstread.models.int8.rounding import LEVELS, round_weights
from firstread.models.int8.running import INPUT, OUTPUT
from firstread.models.mavl import Finder
from firstread.models.onnx_files import session_of, to_onnx
from firstread.settings.model import ModelSettings

IMAGES = torch.nn.functional.interpolate(
    torch.rand(40, 1, 8, 8, generator=torch.Generator().manual_seed(0)), 64, mode="bilinear"
)


def error(network, model):
    """On images that nothing was fitted to, as a share of the features' spread."""
    with torch.no_grad():
        exact = network(IMAGES[32:])
    session = session_of(model)
    given = np.concatenate([session.run(None, {INPUT: image[None].numpy()})[0] for image in IMAGES[32:]])
    return (given - exact.numpy()).std() / exact.numpy().std()


@pytest.fixture(scope="module")
def uneven():
    """Plain, grouped and dilated convolutions whose channels differ thirtyfold, and a curved activation."""
    torch.manual_seed(0)
    nn = torch.nn
    network = nn.Sequential(
        *(nn.Conv2d(1, 8, 5, 2, 2, bias=False), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, padding=2, dilation=2, groups=2), nn.SiLU(), nn.Conv2d(16, 8, (1, 3))),
    )
    network[0].weight.data *= torch.logspace(0, 1.5, 8)[:, None, None, None]
    return network, to_onnx(network, IMAGES[:1], INPUT, [OUTPUT])


def graph_of(model):
    return Graph(type(model).FromString(model.SerializeToString()))


def test_balancing_evens_the_channels_and_changes_no_output(uneven):
    network, graph = uneven[0], graph_of(uneven[1])
    balance_channels(graph, IMAGES[:32].numpy())
    assert error(network, graph.model.SerializeToString()) < 1e-5
    name = graph.convolutions[1].input[0]
    ranges = np.max([maps[name].max((0, 2, 3)) for maps in graph.maps([name], IMAGES[:32].numpy())], axis=0)
    assert np.median(ranges) == pytest.approx(ranges.max(), rel=0.05)


def test_rounding_stays_on_the_grid_and_beats_rounding_to_the_nearest(uneven):
    network, ours, nearest = uneven[0], graph_of(uneven[1]), graph_of(uneven[1])
    round_weights(ours, IMAGES[:32].numpy())
    for name in (node.input[1] for node in ours.convolutions):
        step, our_step = (abs(graph[name]).max((1, 2, 3), keepdims=True) / LEVELS for graph in (nearest, ours))
        nearest[name], levels = (nearest[name] / step).round() * step, ours[name] / our_step
        np.testing.assert_allclose(levels, levels.round(), atol=1e-3)
    assert error(network, ours.model.SerializeToString()) < error(network, nearest.model.SerializeToString()) / 2


@pytest.mark.parametrize("architecture", ["resnet10t", "regnety_002"])
def test_the_second_form_is_the_more_exact(architecture):
    backbone = small_finder(architecture=architecture).backbone
    errors = {layers: error(backbone, model) for layers, model in quantised(backbone, IMAGES[:32].numpy())}
    assert is_convolutional(backbone) and 0 < errors[LATER_STAGES] < errors[ALL_STAGES] < 0.1


class Finding(torch.nn.Module):
    def __init__(self, finder):
        super().__init__()
        self.finder = finder

    def forward(self, images):
        found = self.finder.find(self.finder.backbone(images))
        return found.logits, found.heat_maps


@pytest.mark.parametrize(("name", "design"), [("swin", "independent"), ("rad-dino", "paper")])
def test_other_encoders_and_designs_export_for_any_batch(name, design, tmp_path):
    save_encoder(name, tmp_path / name)
    settings = ModelSettings(str(tmp_path / name), image_size=64, width=16, layers=1, design=design)
    network = Finding(Finder.create(settings, create_backbone(settings), ["a"], torch.randn(2, 9, 8)))
    images = torch.rand(3, 1, *[network.finder.backbone.image_size] * 2)
    model = to_onnx(network, images[:2], INPUT, ["logits", "maps"], {0: "N"})
    session = session_of(model.SerializeToString())
    for batch in (images, images[:1]):
        for given, expected in zip(session.run(None, {INPUT: batch.numpy()}), network(batch), strict=True):
            np.testing.assert_allclose(given, expected.detach(), atol=1e-4)


def test_a_transformer_is_not_taken_for_convolutional(tmp_path):
    save_encoder("dinov3", tmp_path / "encoder")
    assert not is_convolutional(create_backbone(ModelSettings(str(tmp_path / "encoder"), image_size=64)))


def test_onnx_runtimes_telemetry_is_off_before_it_can_be_imported():
    program = (
        "import os, sys, firstread.models; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    bare = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", program], env=bare, text=True).split() == ["1", "False"]
