import pytest
import torch

from firstread.core.errors import FirstreadError
from firstread.models.encoders.timm_networks import spec_of
from firstread.models.ffl.pyramid import DilatedBlock, PyramidNetwork, SecondOrderPool


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return PyramidNetwork(5, specs={"vgg": spec_of("vgg16"), "resnet": spec_of("resnet50")})


def test_the_pyramid_joins_the_papers_maps(network):
    with torch.no_grad():
        images = torch.randn(1, 3, 64, 64)
        levels = network.eval().pyramid(images)
        pooled = torch.max_pool2d(network.backbone["vgg"](images)[0], 2)
    assert [level.shape[1:] for level in levels] == [(128 + 256, 16, 16), (256 + 512, 8, 8), (512 + 1024, 4, 4)]
    assert torch.equal(levels[0][:, :128], pooled)


@pytest.mark.parametrize("side", [32, 45])
def test_every_parameter_gets_a_gradient(network, side):
    network.train().zero_grad()
    logits = network(torch.randn(2, 3, side, side))
    logits.square().sum().backward()
    assert logits.shape == (2, 5)
    assert [name for name, parameter in network.named_parameters() if parameter.grad is None] == []


def test_second_order_pooling_is_the_mean_of_squares():
    pool = SecondOrderPool(2, 2)
    pool.weight.data = torch.tensor([[1.0, 1.0], [2.0, -1.0]]).view(2, 2, 1, 1)
    # Two pixels, (1, 3) and (2, -4): the filters give 4, -2 and -1, 8.
    maps = torch.tensor([[1.0, 2.0], [3.0, -4.0]]).view(1, 2, 1, 2)
    assert pool(maps).tolist() == [[(16 + 4) / 2, (1 + 64) / 2]]


def test_a_block_is_dilated_and_its_skip_is_the_identity():
    block, maps = DilatedBlock(8, 32, dropout=0.5).eval(), torch.randn(2, 8, 6, 6)
    convolutions = [layer for layer in block.residual if isinstance(layer, torch.nn.Conv2d)]
    assert [layer.dilation[0] for layer in convolutions] == [1, 2, 4]
    torch.nn.init.zeros_(convolutions[-1].weight)
    assert torch.allclose(block(maps), torch.group_norm(block.narrow(maps), 16).relu(), atol=1e-6)


def test_a_backbone_of_the_wrong_family_is_refused():
    with pytest.raises(FirstreadError, match=r"labels\.vgg is 'resnet18'"):
        PyramidNetwork(5, "resnet18", "resnet18", specs=dict.fromkeys(("vgg", "resnet"), spec_of("resnet18")))
