from math import exp, log

import pytest
import torch

from firstread.models.mavl import independent, losses, paper


def test_supervised_loss_averages_over_the_pairs_that_are_not_skipped():
    logits, truth = torch.tensor([[0.0, log(3), 50.0]]), torch.tensor([[1, 0, -1]])
    assert losses.supervised_loss(logits, truth).item() == pytest.approx((log(2) + log(4)) / 2)


def test_paper_contrastive_loss_divides_by_images_times_findings():
    scores = torch.tensor([[3.0, 1.0], [2.0, 1.0]]).log()[..., None]
    truth = torch.tensor([[1, -1], [0, 1]])
    image_to_text, text_to_image = -log(3 / 4) - log(1 / 3), -log(3 / 5) - log(1 / 2)
    expected = (image_to_text + text_to_image) / 4
    assert paper.contrastive_loss(scores, truth).item() == pytest.approx(expected)
    assert paper.contrastive_loss(scores.repeat(1, 1, 9), truth).item() == pytest.approx(expected)


def test_a_positive_competes_with_negatives_alone():
    scores = torch.tensor([[3.0, 5.0, 1.0], [2.0, 7.0, 4.0]]).log()[..., None]
    truth = torch.tensor([[1, 1, 0], [0, -1, 0]])
    first, second = -log(3 / 4) - log(3 / 5), -log(5 / 6)
    assert independent.contrastive_loss(scores, truth).item() == pytest.approx((first + second) / 2)


def test_location_loss_is_one_positive_against_seven_negatives():
    scores, present = torch.zeros(1, 2, 51), torch.zeros(1, 2, 51, dtype=torch.bool)
    scores[0, 0, [4, 9]], present[0, 0, [4, 9]] = 2.0, True
    assert losses.location_loss(scores, present).item() == pytest.approx(-log(exp(2) / (exp(2) + 7)))


def test_region_loss_is_the_log_of_the_share_inside():
    maps = torch.tensor([[0.1, 0.15, 0.75], [0.5, 0.25, 0.25]])
    regions = torch.tensor([[True, True, False], [False, False, False]])
    assert losses.region_loss(maps, regions).item() == pytest.approx(log(4), abs=1e-3)


@pytest.mark.parametrize("filler", [0, -1])
def test_a_batch_without_positives_has_finite_losses_and_gradients(filler):
    scores, truth = torch.randn(2, 3, 9, requires_grad=True), torch.full((2, 3), filler)
    nowhere = torch.zeros(2, 3, 9, dtype=torch.bool)
    empty = [
        independent.contrastive_loss(scores, truth),
        paper.contrastive_loss(scores, truth),
        losses.location_loss(scores, nowhere),
        losses.region_loss(scores.softmax(-1), nowhere),
    ]
    assert [each.item() for each in empty] == [0, 0, 0, 0]
    (sum(empty) + losses.supervised_loss(scores[..., 0], truth)).backward()
    assert scores.grad.isfinite().all()
