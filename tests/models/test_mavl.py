import pytest
import torch
from tests.models.small import small_finder
from torch import nn

from firstread.core.errors import FirstreadError
from firstread.models.encoders import create_backbone
from firstread.models.encoders.timm_networks import create_network
from firstread.models.mavl import Finder
from firstread.models.mavl.decoder import Attention, QuickDropout
from firstread.models.mavl.paper import AttentionPool
from firstread.settings.model import ModelSettings

IMAGES = torch.rand(3, 1, 64, 64, generator=torch.Generator().manual_seed(1))
close = torch.testing.assert_close


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def stock_attention(query, key_weight, key_bias, value_weight, value_bias, heads):
    width = query.in_features
    stock = nn.MultiheadAttention(width, heads, batch_first=True).double()
    stock.in_proj_weight.copy_(torch.cat([query.weight, key_weight, value_weight]))
    stock.in_proj_bias.copy_(torch.cat([query.bias, key_bias, value_bias]))
    return stock


def test_attention_equals_the_stock_module_fused_or_not():
    ours = Attention(16, 4, 0.0).double()
    (keys, values), (key_bias, value_bias) = ours.key_value.weight.chunk(2), ours.key_value.bias.chunk(2)
    stock = stock_attention(ours.query, keys, key_bias, values, value_bias, 4)
    stock.out_proj = ours.output
    queries, patches = torch.randn(1, 5, 16).double(), torch.randn(3, 7, 16).double()
    expected, weights = stock(queries.expand(3, -1, -1), patches, patches)
    close(ours(queries, patches)[0], expected)
    close(ours(queries, patches, need_weights=True), (expected, weights))


def test_the_folded_pool_equals_attention_among_all_tokens():
    pool = AttentionPool(patches=6, width=16, output_width=16).double()
    stock = stock_attention(pool.query, pool.key.weight, torch.randn(16), pool.value.weight, pool.value.bias, 8)
    stock.out_proj = pool.output
    features = torch.randn(2, 6, 16).double()
    tokens = torch.cat([features.mean(1, keepdim=True), features], 1) + pool.positions
    close(pool(features), stock(tokens, tokens, tokens)[0][:, 0])


def test_a_score_depends_on_no_other_finding_and_no_other_image():
    finder = small_finder()
    features = finder.backbone(IMAGES)
    together = finder(features, finder.texts, need_weights=True)
    alone = finder(features[1:2], finder.texts[2:3], need_weights=True)
    for name in (
        "logits",
        "similarity",
    ):
        close(getattr(alone, name)[0, 0], getattr(together, name)[1, 2])
    close([each[0, 0] for each in alone.maps], [each[1, 2] for each in together.maps])
    asked = torch.tensor([[3, 0], [1, 2], [4, 1]])
    close(finder(features, finder.texts, asked).logits, together.logits.gather(1, asked))


def test_in_the_papers_design_findings_see_each_other_but_described_ones_change_nothing():
    finder = small_finder(design="paper", patch_positions=False)
    features = finder.backbone(IMAGES)
    assert not torch.allclose(finder(features, finder.texts[:1]).logits, finder(features, finder.texts).logits[:, :1])
    with_new = finder.find(features, torch.randn(2, 9, 24))
    assert with_new.logits.shape == (3, 6)
    close(with_new.logits[:, :4], finder.find(features).logits)


@pytest.mark.parametrize(("positions", "same"), [(True, False), (False, True)])
def test_shuffling_patches_matters_only_with_positions(positions, same):
    finder = small_finder(patch_positions=positions)
    features = finder.backbone(IMAGES)
    scores = [finder(each, finder.texts).logits for each in (features, features.flip(1))]
    assert torch.allclose(*scores, atol=1e-5) == same


@pytest.mark.parametrize("design", ["independent", "paper"])
def test_an_unseen_finding_is_scored_against_the_healthy_chest(design):
    finder = small_finder(design=design)
    features = finder.backbone(IMAGES)
    cosines, found = finder(features, finder.texts).similarity, finder.find(features)
    close(found.logits[:, 3].sigmoid(), (cosines[:, 3] - cosines[:, 4]).sigmoid().mean(-1))
    close(finder.find(features, finder.texts[3:4]).logits[:, 4], found.logits[:, 3])
    close(found.aspects.sum(-1), torch.ones(3, 4))
    close(found.heat_maps.sum((2, 3)), torch.ones(3, 4))


