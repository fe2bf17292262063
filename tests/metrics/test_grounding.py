import numpy as np
import pytest

from firstread.metrics.grounding import Areas, dice, enlarge, iou, points_inside


def test_dice_and_iou_worked_by_hand():
    values, mask = np.zeros((4, 4)), np.zeros((4, 4), bool)
    values[0], values[1, :2], mask[:2, :2] = 0.5, 0.9, True
    areas = Areas.sweep(values, mask, np.array([0.5, 0.9, 1.0]))
    assert dice(*areas).tolist() == [8 / 10, 4 / 6, 0]
    assert iou(*areas).tolist() == [4 / 6, 2 / 4, 0]


def test_an_empty_mask_has_no_dice_whatever_is_predicted():
    areas = Areas.sweep(np.full((4, 4), 0.5), np.zeros((4, 4), bool), np.array([0.1, 0.9]))
    assert np.isnan([dice(*areas), iou(*areas)]).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_sweep_equals_cutting_at_each_level(seed):
    random = np.random.default_rng(seed)
    values, mask, levels = random.random((9, 7)).round(1), random.random((9, 7)) < 0.3, np.arange(11) / 10
    areas = Areas.sweep(values, mask, levels)
    assert areas.predicted.tolist() == [(values >= level).sum() for level in levels]
    assert areas.overlap.tolist() == [(values[mask] >= level).sum() for level in levels]


def test_a_peak_is_x_then_y_and_may_lie_on_the_far_edge():
    top_right = np.array([[False, True], [False, False]])
    assert points_inside(np.array([1.0, 0.0]), top_right)
    assert not points_inside(np.array([0.0, 1.0]), top_right)


def test_an_enlarged_cell_is_centred_on_the_area_that_it_covers():
    grid = np.zeros((4, 4))
    grid[1, 2] = 1
    large = enlarge(grid, 60, 20)
    assert large.shape == (20, 60)
    assert np.unravel_index(large.argmax(), large.shape) == (7, 37)
