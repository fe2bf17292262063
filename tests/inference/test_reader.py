import csv
import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from tests.images.files import dicom, dicom_file

import firstread
from firstread import FirstreadError, Reader
from firstread.drafting import NormalTemplate
from firstread.images.changes import without_bases
from firstread.inference.base import peaks_of
from firstread.lexicon.descriptions import shipped_descriptions


@pytest.fixture(scope="module")
def reader(tiny_model):
    return Reader.load(tiny_model)


@pytest.fixture(scope="module")
def phantoms(tiny_run):
    return tiny_run / "shards" / "phantoms"


@pytest.fixture(scope="module")
def boxes(phantoms):
    with (phantoms / "boxes.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["split"] == "test"]


@pytest.fixture(scope="module")
def films(phantoms, boxes):
    return [phantoms / row["image"] for row in boxes]


def probabilities(reading):
    return [score.probability for score in reading.findings.values()]


def test_a_record_lists_every_finding_and_agrees_with_its_draft(reader, films):
    readings = reader.read(films)
    assert len({reading.report for reading in readings}) > 5
    for reading in readings:
        assert list(reading.findings) == reader.findings and reading.synthetic and "phantoms" in reading.notice
        called = {name for name, score in reading.findings.items() if score.call == "present"}
        stated = {name for name, status in firstread.label(reading.report).labels.items() if status == "present"}
        assert called == stated
        assert all(sum(score.aspects.values()) == pytest.approx(1, abs=1e-3) for score in reading.findings.values())


def test_peaks_follow_the_lesion(reader, films, boxes):
    hits = []
    for reading, box in zip(reader.read(films), boxes, strict=True):
        left, top, width, height = (float(box[name]) for name in ("x", "y", "width", "height"))
        x, y = reading.findings[box["finding"]].peak
        margin = reading.size[0] / 16
        hits.append(left - margin <= x <= left + width + margin and top - margin <= y <= top + height + margin)
    assert np.mean(hits) > 0.7


def test_peaks_are_in_pixels_of_the_image_as_given(reader, films, boxes):
    film = Image.open(films[0])
    plain, stretched = reader.read([film, film.resize((film.width * 3, film.height * 2))])
    x, y = plain.findings[boxes[0]["finding"]].peak
    assert stretched.findings[boxes[0]["finding"]].peak == pytest.approx((3 * x, 2 * y), abs=15)


def test_a_peak_stays_in_the_best_cell_and_leans_to_its_neighbour():
    maps = np.random.default_rng(0).random((50, 7, 7))
    cells = (peaks_of(maps) * 7).astype(int)
    assert (cells[:, 1] * 7 + cells[:, 0]).tolist() == maps.reshape(50, -1).argmax(1).tolist()
    assert peaks_of(np.array([[0, 0, 0], [0, 3, 2], [0, 0, 0.0]])) == pytest.approx([1.75 / 3, 0.5])


def test_answers_do_not_depend_on_the_batch_or_the_kind_of_source(reader, films):
    expected = probabilities(reader.read(films[:8])[3])
    for source in (films[3], str(films[3]), films[3].read_bytes(), np.array(Image.open(films[3]))):
        (alone,) = reader.read(source)
        assert probabilities(alone) == pytest.approx(expected, abs=5e-3)


def test_a_bad_image_is_refused_and_the_rest_are_read(reader, films, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8)
    readings = reader.read([b"not an image", films[0], tmp_path / "absent.png", noise, films[1]])
    assert [reading.status for reading in readings] == ["refused", "ok", "refused", "refused", "ok"]
    assert all(reading.reason and reading.findings is None for reading in readings if reading.status == "refused")


def test_a_described_finding_scores_as_the_same_unseen_one_and_changes_no_other(reader, films):
    (plain,) = reader.read(films[:1])
    (asked,) = reader.read(films[:1], describe={"lump": shipped_descriptions()["mass"]})
    lump = asked.findings.pop("lump")
    assert asked == plain
    assert (lump.seen, lump.calibrated, lump.call) == (False, False, "not_assessed")
    assert lump.probability == pytest.approx(plain.findings["mass"].probability, abs=1e-4)


def test_a_wrong_folder_is_named(tiny_run, tiny_model, tmp_path):
    with pytest.raises(FirstreadError, match=r"not a model folder.*Did you mean .*model"):
        Reader.load(tiny_run)
    copy = shutil.copytree(tiny_model, tmp_path / "model", ignore=shutil.ignore_patterns("text_encoder"))
    (copy / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(FirstreadError, match="damaged"):
        Reader.load(copy)
    (copy / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(FirstreadError, match=r"format 2.*Upgrade"):
        Reader.load(copy)


def test_what_lies_between_the_thresholds_is_suggested_with_a_sentence_that_labels_as_it(tiny_model, films):
    doubtful = Reader.load(tiny_model)
    doubtful.rule.thresholds = dict.fromkeys(doubtful.rule.thresholds, 2.0)
    readings = doubtful.read(films[:8])
    assert any(reading.suggestions for reading in readings)
    for reading in readings:
        assert (reading.labels, reading.warnings) == ([], [])
        assert "pneumoperitoneum" in reading.not_assessed and "scoliosis" not in reading.not_assessed
        assert reading.suggestions == sorted(reading.suggestions, key=lambda each: -each.probability)
        for each in reading.suggestions:
            score, (mention,) = reading.findings[each.finding], firstread.label(each.sentence).findings
            assert (score.call, score.probability) == ("indeterminate", each.probability)
            assert (mention.finding, mention.status) == (each.finding, "present")


def test_a_mirrored_film_gets_a_warning_and_no_sides(reader, films):
    def read(orientation):
        pictures = (np.array(Image.open(film)) for film in films[:24])
        readings = reader.read([dicom_file(dicom(pixels, PatientOrientation=orientation)) for pixels in pictures])
        return readings, " ".join(str((each.report, each.labels, each.suggestions)) for each in readings).lower()

    (plain, said), (mirrored, said_of_mirrored) = read(["L", "F"]), read(["R", "F"])
    assert "left" in said or "right" in said
    assert "left" not in said_of_mirrored and "right" not in said_of_mirrored
    assert all(not one.warnings and "mirrored" in other.warnings[0] for one, other in zip(plain, mirrored, strict=True))


def test_a_film_without_its_lung_bases_gets_a_warning_and_no_denial_there(tiny_model, films):
    reader = Reader.load(tiny_model, template=NormalTemplate("FINDINGS: No pleural effusion or pneumothorax."))
    pictures = [np.array(Image.open(film)) for film in films[:16]]
    cut = [each for each in reader.read(map(without_bases, pictures)) if each.status == "ok"]
    assert len(cut) >= 14
    for reading in cut:
        assert "cut off the lung bases" in reading.warnings[0]
        assert "The image leaves out the lung bases." in reading.report
        assert "absent" not in {reading.findings[name].call for name in ("pleural_effusion", "pneumothorax")}
        assert "|no|" not in str(reading.sentences)


def test_a_small_film_is_read_with_a_warning(reader, films):
    side = reader.image_size - 1
    assert "pixels a side" in reader.read(Image.open(films[0]).resize((side, side)))[0].warnings[0]


def test_a_child_is_read_only_when_allowed_and_then_with_a_warning(reader, tiny_model, films):
    child = dicom_file(dicom(np.array(Image.open(films[0])), PatientAge="009Y"))
    assert "--allow-children" in reader.read(child)[0].reason
    (reading,) = Reader.load(tiny_model, allow_children=True).read(child)
    assert reading.findings and "not validated on children" in reading.warnings[0]


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_film_whose_score_is_not_finite_is_refused_alone(reader, films, monkeypatch, value):
    predictor, marks = reader.predictor, []

    def overflowing(self, images, described=None):
        outputs = predict(self, images, described)
        marks.append(images[-1])
        outputs.logits[[torch.equal(image, marks[0]) for image in images], 0] = value
        return outputs

    predict = type(predictor).__call__
    monkeypatch.setattr(type(predictor), "__call__", overflowing)
    good, bad = reader.read([films[0], films[-1]])
    assert (good.status, bad.status, bad.findings, bad.report) == ("ok", "refused", None, None)
    assert "not a finite number" in bad.reason
