import numpy as np
import pytest

from firstread import label
from firstread.datasets.annotations import NO_REPORT, Annotations, Targets
from firstread.datasets.places import SIDES, stated_places, zone_shares
from firstread.lexicon import Lexicon


def places(finding, text=None, regions=None, labels=None):
    known = Annotations(
        [label(text) if text else NO_REPORT],
        [Targets.of(labels or {}, regions or {})],
        Lexicon.load(),
        np.zeros(1, int),
    )
    found = stated_places(known, [finding])
    side = found.sides[0, 0]
    return SIDES[side] if side >= 0 else None, found.zones[0, 0].tolist()


def box(left, top, right, bottom):
    mask = np.zeros((256, 256), bool)
    mask[top:bottom, left:right] = True
    return mask


UNKNOWN, NONE = [-1] * 3, [0] * 3


@pytest.mark.parametrize(
    ("finding", "text", "side", "zones"),
    [
        ("pleural_effusion", "Small left pleural effusion.", "left", [NONE, UNKNOWN]),
        ("atelectasis", "Bibasilar atelectasis.", "bilateral", [[0, 0, 1], [0, 0, 1]]),
        ("nodule", "Right upper lobe nodule. Nodule at the left base.", "bilateral", [[1, 0, 0], [0, 0, 1]]),
        ("opacity", "Right lower lobe consolidation.", "right", [[0, 0, 1], NONE]),
        ("pneumothorax", "Right pneumothorax. No left pneumothorax.", "right", [UNKNOWN, NONE]),
        ("pleural_effusion", "There is a pleural effusion.", None, [UNKNOWN, UNKNOWN]),
        ("pleural_effusion", "No left pleural effusion.", None, [UNKNOWN, UNKNOWN]),
        ("picc", "Left PICC with its tip in the SVC.", None, [UNKNOWN, UNKNOWN]),
    ],
)
def test_a_report_gives_the_lungs_and_zones_that_it_names(finding, text, side, zones):
    assert places(finding, text) == (side, zones)


def test_a_box_on_the_films_left_is_in_the_right_lung_whatever_the_report_says():
    assert places("mass", "Left lung mass.", {"mass": box(30, 30, 80, 80)}) == ("right", [[1, 0, 0], NONE])
    assert places("opacity", regions={"consolidation": box(30, 170, 230, 200)}, labels={"opacity": 1})[0] == "bilateral"


def test_a_finding_that_a_label_corrects_away_has_no_side():
    assert places("mass", "Left lung mass.", labels={"mass": 0})[0] is None


@pytest.mark.parametrize("grid", [3, 7, 14, 37])
def test_mirroring_a_map_swaps_its_lungs(grid):
    maps = np.random.default_rng(grid).random((4, grid, grid), dtype=np.float32)
    shares = zone_shares(maps)
    assert np.allclose(shares.sum((1, 2)), 1)
    assert np.allclose(zone_shares(maps[..., ::-1]), shares[:, ::-1], atol=1e-6)
