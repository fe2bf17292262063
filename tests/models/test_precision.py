"""Inference in 16 bits against fp32."""

import pytest
import torch
from tests.images.files import phantom

from firstread.models.encoders import BackboneSpec, create_backbone
from firstread.models.pixels import normalise, resize
from firstread.models.precision import computing_in, inferred
from firstread.settings import PRESETS

CPU = torch.device("cpu")


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_pretrained_features_stay_close_to_those_in_fp32(dtype):
    """With real weights: random ones have none of the fine differences that bf16 loses."""
    backbone, images = create_backbone(PRESETS["cpu"].model).eval(), resize(torch.tensor(phantom(0))[None], 96)
    with torch.no_grad():
        exact = backbone(images)
        backbone.fix_for_inference(dtype)
        with computing_in(dtype, CPU):
            assert (backbone(images) - exact).norm() / exact.norm() < 0.01


def test_only_an_image_that_overflows_is_done_again_in_fp32():
    layer = torch.nn.Linear(1, 1, bias=False)
    layer.weight.data.fill_(1000.1)
    (outputs,) = inferred(lambda values: [layer(values)], torch.tensor([[1.0], [1000.0]]), torch.float16)
    assert outputs.ravel().tolist() == pytest.approx([1000, 1_000_100], rel=1e-6)


def test_normalising_equals_the_plain_form_and_lays_channels_last():
    spec, images = BackboneSpec("resnet18", (0.4, 0.5, 0.6), (0.2, 0.3, 0.4)), torch.rand(2, 1, 5, 7)
    mean, std = (torch.tensor(values).view(3, 1, 1) for values in (spec.mean, spec.std))
    torch.testing.assert_close(normalise(images, spec.mean, spec.std), (images - mean) / std)
    assert normalise(images, spec.mean, spec.std).is_contiguous(memory_format=torch.channels_last)
