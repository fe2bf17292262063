import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from tests.images.files import dicom, dicom_file, phantom, picture_file

from firstread.images import Film, decode, load_film

FILM = phantom(0)
PLAIN = load_film(FILM, 64)
BARS = st.tuples(*[st.just(0) | st.integers(10, 400)] * 2)
SHADE = st.sampled_from([0, 255]) | st.integers(0, 255)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(BARS, BARS, SHADE, SHADE)
def test_bars_of_any_width_and_shade_change_nothing_but_the_coordinates(across, down, inner, outer):
    barred = np.pad(np.pad(FILM, ((0, 0), across), constant_values=inner), (down, (0, 0)), constant_values=outer)
    film = load_film(barred, 64)
    assert np.array_equal(film.pixels, PLAIN.pixels)
    assert (film.height, film.width) == barred.shape == decode(barred).pixels.shape
    point = film.to_image((0.25, 0.5))
    assert point.tolist() == [across[0] + 64, down[0] + 128]
    assert film.from_image(point).tolist() == [0.25, 0.5]
    assert np.array_equal(film.cropped(barred), FILM)


def captioned():
    picture = Image.fromarray(np.pad(FILM, ((40, 0), (100, 100))))
    for place in ((4, 4), (4, 200), (380, 150), (180, 10)):
        ImageDraw.Draw(picture).text(place, "W 4096 L 2048"[: 9 if place[0] > 300 else None], 255)
    return picture


@pytest.mark.parametrize(
    ("make", "crop"),
    [
        (captioned, (100, 40, 356, 296)),
        (lambda: picture_file(np.pad(FILM, 45, constant_values=255), "JPEG", quality=85), (45, 45, 301, 301)),
        (
            lambda: picture_file(np.pad(FILM.repeat(4, 0).repeat(4, 1), ((0, 0), (201, 0))), "JPEG"),
            (201, 0, 1225, 1024),
        ),
        (lambda: dicom_file(dicom(np.pad(FILM.astype(np.uint16) * 16, 80, constant_values=65535))), (80, 80, 336, 336)),
    ],
)
def test_bars_are_found_as_exports_leave_them(make, crop):
    film = load_film(make(), 256)
    assert film.crop == pytest.approx(crop, abs=film.width // 250 * (film.width > 1000))
    assert np.abs(film.pixels.astype(int) - FILM).mean() < 3


def test_a_flat_line_across_the_film_cuts_nothing_off():
    lined = FILM.copy()
    lined[60:62], lined[:, 230] = 255, 255
    assert load_film(np.pad(lined, 30), 64).crop == (30, 30, 286, 286)


def test_maps_are_put_back_where_the_film_lies():
    film = Film(FILM, width=400, height=200, crop=(100, 0, 300, 200))
    heat = np.zeros((1, 8, 8), np.float32)
    heat[0, 2, 6] = 1
    assert np.argwhere(film.uncropped(heat) == 1).tolist() == [[0, 2, 5]]
    assert film.uncropped(np.ones((8, 8), bool)).tolist() == [[False] * 2 + [True] * 4 + [False] * 2] * 8
    assert film.cropped(np.arange(8)[None]).tolist() == [[2, 3, 4, 5]]
    assert PLAIN.uncropped(heat) is heat
