import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tests.cli.calls import InProcess, firstread
from tests.images.files import phantom
from tests.studies import film, lateral, saved

from firstread import FirstreadError, Reader
from firstread.inference import similar
from firstread.inference.similar import SimilarFilms, write_index


@pytest.fixture(autouse=True)
def without_ray(monkeypatch):
    monkeypatch.setattr("firstread.cluster.executor.RayExecutor", InProcess)


def made_up(folder, count):
    vectors = 5 + np.random.default_rng(0).standard_normal((count, 16), np.float32)
    films = pa.table({"image": [str(row) for row in range(count)], "labels": [["x"]] * count})
    write_index(folder, "m1", films, lambda: np.array_split(vectors, 3))
    return vectors, SimilarFilms.load(folder)


def test_batch_builds_an_index_that_the_command_and_python_search_alike(tiny_model, tmp_path):
    paths, out = saved(tmp_path / "archive", *map(film, range(1, 7)), lateral(7)), tmp_path / "out"
    before = sorted(tiny_model.rglob("*"))
    batch = ("batch", "predict", tiny_model, tmp_path / "archive", "--out", out)
    assert "Indexed 6 films" in firstread(*batch, "--index").out
    assert sorted(tiny_model.rglob("*")) == before
    assert len(pq.read_table(out)) == 7

    done = firstread("similar", tiny_model, out, paths[2], paths[6], "-k", 3)
    found, refused = map(json.loads, done.out.splitlines())
    assert (done.status, refused["status"]) == (1, "refused")
    [matches] = SimilarFilms.load(out).search(Reader.load(tiny_model), phantom(3), k=3)
    assert [each["image"] for each in found["similar"]] == [match.image for match in matches]
    assert (matches[0].image, matches[0].accession_number) == (str(paths[2]), "ACC00003")
    assert matches[0].similarity > 0.99 > matches[1].similarity

    paths[2].unlink()
    assert "choice of --index" in firstread(*batch).err
    firstread(*batch, "--index")
    assert len(SimilarFilms.load(out)) == 5
    assert "has no index" in firstread("similar", tiny_model, tmp_path, paths[0]).err


@pytest.mark.parametrize("exact_up_to", [10_000, 100], ids=["exact", "clustered"])
def test_the_nearest_films_are_those_of_a_plain_search(tmp_path, monkeypatch, exact_up_to):
    monkeypatch.setattr(similar, "EXACT_UP_TO", exact_up_to)
    vectors, archive = made_up(tmp_path, 2500)
    centred = vectors - vectors.mean(0)
    exact = np.argsort(-centred[:50] @ (centred / np.linalg.norm(centred, axis=1, keepdims=True)).T)[:, :5]
    found = [[int(match.image) for match in matches] for matches in archive.nearest(vectors[:50])]
    assert [rows[0] for rows in found] == list(range(50))
    assert np.mean([len(set(ours) & set(true)) for ours, true in zip(found, exact, strict=True)]) > 4.7


def test_a_small_archive_gives_what_it_has_and_misuse_is_explained(tmp_path):
    vectors, archive = made_up(tmp_path, 1)
    assert [match.image for match in archive.nearest(vectors, k=5)[0]] == ["0"]
    with pytest.raises(FirstreadError, match="built by the model m1"):
        archive.require_model("m2")
    with pytest.raises(FirstreadError, match=r"not \(N, 16\)"):
        archive.nearest(vectors[0])
    (tmp_path / "_similar/vectors.faiss").write_bytes(b"cut")
    with pytest.raises(FirstreadError, match="damaged"):
        SimilarFilms.load(tmp_path)
