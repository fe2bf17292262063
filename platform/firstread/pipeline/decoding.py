"""The workers' share of `prepare`: decode a slice of the images, label their reports, and write their pixels."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from msgspec.structs import asdict

from firstread.core import storage
from firstread.core.errors import RefusedImage
from firstread.core.records import Identifiers
from firstread.datasets.annotations import NO_REPORT, REGION_SIDE, Targets
from firstread.datasets.decoding import decode_image
from firstread.datasets.files import REASON_FOR_VIEW, Reason
from firstread.datasets.parts import checksum, write_part
from firstread.datasets.studies import StudyImage
from firstread.images.edges import THUMBNAIL_SIZE
from firstread.images.film import squash
from firstread.reports import Labeller

_PART_BYTES = 2**24
TAGGED = ("age", "sex", *Identifiers.__struct_fields__)
"""What a file's tags add to its row, where the table leaves it blank."""
NOTES = pa.schema(
    {
        **dict.fromkeys(("part", "reason", "detail", "view", "labels", "targets", *TAGGED), pa.string()),
        **dict.fromkeys(("width", "height"), pa.int32()),
        **dict.fromkeys(("digest", "thumbnail"), pa.binary()),
        **dict.fromkeys(("offset", "checksum"), pa.int64()),
        "seconds": pa.float32(),
    }
)
"""What a worker says of each image, in the order given. A lateral has a reason, and a thumbnail all the same."""


def rows_per_part(count: int, bytes_per_row: int) -> int:
    """A small archive still gets enough parts to share among the cores."""
    return max(8, min(256, _PART_BYTES // bytes_per_row, count // 16))


def decoding_task(part: str, images: Sequence[StudyImage]) -> pa.Table:
    return pa.table(
        {"part": [part] * len(images), "image": [msgspec.json.encode(replace(i, cells={})) for i in images]}
    )


@dataclass(frozen=True)
class PartWriter:
    labeller: Labeller
    image_size: int
    parts_folder: str | None
    """None keeps no pixels."""

    def __call__(self, task: pa.Table) -> pa.Table:
        label = cache(lambda report: (NO_REPORT if report is None else self.labeller.label(report)).to_json())
        part, images = task["part"][0].as_py(), task["image"].to_pylist()
        notes: list[dict[str, Any]] = []
        for image in (msgspec.json.decode(text, type=StudyImage) for text in images):
            started = time.perf_counter()
            note = self._decode(image) | {"part": part, "row": image.listing.row}
            if "reason" not in note:
                note["labels"] = label(image.report)
            notes.append(note | {"seconds": time.perf_counter() - started})
        if (kept := [note for note in notes if "reason" not in note]) and self.parts_folder:
            rows, pixels = [note["row"] for note in kept], np.stack([note["pixels"] for note in kept])
            for note, offset in zip(kept, write_part(storage.join(self.parts_folder, part), rows, pixels), strict=True):
                note["offset"] = offset
        return pa.Table.from_pylist(notes, NOTES)

    def _decode(self, image: StudyImage) -> dict[str, Any]:
        try:
            # Children are trained on, which is how a model comes to be validated on them.
            film, view, regions = decode_image(image, self.image_size, max(REGION_SIDE, self.image_size), children=True)
        except RefusedImage as refusal:
            return {"reason": Reason.REFUSED_IMAGE.value, "detail": str(refusal)}
        note = {
            "view": view.value,
            "width": film.width,
            "height": film.height,
            "age": "" if film.age is None else f"{film.age:g}",
            "sex": film.sex,
            **asdict(film.ids),
            "targets": msgspec.json.encode(Targets.of(image.labels, regions)).decode(),
            "pixels": film.pixels,
            "digest": hashlib.sha256(film.pixels.tobytes()).digest()[:16],
            "checksum": checksum(film.pixels),
            "thumbnail": squash(film.pixels, THUMBNAIL_SIZE).tobytes(),
        }
        return note | {"reason": REASON_FOR_VIEW[view].value} if view in REASON_FOR_VIEW else note
