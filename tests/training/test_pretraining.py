import numpy as np
import pytest
import torch
from tests.models.small import small_finder

import firstread
from firstread.datasets.annotations import NO_REPORT, Annotations, Targets
from firstread.lexicon import Lexicon
from firstread.models.mavl.losses import side_loss
from firstread.reports.triplets import POSITIONS
from firstread.settings.training import PretrainSettings
from firstread.training.augment import augment, draw_views, is_mirrored
from firstread.training.films import Films
from firstread.training.pretraining import Pretraining
from firstread.training.regions import patch_regions
from firstread.training.sampling import Sampler
from firstread.training.supervision import Supervision

FINDINGS = ("pleural_effusion", "pneumothorax", "nodule", "cardiomegaly")
REPORTS = ["Left pleural effusion. No pneumothorax.", "Probable right apical pneumothorax.", "The lungs are clear."] * 8
PIXELS = np.random.default_rng(0).integers(256, size=(len(REPORTS), 72, 72), dtype=np.uint8)


def known(texts, targets=None, sites=None):
    reports = [firstread.label(text) if text else NO_REPORT for text in texts]
    return Annotations(
        reports, targets or [Targets()] * len(texts), Lexicon.load(), np.array(sites or [0] * len(texts))
    )


def objective(settings=None, withheld=(), annotations=None, weights=None, seen=(), **model):
    settings = settings or PretrainSettings(sampled_findings=2)
    split = Films(PIXELS, settings.augment), Supervision(annotations or known(REPORTS), FINDINGS, settings)
    positions, finder = torch.randn(len(POSITIONS), 24), small_finder(FINDINGS, **model)
    finder.seen.copy_(torch.tensor([name in seen for name in FINDINGS]))
    return Pretraining(finder, positions, split, split, settings, withheld, weights).train()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 1]]),
        ({"uncertain": "skip", "unmentioned": "skip"}, [[1, 0, -1, -1, 0], [-1, -1, -1, -1, 0], [-1, -1, -1, -1, 1]]),
    ],
)
def test_truth_follows_the_settings(changes, expected):
    assert objective(PretrainSettings(**changes)).taught.truth[:3].tolist() == expected


def test_a_merely_possible_finding_is_skipped():
    reports = known(["Nodule cannot be excluded.", "Nodule versus scarring."])
    assert Supervision(reports, ["nodule"], PretrainSettings()).truth.tolist() == [[-1, 0], [1, 0]]


def test_a_report_that_only_compares_teaches_nothing():
    taught = Supervision(known(["No interval change."]), FINDINGS, PretrainSettings())
    assert taught.truth.tolist() == [[-1] * 5]


@pytest.mark.parametrize("model", [{}, {"design": "paper", "patch_positions": False}, {"frozen_stages": 2}])
def test_every_trained_parameter_gets_a_gradient(model):
    training = objective(**model)
    losses = training(training.load(np.arange(6), np.random.default_rng(0)))
    losses["loss"].backward()
    assert all(losses[name] > 0 for name in ("contrastive", "supervised", "location"))
    assert [name for name, each in training.named_parameters() if each.requires_grad and each.grad is None] == []


def test_a_flip_swaps_the_side_and_the_region():
    training = objective(PretrainSettings(sampled_findings=None))
    batch = training.load(np.arange(0, len(REPORTS), 3), np.random.default_rng(0))
    mirrored = is_mirrored(batch["affine"]).tolist()
    assert set(mirrored) == {True, False}
    for flipped, positions, region in zip(mirrored, batch["positions"][:, 0], batch["regions"][:, 0], strict=True):
        assert [POSITIONS[at] for at in positions.nonzero()] == ["right_pleura" if flipped else "left_pleura"]
        # The patient's left is on the right of an unflipped film.
        columns = region.view(4, 4).any(0).tolist()
        assert any(columns) and not any(columns[2:] if flipped else columns[:2])


def test_findings_without_cases_or_withheld_are_not_trained():
    training = objective(withheld=["pneumothorax"])
    assert training.finder.seen.tolist() == [True, False, False, False]
    assert training.rows.tolist() == [0, 4]


def test_a_withheld_finding_without_validation_cases_is_listed_as_left_out():
    assert objective().left_out_of_validation() == []
    assert objective(withheld=["pneumothorax", "nodule"]).left_out_of_validation() == ["nodule"]


def test_sampling_always_asks_for_the_present_findings():
    training = objective()
    batch = training.load(np.arange(len(REPORTS)), np.random.default_rng(0))
    assert batch["truth"].gather(1, batch["asked"]).eq(1).sum() == batch["truth"].eq(1).sum() == len(REPORTS)


