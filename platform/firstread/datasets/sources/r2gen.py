"""R2Gen's annotation.json, in which papers share IU X-ray and MIMIC-CXR: a record for each study, by split."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from firstread.core import storage
from firstread.core.tables import Row
from firstread.datasets.files import locate
from firstread.datasets.sources import own
from firstread.datasets.sources.layout import Source, SourceLayout


def _paths(row: Row) -> list[str]:
    with suppress(ValueError):
        paths = json.loads(row["image_path"])
        if isinstance(paths, list) and all(isinstance(path, str) for path in paths):
            return paths or [""]
    raise row.error("'image_path' is not a list of paths. If each row has one path, pass --column image=image_path.")


def _rows(source: Source) -> Iterator[Row]:
    nested = storage.join(source.folder, "images")
    images = source.images or (nested if storage.is_folder(nested) else source.folder)
    for row in own.own_rows(source.table(), source):
        # IU X-ray has one study a patient, and Open-i calls that of CXR2384_IM-0942 CXR2384.
        patient = row["patient_id"] or row["subject_id"] or re.sub(r"^(CXR\d+)_.*", r"\1", row["id"])
        for path in _paths(row):
            yield row.with_cells(image=locate(images, path), patient_id=patient, study_id=row["study_id"] or row["id"])


LAYOUT = SourceLayout(_rows, ("id", "image_path", "report"), ("annotation.json",))
