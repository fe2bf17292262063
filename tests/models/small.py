"""Small networks with random weights."""

import torch

from firstread.models.encoders import BackboneSpec, create_backbone
from firstread.models.mavl import Finder
from firstread.settings.model import ModelSettings


def small_finder(findings=("a", "b", "c", "d"), architecture="resnet10t", **changes):
    torch.manual_seed(0)
    settings = ModelSettings(**{"image_size": 64, "width": 16, **changes})
    backbone = create_backbone(settings, BackboneSpec(architecture, (0.5,) * 3, (0.25,) * 3))
    finder = Finder.create(settings, backbone, findings, torch.randn(len(findings) + 1, settings.slots, 24))
    finder.seen[:2] = True
    return finder.eval()
