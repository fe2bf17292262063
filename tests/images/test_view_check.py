import numpy as np
import pytest
from tests.benchmarks.bench_view_check import archives, held_out, photographs_and_noise, refused
from tests.images.files import phantom

from firstread.core.errors import FirstreadError
from firstread.images.film import squash
from firstread.images.view_check import FILE, LATERAL, ViewCheck


@pytest.fixture(scope="module")
def films():
    return np.stack([phantom(seed) for seed in range(160)])


def sideways(films):
    """Stands in for laterals: a second, consistent kind of film."""
    return np.rot90(films, axes=(1, 2))


@pytest.mark.parametrize("count", [1, 5, 60])
def test_a_phantom_check_accepts_fresh_phantoms_and_little_else(films, count):
    check = ViewCheck.fit(films[:count], films[:0])
    assert not refused(check, films[60:]).any()
    assert not refused(check, np.stack([squash(film, 96) for film in films[60:70]])).any()
    for others in (photographs_and_noise(), 255 - films[60:70], sideways(films[60:70])):
        assert refused(check, others).all()


def test_a_tenth_of_wrong_tags_does_not_mislead_the_head(films):
    frontals = np.concatenate([films[:54], sideways(films[54:60])])
    laterals = np.concatenate([sideways(films[60:114]), films[114:120]])
    check = ViewCheck.fit(frontals, laterals)
    assert refused(check, frontals).tolist() == [False] * 54 + [True] * 6
    assert refused(check, sideways(films[120:])[:, :, ::-1]).all()
    assert LATERAL in check.refusals(sideways(films[120:]))
    assert not refused(check, films[120:]).any()


def test_laterals_that_nobody_tagged_are_told_by_their_lopsidedness(films):
    check = ViewCheck.fit(np.concatenate([films[:60], sideways(films[60:90])]), films[:0])
    assert set(check.refusals(sideways(films[120:]))) == {LATERAL}
    assert not refused(check, films[120:]).any()


def test_tags_that_mean_nothing_give_no_head(films):
    assert ViewCheck.fit(films[:80], films[80:]).head is None


def test_a_saved_check_judges_alike_and_does_not_grow_with_its_films(films, tmp_path):
    sizes = set()
    for count in (20, 60):
        check = ViewCheck.fit(films[:count], sideways(films[:count]))
        check.save(tmp_path)
        sizes.add((tmp_path / FILE).stat().st_size)
    mixed = np.concatenate([films[100:104], sideways(films[100:104]), 255 - films[100:104]])
    assert ViewCheck.load(tmp_path).refusals(mixed) == [check.refusals(film[None])[0] for film in mixed]
    assert len(sizes) == 1
    (tmp_path / FILE).write_bytes(b"half")
    with pytest.raises(FirstreadError, match="damaged"):
        ViewCheck.load(tmp_path)


def test_real_films_meet_the_targets(public_data):
    tests = held_out(public_data)
    for archive, training in archives(public_data).items():
        check = ViewCheck.fit(*training)
        share = {name: refused(check, pixels).mean() for name, pixels in tests.items()}
        assert max(share["Open-i frontals"], share["NIH frontals"]) <= 0.01, archive
        assert share["CT, MR, leg"] == share["Photographs, noise"] == 1, archive
        assert check.head is None or share["Open-i laterals"] >= 0.98
        assert (check.head is not None) != archive.endswith("frontals only")
