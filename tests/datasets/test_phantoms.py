import numpy as np
import pytest

from firstread.core.tables import Table
from firstread.datasets.decoding import decode_image
from firstread.datasets.phantom_drawing import SIZE, Build, Lesion, draw_film
from firstread.datasets.phantoms import FINDINGS, draw_lesions, write_phantoms, write_report
from firstread.datasets.reading import read_studies
from firstread.lexicon import Lexicon
from firstread.reports import label
from firstread.settings.data import DataSettings


def test_the_labeller_reads_every_wording_with_its_side():
    random, wordings, cases = np.random.default_rng(0), set(), dict.fromkeys(FINDINGS, 0)
    for _ in range(600):
        lesions = draw_lesions(random)
        text = write_report(lesions, random)
        report = label(text)
        stated = {(m.finding, m.modifiers.get("laterality")) for m in report.findings if m.status != "absent"}
        assert stated == {(lesion.finding, lesion.side) for lesion in lesions}, text
        assert report.complete, text
        wordings.add(text)
        for lesion in lesions:
            cases[lesion.finding] += 1
    assert len(wordings) > 590
    assert all(0.15 < count / 600 < 0.25 for count in cases.values())


@pytest.mark.parametrize("finding", ["pleural_effusion", "pneumothorax", "nodule", "consolidation"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_lesion_changes_the_film_under_its_mask_and_the_right_is_on_the_left(finding, side):
    build = Build.draw(np.random.default_rng(0))
    healthy, _ = draw_film(build, [], np.random.default_rng(1))
    sick, (mask,) = draw_film(build, [Lesion(finding, side, "upper")], np.random.default_rng(1))
    change = sick.astype(float) - healthy
    assert abs(change[mask].mean()) > 20 > np.abs(change[~mask]).mean()
    assert (np.nonzero(mask)[1].mean() < SIZE / 2) == (side == "right")


def test_the_tables_agree_and_follow_the_seed(tmp_path):
    pairs = list(Table(write_phantoms(tmp_path / "a", 16, seed=3)))
    assert len({row["patient_id"] for row in pairs}) == 16 < len(pairs)
    assert {row["split"] for row in pairs} == {"train", "val", "test"}
    labels, boxes, masks = (
        {
            case.location: case
            for case in read_studies(tmp_path / f"a/{name}.csv", DataSettings(), Lexicon.load()).images
        }
        for name in ("labels", "boxes", "masks")
    )
    assert boxes.keys() == masks.keys() == {image for image, case in labels.items() if any(case.labels.values())}
    for image, case in boxes.items():
        assert {box.finding for box in case.boxes} == {name for name, value in labels[image].labels.items() if value}
        for finding, x, y, width, height in case.boxes:
            rows, columns = np.nonzero(decode_image(masks[image], SIZE, SIZE, children=False).regions[finding])
            assert (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) == (x, y, x + width, y + height)
    for folder, seed in (("b", 3), ("c", 4)):
        write_phantoms(tmp_path / folder, 3, seed)
    first = [(tmp_path / folder / pairs[0]["image"]).read_bytes() for folder in "abc"]
    assert first[0] == first[1] != first[2]
