import pytest
import torch
from timm.layers import build_sincos2d_pos_embed

from firstread.models.encoders.plain_resnet import DEPTHS, PlainResNet
from firstread.models.encoders.timm_networks import create_network
from firstread.models.mavl.finder import _waves


@pytest.mark.parametrize("architecture", DEPTHS)
@pytest.mark.parametrize("stages", [1, 4])
def test_it_has_timms_weights_in_timms_order_and_gives_the_same_maps_and_gradients(architecture, stages):
    theirs, ours = create_network(architecture, pretrained=False), PlainResNet(architecture, stages)
    theirs.prune_intermediate_layers([stages])
    # A checkpoint names the optimiser's state by this order.
    assert list(ours.state_dict()) == list(theirs.state_dict())
    for own, their in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert own.std().item() == pytest.approx(their.std().item(), rel=0.1)
        their.data += 0.01 * torch.randn_like(their)
    ours.load_state_dict(theirs.state_dict())
    images, options = torch.randn(2, 3, 45, 45), {"stop_early": True, "intermediates_only": True}
    maps = [each.forward_intermediates(images, list(range(stages + 1)), **options) for each in (ours, theirs)]
    assert all(map(torch.equal, *maps))
    assert [level["num_chs"] for level in ours.feature_info] == [each.shape[1] for each in maps[1]]
    for each in maps:
        each[-1].square().sum().backward()
    torch.testing.assert_close(ours.conv1.weight.grad, theirs.conv1.weight.grad)


def test_the_patches_positions_are_the_usual_sines_and_cosines():
    assert torch.equal(_waves(14, 128), build_sincos2d_pos_embed([14, 14], 128, temperature=20))
