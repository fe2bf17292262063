"""`batch predict` by study and from DICOMweb. The work stays in the test's process."""

import pyarrow.parquet as pq
import pytest
from tests.cli.calls import InProcess, firstread
from tests.images.files import phantom, picture_file
from tests.peers import web_server
from tests.studies import film, lateral, saved

from firstread.core.tables import write_csv


@pytest.fixture
def batch(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr("firstread.cluster.executor.RayExecutor", InProcess)

    def run(images, *flags, out="out"):
        done = firstread("batch", "predict", tiny_model, images, "--out", tmp_path / out, *flags)
        return done, pq.read_table(tmp_path / out).to_pylist() if done.status < 2 else None

    return run


def roles(rows):
    return [[image["role"] for image in row["images"]] for row in rows]


def test_a_folder_by_its_tags_and_a_table_by_its_columns_give_a_row_a_study(batch, tmp_path):
    saved(tmp_path / "films", film(1), lateral(1), film(2))
    done, rows = batch(tmp_path / "films", "--by-study")
    assert done.status == 0 and roles(rows) == [["frontal", "lateral"], ["frontal"]]
    assert [row["ids"]["accession_number"] for row in rows] == ["ACC00001", "ACC00002"]
    assert "another choice of --by-study" in batch(tmp_path / "films")[0].err

    for number in range(3):
        (tmp_path / f"{number}.png").write_bytes(picture_file(phantom(number)))
    listed = [("0.png", "a", "lateral"), ("1.png", "b", "PA"), ("2.png", "a", "PA")]
    write_csv(tmp_path / "films.csv", ["image", "study_id", "view"], listed)
    done, rows = batch(tmp_path / "films.csv", "--by-study", out="listed")
    assert done.status == 0 and roles(rows) == [["lateral", "frontal"], ["frontal"]]
    assert [(row["study_id"], row["image"][-5:]) for row in rows] == [("a", "2.png"), ("b", "1.png")]


def test_every_page_of_a_dicomweb_server_is_read_and_its_password_is_kept_nowhere(batch, tmp_path):
    images = [*map(film, range(1, 6)), lateral(1), lateral(1, 3), film(6, Modality="CT")]
    with web_server(images, authorization="Basic bWU6c2VzYW1l") as server:
        assert "answered with status 401" in batch(server.url)[0].err
        url = server.url.replace("//", "//me:sesame@")
        done, rows = batch(url, "--by-study")
        assert done.status == 0 and roles(rows) == [["frontal", "lateral", "lateral"], *[["frontal"]] * 4]
        assert "1 of 6 studies hold no radiograph" in done.err
        assert "sesame" not in str(rows) + done.out + done.err + (tmp_path / "out" / "_batch.json").read_text()
        done, rows = batch(f"{url}?AccessionNumber=ACC00001", out="one")
        assert done.status == 1 and [row["status"] for row in rows] == ["ok", "refused", "refused"]
    assert "did not answer" in batch(url, out="none")[0].err
