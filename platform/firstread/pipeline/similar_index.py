"""The index of similar films, from the embeddings in a batch's Parquet parts."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from firstread.core import storage
from firstread.inference.similar import FOLDER, write_index
from firstread.pipeline.batch import part_names

_KEYS = ("study_id", "patient_id", "accession_number")


def index_results(out: str, model: str) -> int:
    """Returns how many films were indexed: all that were read."""
    parts = [storage.join(out, name) for name in part_names(out)]

    def tables(*columns: str) -> Iterator[pa.Table]:
        for part in parts:
            with storage.open_binary(part) as stream:
                file = pq.ParquetFile(stream)
                table = file.read([name for name in ("status", *columns) if name in file.schema_arrow.names])
            yield table.filter(pc.field("status") == "ok")

    def embeddings() -> Iterator[np.ndarray]:
        for table in filter(len, tables("embedding")):
            yield pc.list_flatten(table["embedding"]).to_numpy().reshape(len(table), -1)

    films = [_films(table) for table in tables("image", "labels", "ids", *_KEYS) if len(table)]
    if films:
        write_index(out, model, pa.concat_tables(films), embeddings)
    else:
        storage.remove(storage.join(out, FOLDER))
    return sum(map(len, films))


def _films(results: pa.Table) -> pa.Table:
    keys = {key: results[key].cast(pa.string()) for key in _KEYS if key in results.column_names}
    accession = pc.struct_field(results["ids"], "accession_number")
    return pa.table({"image": results["image"], "labels": results["labels"], "accession_number": accession} | keys)
