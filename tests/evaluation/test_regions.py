import numpy as np
import pytest

from firstread.evaluation.regions import HEAT, PIXEL_PROBABILITY, SIDE, Located, score_regions


def band(start, stop):
    """Columns of the image, in quarters."""
    mask = np.zeros((SIDE, SIDE), bool)
    mask[:, start * SIDE // 4 : stop * SIDE // 4] = True
    return mask


def located(grid, mask, *, scale=PIXEL_PROBABILITY, finding="lesion", patient="a", drawn=True):
    grid = grid / (grid.sum() if scale is HEAT else 1)
    peak = np.array(np.unravel_index(grid.argmax(), grid.shape))[::-1] / SIDE
    return Located.measure(finding, patient, drawn, grid=grid, peak=peak, mask=mask, scale=scale)


EMPTY = band(0, 0)


def test_predicting_nothing_scores_nothing_however_many_masks_are_empty():
    cases = [located(EMPTY, band(1, 2))] + [located(EMPTY, EMPTY, patient=str(index)) for index in range(9)]
    scores = score_regions(cases, [], PIXEL_PROBABILITY)
    assert (scores["regions"], scores["empty_regions"]) == (1, 9)
    assert scores["dice"] == scores["iou"] == scores["pooled_dice"] == scores["best_on_test"]["dice"] == 0


def test_a_false_alarm_lowers_pooled_dice_but_not_the_mean():
    cases = [located(band(0, 2), band(0, 1)), located(band(0, 1), EMPTY), located(EMPTY, EMPTY)]
    scores = score_regions(cases, [], PIXEL_PROBABILITY)
    assert (scores["dice"], scores["iou"], scores["pooled_dice"]) == (0.6667, 0.5, 0.5)
    assert (scores["pointing_game"], scores["false_alarm_rate"]) == (1, 0.5)


def test_a_heat_map_is_a_false_alarm_only_where_its_finding_is_called():
    cases = [located(band(0, 1), EMPTY, scale=HEAT, drawn=drawn) for drawn in (False, False, False, True)]
    scores = score_regions(cases, [], HEAT)
    assert (scores["false_alarm_rate"], scores["dice"]) == (0.25, None)


@pytest.mark.parametrize(("finding", "source"), [("lesion", "val rows"), ("other", "all val rows")])
def test_the_threshold_is_validations_even_where_another_suits_the_test_set(finding, source):
    grid = 2 * band(0, 1) + band(1, 2)
    validation = [located(grid, band(0, 2), scale=HEAT, finding=finding)] * 10
    entry = score_regions([located(grid, band(0, 1), scale=HEAT)], validation, HEAT)["findings"]["lesion"]
    assert (entry["dice"], entry["best_on_test"]["dice"], entry["threshold_from"]) == (0.6667, 1, source)


def test_all_regions_are_pooled_and_the_mean_weighs_findings_alike():
    hit, miss = located(band(0, 1), band(0, 1)), located(band(0, 1), band(2, 3), finding="other")
    scores = score_regions([hit, hit, hit, miss], [], PIXEL_PROBABILITY)
    assert (scores["pointing_game"], scores["mean_pointing_game"]) == (0.75, 0.5)


def test_two_perfect_regions_are_no_proof_of_a_perfect_model():
    scores = score_regions([located(band(0, 1), band(0, 1), patient=name) for name in "ab"], [], PIXEL_PROBABILITY)
    for name in ("pointing_game", "dice", "mean_dice"):
        assert scores[f"{name}_interval"] == pytest.approx([0.025**0.5, 1], abs=0.001)
