from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from firstread.core.records import Call, FindingScore, Reading, Suggestion
from firstread.images import decode
from firstread.inference.overlay import write_overlays


def film(path, size):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.random.default_rng(0).integers(20, 200, size[::-1], dtype=np.uint8)).save(path)
    return path


def reading(size, **calls):
    """Every finding is hot in the lower right quarter, and later ones are more probable."""
    heat = np.zeros((8, 8))
    heat[6, 6] = 1
    peak = (size[0] * 13 // 16, size[1] * 13 // 16)
    findings = {
        name: FindingScore(0.1 * place, call, True, True, peak, heat_map=heat.tolist())
        for place, (name, call) in enumerate(calls.items())
    }
    return Reading("a.png", "ok", size=size, findings=findings)


def drawn_findings(paths):
    return sorted(Path(path).name.split(".")[-2] for path in paths)


@pytest.mark.parametrize(("size", "drawn"), [((300, 400),) * 2, ((2048, 1024), (1024, 512)), ((64, 64), (256, 256))])
def test_the_tint_and_the_cross_lie_where_the_map_says(tmp_path, size, drawn):
    [path] = write_overlays(film(tmp_path / "a.png", size), reading(size, nodule=Call.PRESENT), tmp_path / "out")
    pixels = np.array(Image.open(path)).astype(int)
    assert pixels.shape[1] == drawn[0]
    pixels = pixels[: drawn[1]]
    rows, columns = np.nonzero(np.ptp(pixels, axis=2))
    assert (columns.mean() / drawn[0], rows.mean() / drawn[1]) == pytest.approx((13 / 16, 13 / 16), abs=0.01)
    rows, columns = np.nonzero((pixels[drawn[1] // 2 :] == 255).all(axis=2))
    assert (columns.mean() / drawn[0], 0.5 + rows.mean() / drawn[1]) == pytest.approx((13 / 16, 13 / 16), abs=0.01)


def test_which_findings_are_drawn(tmp_path):
    source, size = film(tmp_path / "a.png", (64, 64)), (64, 64)
    mixed = reading(size, a=Call.PRESENT, b=Call.ABSENT, c=Call.INDETERMINATE, d=Call.NOT_ASSESSED)
    assert drawn_findings(write_overlays(source, mixed, tmp_path)) == ["a", "c"]
    assert drawn_findings(write_overlays(source, mixed, tmp_path, also=["d"])) == ["a", "c", "d"]
    mixed.suggestions = []
    assert drawn_findings(write_overlays(source, mixed, tmp_path)) == ["a"]
    mixed.suggestions = [Suggestion("c", 0.3, "There is c.")]
    assert drawn_findings(write_overlays(source, mixed, tmp_path)) == ["a", "c"]
    assert write_overlays(source, Reading("a.png", "refused", "It is blank."), tmp_path) == []


@pytest.mark.parametrize("call", [Call.ABSENT, Call.NOT_ASSESSED])
def test_a_film_with_nothing_called_keeps_every_pixel_and_its_caption_lies_below(tmp_path, call):
    source = film(tmp_path / "a.png", (300, 400))
    [path] = write_overlays(source, reading((300, 400), nodule=call), tmp_path / "out")
    pixels = np.array(Image.open(path))
    assert drawn_findings([path]) == ["none"]
    assert (pixels[:400] == decode(source).pixels[..., None]).all()
    assert pixels[400:].max() > 200 and not pixels[-2:].any() and not pixels[400:, -2:].any()


@pytest.mark.parametrize(("call", "hot"), [(Call.PRESENT, True), (Call.INDETERMINATE, False)])
def test_only_a_present_finding_is_painted_hot(tmp_path, call, hot):
    [path] = write_overlays(film(tmp_path / "a.png", (256, 256)), reading((256, 256), nodule=call), tmp_path / "out")
    red, _, blue = np.array(Image.open(path))[192:224, 192:224].mean(axis=(0, 1))
    assert (red > blue) == hot


def test_images_of_one_name_keep_their_own_overlays(tmp_path):
    for source in ("one/a.png", "two/a.png", "two/a.bmp"):
        write_overlays(film(tmp_path / source, (64, 64)), reading((64, 64), nodule=Call.PRESENT), tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 3