def test_a_painted_nodule_is_labelled_where_the_view_shows_it():
    training = objective(PretrainSettings(painted_nodules=1, sampled_findings=None), image_size=224)
    training.films.pixels = np.zeros((len(REPORTS), 256, 256), np.uint8)
    training.seen[2], training.rows, training.learnable = True, np.arange(5), np.ones(5, bool)
    batch = training.load(np.arange(len(REPORTS)), np.random.default_rng(0))
    assert batch["truth"][:, 2].all() and not batch["truth"][:, -1].any()
    for image, region, positions in zip(
        training.films.images(batch, 224)[:, 0], batch["regions"][:, 2], batch["positions"][:, 2], strict=True
    ):
        y, x = divmod(image.argmax().item(), 224)
        assert region.view(14, 14)[y // 16, x // 16] and region.sum() < 9
        assert POSITIONS[positions.nonzero().item()].startswith("right" if x < 112 else "left")
    assert not training.films.pixels.any() and not training.taught.truth[:, 2].any()


def chest():
    """Two dark lungs in a bright body, with a fine texture."""
    y, x = np.mgrid[:256, :256] / 256
    lungs = ((abs(x - 0.5) - 0.2) / 0.14) ** 2 + ((y - 0.45) / 0.3) ** 2 < 1
    return (200 - 110 * lungs + np.random.default_rng(0).integers(-9, 9, lungs.shape)).astype(np.uint8)


def test_the_side_loss_follows_a_flip_and_wants_both_lungs_for_a_bilateral_finding():
    training = objective(PretrainSettings(sampled_findings=None, side_weight=1))
    batch = training.load(np.arange(0, len(REPORTS), 3), np.random.default_rng(0))
    on_right, left = batch["on_right"], batch["lungs"][:, :1]
    assert on_right[:, 0].tolist() == (~is_mirrored(batch["affine"])).tolist()
    in_left, in_right = ((half / half.sum(1, keepdim=True))[:, None] for half in (~on_right, on_right))
    even, both = (in_left + in_right) / 2, torch.ones_like(left)
    assert side_loss(in_left, on_right, left) < 0.01 and side_loss(in_right, on_right, left) > 5
    assert side_loss(even, on_right, both) < 0.01 and side_loss(in_left, on_right, both) > 2
    assert side_loss(in_left, on_right, -both) == 0


def test_varied_views_are_softer_sharper_and_noisier_than_the_film():
    pixels, views = torch.from_numpy(np.stack([chest()] * 60)), draw_views("varied", 60, np.random.default_rng(0))
    varied, plain = (augment(pixels, views, 224, recipe).diff().abs().median(-1)[0] for recipe in ("varied", "gentle"))
    roughness = varied.mean((1, 2)) / plain.mean((1, 2))
    assert roughness.min() < 0.5 and roughness.max() > 2 and torch.isclose(roughness, torch.ones(()), 0.01).any()


def test_every_position_that_names_a_part_of_the_film_has_a_region():
    covered = patch_regions(torch.eye(2, 3)[None], 14)[0].any(1)
    assert {name for name, has in zip(POSITIONS, covered, strict=True) if not has} == {"unspecified", "other", "rib"}


@pytest.mark.parametrize("recipe", ["gentle", "mavl", "crop", "ffl"])
def test_the_picture_is_mirrored_exactly_where_its_view_says_so(recipe):
    ramp = torch.linspace(40, 180, 64).byte().expand(40, 64, 64)
    views = draw_views(recipe, 40, np.random.default_rng(0))
    images = augment(ramp, views, 32, recipe)
    assert images.min() >= 0 and images.max() <= 1
    assert (images[:, 0, 16, 12] > images[:, 0, 16, 20]).equal(is_mirrored(views.affine))


def test_a_box_draws_the_map_to_its_patches_and_follows_a_flip():
    corner = np.pad(np.ones((64, 64), bool), ((0, 192), (0, 192)))
    targets = [Targets.of({}, {"nodule": corner}), Targets({"nodule": 0})] * 12
    training = objective(PretrainSettings(sampled_findings=None), annotations=known([None] * 24, targets))
    batch = training.load(np.arange(0, 24, 2), np.random.default_rng(0))
    mirrored = is_mirrored(batch["affine"]).tolist()
    assert set(mirrored) == {True, False}
    assert [region.nonzero().ravel().tolist() for region in batch["regions"][:, 0]] == [[3 * flip] for flip in mirrored]


def test_a_sites_prevalence_is_given_to_the_loss_and_need_not_be_learnt():
    labels = [1, 0, 0, 0] * 3 + [1, 1, 1, 0] * 3
    annotations = known([None] * 24, [Targets({"nodule": label}) for label in labels], [0] * 12 + [1] * 12)
    batch = objective(PretrainSettings(sampled_findings=None), annotations=annotations).load(
        np.array([0, 12]), np.random.default_rng(0)
    )
    assert batch["offsets"][:, 0].tolist() == pytest.approx([0, 2 * np.log(9.5 / 3.5)])


def test_a_continued_model_keeps_its_findings_and_is_held_to_its_own_scores_for_them():
    annotations = known([None] * 24, [Targets({"nodule": number % 2}) for number in range(24)])
    training = objective(PretrainSettings(sampled_findings=None), annotations=annotations, seen=["cardiomegaly"])
    assert training.seen.tolist() == [False, False, True, True]
    batch = training.load(np.arange(4), np.random.default_rng(0))
    assert (batch["teacher"] >= 0).all(0).tolist() == [False, True, False]
    assert training(batch)["distillation"] > 0


def test_an_epoch_shows_each_image_as_often_as_its_weight_says():
    weights, random = np.array([2, 0, 1, 0.5, 0.5, 1.25, 0.75]), np.random.default_rng(0)
    sampler = Sampler(weights)
    epochs = np.array([np.bincount(sampler.images(np.arange(sampler.size), random), minlength=7) for _ in range(2000)])
    assert (sampler.size, {*map(tuple, epochs[:, :3].tolist())}) == (6, {(2, 0, 1)})
    assert epochs.mean(0) == pytest.approx(weights, abs=0.05)
