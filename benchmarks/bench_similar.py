"""How often similar films share findings, on Open-i's test split, and the time of a lookup among a million.

python -m benchmarks.bench_similar MODEL DATA/openi [--films 1000000]
"""

import argparse
import csv
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from firstread import Reader
from firstread.inference.similar import FOLDER, SimilarFilms, write_index

K = 5
PART = 50_000


def held_out_studies(model, data):
    """The embedding of each test study's first frontal film, and the labels that Open-i's coders gave it."""
    with (data / "labels.csv").open() as labels, (data / "pairs.csv").open() as pairs:
        coded = {row["study_id"]: row for row in csv.DictReader(labels) if row["split"] == "test"}
        frontals = [row for row in csv.DictReader(pairs) if row["view"] == "frontal" and row["study_id"] in coded]
    images = {row["study_id"]: data / row["image"] for row in reversed(frontals)}
    readings = Reader.load(model).stream(images.values(), embeddings=True)
    vectors = {study: reading.embedding for study, reading in zip(images, readings, strict=True) if reading.embedding}
    names = [name for name in next(iter(coded.values())) if name not in ("study_id", "split", "mesh")]
    truth = np.array([[coded[study][name] == "1" for name in names] for study in vectors])
    return np.array(list(vectors.values()), np.float32), truth, names


def index_of(folder, count, parts):
    films = pa.table({"image": pa.array(np.arange(count)).cast(pa.string()), "labels": [[""]] * count})
    write_index(folder, "benchmark", films, parts)
    return SimilarFilms.load(folder)


def rows_of(matches):
    return [int(match.image) for match in matches]


def shared_findings(vectors, truth, names):
    with tempfile.TemporaryDirectory() as folder:
        found = index_of(folder, len(vectors), lambda: [vectors]).nearest(vectors, K + 1)
    neighbours = np.array([[row for row in rows_of(matches) if row != own][:K] for own, matches in enumerate(found)])
    findings = [name != "normal" for name in names]
    groups = {"any coded finding": truth[:, findings]} | {name: truth[:, [at]] for at, name in enumerate(names)}
    print(f"Of {len(vectors)} studies: the share of the {K} nearest others that have a finding in common")
    for name, labels in groups.items():
        cases, shares = np.flatnonzero(labels.any(1)), labels @ labels.T
        if len(cases) >= 20:
            nearest = shares[cases[:, None], neighbours[cases]].mean()
            chance = ((shares[cases].sum(1) - 1) / (len(labels) - 1)).mean()
            print(f"  {name}: {nearest:.2f}, and {chance:.2f} by chance ({len(cases)} studies)")


def lookups(vectors, count):
    """The archive is made up, with the real embeddings' mean and covariance. The films looked up are real."""
    mean, queries = vectors.mean(0), vectors[:200]
    _, spread, axes = np.linalg.svd(vectors - mean, full_matrices=False)
    mixing = spread[:, None] * axes / np.float32(len(vectors) ** 0.5)

    def parts():
        random = np.random.default_rng(0)
        for start in range(0, count, PART):
            yield mean + random.standard_normal((min(PART, count - start), len(mixing)), np.float32) @ mixing

    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        archive, seconds, found = index_of(folder, count, parts), [], []
        built = time.process_time() - started
        for query in queries:
            started = time.process_time()
            found.append(rows_of(archive.nearest(query[None], K)[0]))
            seconds.append(time.process_time() - started)
        size = sum(path.stat().st_size for path in Path(folder, FOLDER).iterdir())
    cosines = [(queries - mean) @ (part - mean).T / np.linalg.norm(part - mean, axis=1) for part in parts()]
    exact = [np.argpartition(np.concatenate([part[row] for part in cosines]), -K)[-K:] for row in range(len(queries))]
    recall = np.mean([len(set(ours) & set(true)) / K for ours, true in zip(found, exact, strict=True)])
    print(f"{count:,} films of {vectors.shape[1]} dimensions: {size / 1e6:.0f} MB, made in {built:.0f} s of CPU time")
    print(f"  a lookup: {1000 * statistics.median(seconds):.1f} ms of CPU time; finds {recall:.0%} of the exact {K}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("--films", type=int, default=1_000_000)
    arguments = parser.parse_args()
    vectors, truth, names = held_out_studies(arguments.model, arguments.data)
    shared_findings(vectors, truth, names)
    lookups(vectors, arguments.films)
