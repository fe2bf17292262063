"""Finds the films of an archive that a model sees as most like a given one, with FAISS.

The index names patients' files, so it lies beside the archive's results, and never in the model's folder.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.records import Record
from firstread.core.storage import Location

if TYPE_CHECKING:
    from firstread.images import ImageSource
    from firstread.inference.reader import Reader

# Parquet readers pass over names that start with an underscore.
FOLDER = "_similar"
EXACT_UP_TO = 100_000
"""Past this many films, only the clusters nearest to a film are searched."""
_VECTORS, _FILMS, _ABOUT = "vectors.faiss", "films.arrow", "similar.json"
_PROBED_CLUSTERS = 32
_SAMPLES_PER_CLUSTER = 50


class SimilarFilm(Record):
    """A film of an archive, as `firstread similar` lists it for each image."""

    image: str
    """The film's path."""
    similarity: float
    """The cosine between the two embeddings, after the archive's mean is subtracted. The same film gives 1."""
    labels: list[str]
    """The fine labels that the model's draft stated for this film."""
    study_id: str | None = None
    """The study's id, if the archive has it."""
    patient_id: str | None = None
    """The patient's id, if the archive has it."""
    accession_number: str | None = None
    """The accession number, if the archive has it."""


def _directions(embeddings: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """All chest films are much alike, so only a film's departure from the mean tells it from the others."""
    centred = (embeddings - mean).astype(np.float32)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def write_index(folder: Location, model: str, films: pa.Table, embeddings: Callable[[], Iterable[np.ndarray]]) -> None:
    """`embeddings` gives the films' vectors in parts. It is called twice, so that they need not all fit in memory."""
    import faiss

    count, random = len(films), np.random.default_rng(0)
    clusters = round(count**0.5)
    share = _SAMPLES_PER_CLUSTER * clusters / count
    sample = np.concatenate([part[random.random(len(part)) < share] for part in embeddings()])
    mean = sample.mean(0)
    kind = "SQfp16" if count <= EXACT_UP_TO else f"IVF{clusters},SQ8"
    index = faiss.index_factory(len(mean), kind, faiss.METRIC_INNER_PRODUCT)
    index.train(_directions(sample, mean))
    if count > EXACT_UP_TO:
        faiss.extract_index_ivf(index).nprobe = _PROBED_CLUSTERS
    for part in embeddings():
        index.add(_directions(part, mean))
    with storage.new_folder(storage.join(folder, FOLDER), marker=_ABOUT) as local:
        faiss.write_index(index, str(local / _VECTORS))
        with pa.ipc.new_file(str(local / _FILMS), films.schema) as writer:
            writer.write_table(films.combine_chunks())
        storage.write_json(local / _ABOUT, {"model": model, "mean": mean.tolist()})


class SimilarFilms:
    """An index of an archive's films, for finding those that are most like a given one."""

    def __init__(self, local: Path) -> None:
        import faiss

        about = storage.read_json(local / _ABOUT)
        self.model: str = about["model"]
        self._mean = np.array(about["mean"], np.float32)
        self._index = faiss.read_index(str(local / _VECTORS))
        self._films = pa.ipc.open_file(pa.memory_map(str(local / _FILMS))).read_all()

    @classmethod
    def load(cls, results: Location) -> "SimilarFilms":
        """Open the index in the folder that `firstread batch predict --index` wrote, on disk or in S3."""
        location = storage.join(results, FOLDER)
        if not storage.exists(storage.join(location, _ABOUT)):
            raise FirstreadError(f"{results} has no index of similar films. `batch predict --index` builds one.")
        with storage.local_folder(location) as local:
            try:
                return cls(local)
            except (RuntimeError, OSError, KeyError, pa.ArrowException):
                raise DamagedFile(location, "Run `batch predict --index` again.") from None

    def __len__(self) -> int:
        return len(self._films)

    def search(
        self, reader: "Reader", images: "Iterable[ImageSource] | ImageSource", k: int = 5
    ) -> list[list[SimilarFilm]]:
        """Return the `k` most similar films for each image, nearest first. `reader` must be the model that built the
        index."""
        self.require_model(reader.manifest.id)
        return self.nearest(reader.embed(images), k)

    def require_model(self, model: str) -> None:
        if model != self.model:
            raise FirstreadError(
                f"The index was built by the model {self.model}, and this is {model}. "
                "Search with that model, or build another index with this one."
            )

    def nearest(self, embeddings: np.ndarray, k: int = 5) -> list[list[SimilarFilm]]:
        """Search as `search` does, but with vectors of shape (N, D) from `Reader.embed`."""
        if k < 1:
            raise FirstreadError(f"k must be 1 or more, not {k}.")
        if not len(embeddings):
            return []
        if np.shape(embeddings)[1:] != self._mean.shape:
            raise FirstreadError(f"The embeddings have shape {np.shape(embeddings)}, not (N, {len(self._mean)}).")
        cosines, rows = self._index.search(_directions(embeddings, self._mean), min(k, len(self)))
        return [self._matches(*each) for each in zip(cosines, rows, strict=True)]

    def _matches(self, cosines: np.ndarray, rows: np.ndarray) -> list[SimilarFilm]:
        # FAISS pads with -1 where the clusters that it searched hold fewer than k.
        films: list[dict[str, Any]] = self._films.take(rows[rows >= 0]).to_pylist()
        rounded = cosines.astype(float).clip(-1, 1).round(3).tolist()
        return [SimilarFilm(similarity=cosine, **film) for cosine, film in zip(rounded, films, strict=False)]
