"""The workers' share of `prepare`: decode a slice of the pairs, label its reports, and write its pixels."""

import hashlib
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from firstread.core import storage
from firstread.core.errors import RefusedImage
from firstread.datasets.files import REASON_FOR_VIEW, Reason
from firstread.datasets.shards import write_part
from firstread.images import View, load_film
from firstread.images.film import squash
from firstread.images.view_check import THUMBNAIL_SIZE
from firstread.reports import Labeller

_PART_BYTES = 2**24
NOTES = pa.schema(
    {
        "part": pa.string(),
        "reason": pa.string(),
        "detail": pa.string(),
        "view": pa.string(),
        "width": pa.int32(),
        "height": pa.int32(),
        "digest": pa.binary(),
        "thumbnail": pa.binary(),
        "labels": pa.string(),
        "offset": pa.int64(),
        "seconds": pa.float32(),
    }
)
"""What a worker says of each row, in the order given. A lateral has a reason, and a thumbnail all the same."""


def rows_per_part(count: int, bytes_per_row: int) -> int:
    """A small archive still gets enough parts to share among the cores."""
    return max(8, min(256, _PART_BYTES // bytes_per_row, count // 16))


@dataclass(frozen=True)
class Decoder:
    labeller: Labeller
    image_size: int
    parts_folder: str | None
    """None keeps no pixels."""

    def __call__(self, pairs: pa.Table) -> pa.Table:
        """Takes the columns part, row, image, view and report."""
        label = cache(lambda report: self.labeller.label(report).to_json())
        rows = pairs.to_pylist()
        notes = []
        for row in rows:
            started = time.perf_counter()
            note = self._decode(row) | {"part": row["part"]}
            if "reason" not in note:
                note["labels"] = label(row["report"])
            notes.append(note | {"seconds": time.perf_counter() - started})
        kept = [place for place, note in enumerate(notes) if "reason" not in note]
        if kept and self.parts_folder:
            location = storage.join(self.parts_folder, rows[0]["part"])
            pixels = np.stack([notes[place]["pixels"] for place in kept])
            for place, offset in zip(kept, write_part(location, [rows[at]["row"] for at in kept], pixels), strict=True):
                notes[place]["offset"] = offset
        return pa.Table.from_pylist(notes, NOTES)

    def _decode(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            film = load_film(row["image"], self.image_size, any_view=True)
        except RefusedImage as refusal:
            return {"reason": Reason.REFUSED_IMAGE.value, "detail": str(refusal)}
        # The Reader refuses a file tagged as lateral whatever a table says, so training leaves it out too.
        view = film.view if film.view in REASON_FOR_VIEW or row["view"] == View.UNKNOWN else View(row["view"])
        note = {
            "view": view.value,
            "width": film.width,
            "height": film.height,
            "pixels": film.pixels,
            "digest": hashlib.sha256(film.pixels.tobytes()).digest()[:16],
            "thumbnail": squash(film.pixels, THUMBNAIL_SIZE).tobytes(),
        }
        return note | {"reason": REASON_FOR_VIEW[view].value} if view in REASON_FOR_VIEW else note
