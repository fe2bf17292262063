"""What the worklist and the monitor ask of the store. A study or an image is known by a number that names nobody."""

import re
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from firstread.core.records import Reading, Record
from firstread.core.storage import Location
from firstread.inference.studies import leading_place, study_image, study_reading
from firstread.store.database import Store, unpacked_reading

Order = Literal["urgency", "time"]
_ORDERS = {"urgency": "urgency DESC, abnormal DESC, present DESC, id", "time": "id DESC"}
_PAGE = 1000


class StudySummary(Record):
    id: int
    status: Literal["waiting", "ok", "refused"]
    """`waiting` until the first reading. A study that gains an image keeps its last reading meanwhile."""
    origin: Literal["dicom", "upload"]
    accession_number: str
    received: datetime
    image_count: int
    done: bool
    """Whether somebody has ticked it off since it was last read."""
    reading: Reading | None = None
    """The study's record, without heat maps."""


class Worklist(Record):
    studies: list[StudySummary]
    total: int
    """How many studies match, on all pages."""


class StoredImage(Record):
    id: int
    role: Literal["waiting", "frontal", "lateral", "other"]
    leading: bool
    """Whether the study's record is this image's."""
    reading: Reading | None = None
    """With heat maps."""


class StoredStudy(Record):
    summary: StudySummary
    images: list[StoredImage]


def worklist(
    store: Store,
    order: Order = "urgency",
    search: str = "",
    include_done: bool = True,
    limit: int = 50,
    offset: int = 0,
) -> Worklist:
    """Studies that could not be read come first, then those that wait. `search` is a part of an accession number."""
    matching = r"FROM studies WHERE accession_number LIKE ? ESCAPE '\' AND (? OR NOT done)"
    values = "%" + re.sub(r"[\\%_]", r"\\\g<0>", search) + "%", include_done
    ranked = f"ORDER BY status != 'refused', status != 'waiting', {_ORDERS[order]} LIMIT ? OFFSET ?"
    studies = store.rows(f"SELECT * {matching} {ranked}", *values, limit, offset)
    total = store.rows(f"SELECT count(*) {matching}", *values)[0][0]
    return Worklist([_summary(store, study) for study in studies], total)


def _summary(store: Store, study: sqlite3.Row) -> StudySummary:
    images = store.rows("SELECT reading FROM images WHERE study = ? ORDER BY id", study["id"])
    readings = [unpacked_reading(image["reading"]) for image in images if image["reading"]]
    return StudySummary(
        id=study["id"],
        status=study["status"],
        origin=study["origin"],
        accession_number=study["accession_number"],
        received=datetime.fromtimestamp(study["received"], UTC),
        image_count=len(images),
        done=bool(study["done"]),
        reading=study_reading(readings) if readings else None,
    )


def stored_study(store: Store, study: int) -> StoredStudy | None:
    """With its images in order of arrival."""
    found = store.rows("SELECT * FROM studies WHERE id = ?", study)
    if not found:
        return None
    rows = store.rows("SELECT id, reading, heat_maps FROM images WHERE study = ? ORDER BY id", study)
    read = {row["id"]: unpacked_reading(row["reading"], row["heat_maps"]) for row in rows if row["reading"]}
    leading = list(read)[leading_place(list(read.values()))] if read else None
    images = [
        StoredImage(image, study_image(read[image]).role, image == leading, read[image])
        if image in read
        else StoredImage(image, "waiting", leading=False)
        for image, *_ in rows
    ]
    return StoredStudy(_summary(store, found[0]), images)


def image_content(store: Store, image: int) -> bytes | None:
    """The file as it was received."""
    found = store.rows("SELECT file FROM images WHERE id = ?", image)
    return store.path(found[0]["file"]).read_bytes() if found else None


def set_done(store: Store, study: int, done: bool) -> bool:
    """Returns whether there is such a study."""
    return bool(store.rows("UPDATE studies SET done = ? WHERE id = ? RETURNING id", done, study))


def stored_readings(folder: Location) -> Iterator[tuple[datetime, Reading]]:
    """When each image arrived, and its record without heat maps. Those past their retention have no `ids`."""
    with Store(folder) as store:
        for table in ("history", "images"):
            query, last = f"SELECT id, received, reading FROM {table} WHERE id > ? AND reading NOT NULL ORDER BY id", 0
            while rows := store.rows(f"{query} LIMIT {_PAGE}", last):
                last = rows[-1]["id"]
                for row in rows:
                    yield datetime.fromtimestamp(row["received"], UTC), unpacked_reading(row["reading"])
