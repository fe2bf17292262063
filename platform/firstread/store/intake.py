"""Images enter the store and wait for the rest of their study, whose readings and results then enter together."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from firstread.core import storage
from firstread.core.digests import digest_bytes
from firstread.core.records import Reading
from firstread.images.tags import Tags
from firstread.inference.films import tags_of
from firstread.inference.studies import present_findings, study_key, study_reading, without_heat_maps
from firstread.store.database import BACK_OFF, Store, packed, unpacked_reading

if TYPE_CHECKING:
    from firstread.export.dicom import DicomResult


class Arrival(NamedTuple):
    study: int
    image: int


def add_image(
    store: Store, content: bytes, tags: Tags, origin: Literal["dicom", "upload"], due: float | None
) -> Arrival:
    """Keep an image, once however often it comes. Its study is to be read at `due`, unless it has nothing new."""
    image_key = tags.instance_uid if origin == "dicom" else digest_bytes(content)
    key, now = storage.fingerprint(origin, study_key(tags) or image_key), time.time()
    if known := _known(store, key, image_key):
        if due is not None:
            move_reading(store, known.study, due)
        return known
    store.require_room(len(content))
    with store.new_files(content) as [file], store.transaction() as database:
        # Another sender may have brought it while this copy was being written.
        if known := _known(store, key, image_key):
            store.path(file).unlink()
            return known
        [study] = database.execute(
            "INSERT INTO studies (key, origin, accession_number, received, updated, due) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (key) DO UPDATE SET updated = excluded.updated, due = excluded.due, attempts = 0, "
            "accession_number = coalesce(nullif(accession_number, ''), excluded.accession_number) RETURNING id",
            (key, origin, tags.accession_number, now, now, due),
        ).fetchone()
        [image] = database.execute(
            "INSERT INTO images (study, key, file, received) VALUES (?, ?, ?, ?) RETURNING id",
            (study, image_key, file, now),
        ).fetchone()
    return Arrival(study, image)


def _known(store: Store, key: str, image_key: str) -> Arrival | None:
    joined = "images JOIN studies ON studies.id = study"
    found = store.rows(
        f"SELECT study, images.id FROM {joined} WHERE studies.key = ? AND images.key = ?", key, image_key
    )
    return Arrival(*found[0]) if found else None


def move_reading(store: Store, study: int, due: float) -> None:
    """It has no effect on a study that has been read."""
    store.rows("UPDATE studies SET due = ? WHERE id = ? AND due NOT NULL", due, study)


def restart_waits(store: Store, longest_s: float) -> None:
    """After a restart, each study waits anew for the images that its sender could not deliver meanwhile."""
    store.rows(
        "UPDATE studies SET due = ? + min(due - updated, ?), attempts = 0 WHERE due NOT NULL", time.time(), longest_s
    )


def due_studies(store: Store, most: int) -> list[int]:
    return [
        row["id"] for row in store.rows("SELECT id FROM studies WHERE due <= ? ORDER BY due LIMIT ?", time.time(), most)
    ]


def waiting_count(store: Store) -> int:
    return int(store.rows("SELECT count(*) FROM studies WHERE due NOT NULL")[0][0])


def image_files(store: Store, study: int) -> dict[int, Path]:
    """By image, in order of arrival."""
    rows = store.rows("SELECT id, file FROM images WHERE study = ? ORDER BY id", study)
    return {row["id"]: store.path(row["file"]) for row in rows}


def postpone_reading(store: Store, study: int) -> None:
    store.rows(f"UPDATE studies SET {BACK_OFF} WHERE id = ? AND due NOT NULL", time.time(), study)


def add_upload(store: Store, content: bytes, reading: Reading) -> Arrival:
    """An image that has just been read. Its study is never due, so nothing is sent for it."""
    arrival = add_image(store, content, tags_of(content), "upload", None)
    with store.transaction() as database:
        _save(database, arrival.study, {arrival.image: reading})
    return arrival


def save_readings(
    store: Store, study: int, readings: Mapping[int, Reading], results: Sequence["DicomResult"]
) -> list[Reading]:
    """Readings by image, and the results to send. Returns those of the images that had none before.

    If an image came meanwhile, nothing is saved, and the study stays due.
    """
    with store.new_files(*(result.content for result in results)) as files, store.transaction() as database:
        unread = dict(database.execute("SELECT id, reading IS NULL FROM images WHERE study = ?", [study]).fetchall())
        if unread.keys() != readings.keys():
            for file in files:
                store.path(file).unlink()
            return []
        _save(database, study, readings)
        database.executemany(
            "INSERT INTO results (study, kind, instance_uid, file, due) VALUES (?, ?, ?, ?, 0)",
            [(study, result.kind, result.instance_uid, file) for result, file in zip(results, files, strict=True)],
        )
    return [reading for image, reading in readings.items() if unread[image]]


def _save(database: sqlite3.Connection, study: int, readings: Mapping[int, Reading]) -> None:
    for image, reading in readings.items():
        heat_maps = {name: score.heat_map for name, score in (reading.findings or {}).items()}
        database.execute(
            "UPDATE images SET reading = ?, heat_maps = ? WHERE id = ?",
            (packed(without_heat_maps(reading)), packed(heat_maps), image),
        )
    rows = database.execute("SELECT reading FROM images WHERE study = ? AND reading NOT NULL ORDER BY id", [study])
    record = study_reading([unpacked_reading(row["reading"]) for row in rows])
    database.execute(
        "UPDATE studies SET status = ?, urgency = ?, abnormal = ?, present = ?, due = NULL, done = 0 WHERE id = ?",
        (record.status, record.urgency, record.abnormal, len(present_findings(record)), study),
    )
