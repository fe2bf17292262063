import base64
import copy
import io
import re

import msgspec
import numpy as np
import pydicom
import pytest
from PIL import Image
from tests.images.files import dicom_file, phantom
from tests.studies import film, lateral, saved

import firstread
from firstread.core.records import Reading

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def reader(tiny_model):
    return firstread.Reader.load(tiny_model)


@pytest.fixture(scope="module")
def readings(reader):
    return reader.read([*map(film, range(1, 9)), lateral(9)])


def pictures_in(reading):
    found = re.findall(r'base64,([^"]+)', reading._repr_html_())
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in found]


@pytest.mark.parametrize("form", ["built", "without file meta", "opened", "compressed"])
def test_a_dataset_reads_as_its_file_does_and_is_left_as_it_was(reader, tmp_path, form):
    dataset = film(1)
    [path] = saved(tmp_path, dataset)
    if form == "without file meta":
        del dataset.file_meta
    elif form != "built":
        dataset = pydicom.dcmread(path)
    if form == "compressed":
        dataset.compress(pydicom.uid.RLELossless, generate_instance_uid=False)
    before = copy.deepcopy(dataset)
    [given], [wanted] = reader.read(dataset), reader.read(path)
    assert given.status == "ok"
    assert given == msgspec.structs.replace(wanted, image=str(path) if form in ("opened", "compressed") else "image 1")
    assert dataset == before


def test_a_dataset_that_cannot_be_read_is_refused_with_its_identifiers(reader):
    header = pydicom.dcmread(io.BytesIO(dicom_file(film(1))), stop_before_pixels=True)
    refused = reader.read([lateral(1), header, pydicom.Dataset()])
    assert [each.status for each in refused] == ["refused"] * 3
    assert [each.ids and each.ids.accession_number for each in refused] == ["ACC00001", "ACC00001", None]


def test_a_reading_shows_its_film_its_concerns_maps_and_its_draft(readings):
    reading = next(each for each in readings if each.labels)
    plain, *maps = pictures_in(reading)
    assert len(maps) == min(3, len(reading.concerns())) > 0
    source = Image.fromarray(phantom(readings.index(reading) + 1)).resize(plain.size)
    assert np.corrcoef(np.ravel(plain), np.ravel(source))[0, 1] > 0.95
    assert np.ptp(np.asarray(maps[0]), axis=2).max() > 50
    assert reading.report in reading._repr_html_()
    assert reading.concerns()[0] in repr(reading)
    assert max(len(repr(each)) for each in readings) < 400


def test_pictures_stay_out_of_the_record_and_its_text_stays_text(reader):
    [reading] = reader.read(film(1), names=[MARKUP])
    stored = msgspec.json.decode(reading.to_json(), type=Reading)
    assert "pictures" not in reading.to_dict()
    assert stored == reading and pictures_in(stored) == []
    assert "<script" not in reading._repr_html_()


def test_readings_become_a_table_with_a_row_each(readings):
    frame = firstread.to_pandas(readings)
    assert list(frame["status"]) == [each.status for each in readings]
    assert list(frame["accession_number"]) == [f"ACC{number:05d}" for number in range(1, 10)]
    score = readings[0].findings["cardiomegaly"]
    assert list(frame.loc[0, ["probability.cardiomegaly", "call.cardiomegaly"]]) == [score.probability, score.call]
    assert frame.filter(like="probability.").iloc[-1].isna().all()
    assert len(firstread.to_arrow(readings[0])) == 1
    assert len(firstread.to_arrow([])) == 0


def test_labels_become_a_table_in_which_silence_is_not_absence(readings):
    reports = firstread.label(["Left effusion. No pneumothorax.", "Possible pneumothorax.", None])
    table = firstread.to_arrow(reports).to_pydict()
    assert table["label.pneumothorax"] == ["absent", "uncertain", None]
    assert table["label.pleural_effusion"] == ["present", None, None]
    assert table["status"] == ["ok", "ok", "unlabelled"]
    with pytest.raises(firstread.FirstreadError, match="LabelledReport, Reading"):
        firstread.to_arrow([*reports, *readings])


def test_embed_gives_a_vector_for_each_film_and_names_one_that_is_refused(reader, readings):
    vectors = reader.embed([film(1), film(2), phantom(1)])
    assert vectors.dtype == np.float32 and vectors.shape[0] == 3
    assert np.linalg.norm(vectors[0] - vectors[2]) < 0.1 * np.linalg.norm(vectors[0] - vectors[1])
    assert readings[0].embedding is None
    with pytest.raises(firstread.FirstreadError, match=r"image 2 was refused\. This is a lateral"):
        reader.embed([film(1), lateral(1)])
