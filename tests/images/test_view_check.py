from pathlib import Path

import numpy as np
import pytest
from benchmarks import bench_view_check as bench
from benchmarks.bench_view_check import photographs_and_noise, refused
from tests.images.files import phantom

from firstread.core.errors import FirstreadError
from firstread.images.changes import CHANGES
from firstread.images.film import Edge, squash
from firstread.images.laterals import sorted_by_view
from firstread.images.view_check import FILE, INVERTED, LATERAL, TURNED, UNFAMILIAR, ViewCheck


@pytest.fixture(scope="module")
def films():
    return np.stack([squash(phantom(seed), 128) for seed in range(160)])


def sideways(films):
    """Stands in for laterals: a second, consistent and lopsided kind of film."""
    return 255 - films.transpose(0, 2, 1)


@pytest.fixture(scope="module")
def check(films):
    return ViewCheck.fit(films[:60], films[:0])


@pytest.fixture(scope="module")
def with_laterals(films):
    return ViewCheck.fit(films[:40], sideways(films[40:80]))


@pytest.mark.parametrize("count", [1, 5])
def test_a_few_films_are_enough(films, count):
    check = ViewCheck.fit(films[:count], films[:0])
    assert not refused(check, films[60:]).any()
    assert refused(check, np.concatenate([photographs_and_noise(), 255 - films[60:70], sideways(films[60:70])])).all()


def test_a_refusal_names_its_cause(check, with_laterals, films):
    fresh = films[120:140]
    assert set(check.verdicts(fresh)) == {(None, ())}
    assert set(check.refusals(255 - fresh)) == {INVERTED}
    assert {cause for turns in (1, 2, 3) for cause in check.refusals(np.rot90(fresh, turns, (1, 2)))} == {TURNED}
    assert set(check.refusals(photographs_and_noise())) == {UNFAMILIAR}
    assert set(with_laterals.refusals(np.concatenate([sideways(fresh), sideways(fresh)[:, :, ::-1]]))) == {LATERAL}


@pytest.mark.parametrize("name", ["sharpening", "noise", "half_resolution", "tilt"])
def test_an_export_s_changes_bring_no_refusal_or_warning(check, films, name):
    assert set(check.verdicts(np.array([CHANGES[name].apply(film) for film in films[120:140]]))) == {(None, ())}


@pytest.mark.parametrize(
    ("edge", "box"),
    [("left", (34, 0, 128, 128)), ("top", (0, 36, 128, 128)), ("right", (0, 0, 94, 128)), ("bottom", (0, 0, 128, 80))],
)
def test_the_edge_that_cuts_into_the_lungs_is_named(check, films, edge, box):
    verdicts = check.verdicts(np.array([squash(film, 128, box) for film in films[120:]]))
    assert verdicts.count((None, (Edge(edge),))) >= 36


@pytest.mark.parametrize(
    ("untagged", "tagged", "wrongly"), [(10, 0, 0), (75, 0, 0), (6, 54, 6), (0, 0, 0), (0, 0, 40), (5, 0, 0)]
)
def test_views_are_told_apart_whatever_the_tags_say(films, untagged, tagged, wrongly):
    frontals = np.concatenate([films[wrongly:], sideways(films[:untagged])])
    front, side = sorted_by_view(frontals, np.concatenate([sideways(films[100 : 100 + tagged]), films[:wrongly]]))
    assert np.array_equal(front, films[wrongly:])
    assert len(side) == (untagged + tagged if untagged + tagged >= 10 else 0)


def test_a_check_that_learns_on_keeps_what_it_knew_of_laterals(with_laterals, films):
    before = with_laterals.frontals.first.copy()
    refitted = ViewCheck.fit(films[80:100], films[:0], start=with_laterals)
    assert set(refitted.refusals(sideways(films[120:]))) == {LATERAL}
    assert not refused(refitted, films[120:]).any()
    assert np.array_equal(with_laterals.frontals.first, before)


def test_a_saved_check_judges_alike_in_any_batch(with_laterals, films, tmp_path):
    with_laterals.save(tmp_path)
    mixed = np.concatenate([films[100:104], sideways(films[100:104]), 255 - films[100:104]])
    assert ViewCheck.load(tmp_path).verdicts(mixed) == [with_laterals.verdicts(film[None])[0] for film in mixed]
    (tmp_path / FILE).write_bytes(b"half")
    with pytest.raises(FirstreadError, match="damaged"):
        ViewCheck.load(tmp_path)


def test_a_check_of_release_0_2_0_judges_is_saved_again_and_is_learnt_on(films, tmp_path):
    old = ViewCheck.load(Path(__file__).parents[1] / "inference/format_1/model")
    mixed = np.concatenate([films[120:130], photographs_and_noise()])
    assert old.verdicts(mixed) == [(None, ())] * 10 + [(UNFAMILIAR, ())] * 9
    old.save(tmp_path)
    assert ViewCheck.load(tmp_path).verdicts(mixed) == old.verdicts(mixed)
    assert ViewCheck.fit(films[:20], films[:0], start=old).verdicts(mixed) == old.verdicts(mixed)


def test_real_films_meet_the_targets(public_data):
    tests = bench.held_out(public_data)
    check = ViewCheck.fit(*bench.archives(public_data)["Open-i and NIH, 6% of untagged laterals"])
    read = {name: 1 - refused(check, pixels).mean() for name, pixels in tests.items()}
    assert min(read["Open-i frontals"], read["NIH frontals"]) > 0.99 and read["Pneumonia"] > 0.97
    assert max(read["Other body parts"], read["Open-i laterals"], read["CT, MR, photographs, noise"]) < 0.01
    for name in ("Open-i frontals", "NIH frontals", "Pneumonia"):
        assert bench.cut_off(check, tests[name])[0] < 0.025
        assert bench.cut_off(check, tests[name], bench.CUTS["The lowest 40%"]).sum() > 0.85


def test_the_same_films_give_the_same_check(films, tmp_path):
    for name in ("first", "second"):
        ViewCheck.fit(films[:12], sideways(films[12:24])).save(tmp_path / name)
    assert len({path.read_bytes() for path in tmp_path.glob("*/*")}) == 1