def test_the_definition_alone_gives_one_query_a_finding():
    finder = small_finder(texts="definition")
    assert finder.find(finder.backbone(IMAGES)).aspects.shape == (3, 4, 1)


@pytest.mark.parametrize(("architecture", "grid"), [("resnet26", 4), ("vit_tiny_patch16_224", 4)])
def test_a_saved_network_loads_with_the_same_answers_and_folds_exactly(tmp_path, architecture, grid):
    finder = small_finder(architecture=architecture, frozen_stages=2)
    finder.train().backbone(IMAGES)
    expected = finder.eval().find(finder.backbone(IMAGES))
    finder.save(tmp_path)
    loaded = Finder.load(tmp_path)
    loaded.backbone.fix_for_inference(torch.float32)
    assert not any(isinstance(module, nn.BatchNorm2d) for module in loaded.modules())
    close(loaded.find(loaded.backbone(IMAGES)), expected, atol=1e-4, rtol=1e-4)
    assert expected.heat_maps.shape == (3, 4, grid, grid)


def test_frozen_stages_keep_their_weights_and_statistics():
    backbone = small_finder(frozen_stages=2).train().backbone
    before = {name: value.clone() for name, value in backbone.state_dict().items()}
    backbone(IMAGES)
    changed = {name.split(".")[1] for name, value in backbone.state_dict().items() if not value.equal(before[name])}
    trained = {name.split(".")[1] for name, value in backbone.named_parameters() if value.requires_grad}
    assert changed == trained == {"layer3"}


def test_an_encoder_loads_from_a_folder(tmp_path):
    from timm.models._hub import save_for_hf

    original = create_network("resnet10t", pretrained=False)
    save_for_hf(original, tmp_path, safe_serialization=True)
    backbone = create_backbone(ModelSettings(backbone=str(tmp_path)))
    close(backbone.net.layer3[0].conv1.weight, original.layer3[0].conv1.weight)


def test_an_unknown_encoder_is_named_in_the_error():
    with pytest.raises(FirstreadError, match="'resnet5000' could not be loaded"):
        create_backbone(ModelSettings(backbone="resnet5000"))


def test_with_other_findings_it_keeps_what_it_learnt_and_trains_on(tmp_path):
    small_finder(frozen_stages=2).save(tmp_path)
    finder = Finder.load(tmp_path)
    texts = torch.cat([torch.randn(1, 9, 24), finder.texts[[1, 3, 4]]])
    wider = finder.with_findings(["new", "b", "d"], texts)
    assert wider.seen.tolist() == [False, True, False] and finder.findings == list("abcd")
    close(wider.find(wider.backbone(IMAGES)).logits[:, 1:], finder.find(finder.backbone(IMAGES)).logits[:, [1, 3]])
    wider.save(tmp_path)
    for frozen, trained in ((None, {"layer3"}), (1, {"layer2", "layer3"})):
        again = Finder.load(tmp_path, frozen).train()
        with torch.enable_grad():
            again(again.backbone(IMAGES), again.texts).logits.sum().backward()
        assert {name.split(".")[1] for name, p in again.backbone.named_parameters() if p.grad is not None} == trained


def test_quick_dropout_drops_its_share_of_values_independently_and_keeps_the_mean():
    torch.manual_seed(0)
    drop, ones = QuickDropout(0.1), torch.ones(100_001, 7)
    kept = drop(ones)
    assert kept.unique().tolist() == pytest.approx([0, 1 / 0.9], abs=1e-4)
    assert (kept.flatten()[:700_000].view(-1, 4) == 0).float().mean(0).tolist() == pytest.approx([0.1] * 4, abs=0.004)
    assert (kept.T.corrcoef() - torch.eye(7)).abs().max() < 0.02
    assert torch.equal(drop.eval()(ones), ones)


def test_bf16_leaves_a_readings_cosines_as_they_are():
    finder = small_finder()
    features = finder.backbone(IMAGES)
    exact = finder(features, finder.texts).similarity
    with torch.autocast("cpu", torch.bfloat16):
        assert torch.equal(finder(features, finder.texts).similarity, exact)
