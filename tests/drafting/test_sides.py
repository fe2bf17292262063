import msgspec
import numpy as np
import pytest

from firstread.datasets.places import SIDES, Places
from firstread.drafting.sides import PLACES, MapSummary, SideRule
from firstread.lexicon import Lexicon
from firstread.settings.drafts import DraftSettings

FINDINGS = ["pleural_effusion", "cardiomegaly"]


def cases(count, noise, seed=0):
    """Effusions whose maps are hot at the base of their own side, or elsewhere in a `noise` share of them."""
    random = np.random.default_rng(seed)
    sides = random.integers(3, size=count)
    shown = np.where(random.random(count) < noise, random.integers(3, size=count), sides)
    maps = random.random((count, 2, 14, 14), dtype=np.float32) / 100
    maps[shown != 1, 0, 11, 3] += 10
    maps[shown != 0, 0, 11, 10] += 10
    lungs = np.full((count, 2, 2), -1)
    lungs[:, 0] = np.stack([sides != 1, sides != 0], -1)
    zones = np.where(lungs[..., None] < 0, -1, lungs[..., None] * [0, 0, 1])
    return {"probabilities": np.full((count, 2), 0.8), "maps": MapSummary.of(maps), "truth": Places(lungs, zones)}


def fitted(count, noise, patients=None):
    return SideRule.fit(
        lexicon=Lexicon.load(),
        findings=FINDINGS,
        patients=np.arange(count) if patients is None else patients,
        sites=np.zeros(count, int),
        settings=DraftSettings(),
        **cases(count, noise),
    )


def said(rule, test, stated):
    given = rule.sides(test["probabilities"], test["maps"])
    pairs = zip(given[:, 0], test["truth"].sides[:, 0], strict=True)
    return [side == SIDES[true] for row, true in pairs if (side := rule.choose(row, stated=stated))]


def test_maps_that_show_the_side_give_it_with_its_zone():
    rule, test = msgspec.convert(msgspec.to_builtins(fitted(200, 0)), SideRule), cases(300, 0, seed=1)
    assert said(rule, test, stated=True) == [True] * 300
    places = rule.places(test["probabilities"], test["maps"])
    left = dict(zip(PLACES, places[test["truth"].sides[:, 0] == 1, 0].mean(0), strict=True))
    assert {name for name, probability in left.items() if probability > 0.1} == {"left", "left_lower"}
    assert left["left_lower"] <= left["left"] <= 0.8
    assert not places[:, 1].any()


@pytest.mark.parametrize("noise", [0.1, 0.3, 0.6, 1.0])
def test_a_side_is_given_only_as_far_as_it_is_right(noise):
    rule, test = fitted(400, noise), cases(2000, noise, seed=1)
    for stated, accuracy in ((True, 0.88), (False, 0.75)):
        right = said(rule, test, stated)
        assert sum(right) >= accuracy * len(right)
    assert bool(said(rule, test, stated=False)) == (noise < 0.5)


def test_too_few_patients_validate_no_side():
    assert fitted(19, 0) is None
    assert fitted(200, 0, patients=np.arange(200) % 10) is None


def test_no_side_is_given_against_the_peak():
    maps = np.zeros((1, 2, 14, 14), np.float32)
    maps[..., :7], maps[..., 3, 10] = 1, 1.1
    rule = fitted(200, 0)
    assert rule.choose(rule.sides(np.full((1, 2), 0.9), MapSummary.of(maps))[0, 0], stated=False) is None
