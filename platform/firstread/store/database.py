"""The store's folder: a SQLite database, and a file for each image and result. Only its owner can read any of it."""

import shutil
import sqlite3
import threading
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Reading
from firstread.core.storage import Location

DATABASE, FILES = "store.sqlite", "files"
FORMAT = 1
BACK_OFF = "attempts = attempts + 1, due = ? + min(2 << min(attempts, 10), 120)"
"""What is set after a failure, from the present time: the next try is 2 seconds later, then 4, and at most 120."""
_RESERVE_BYTES, _RESERVE_SHARE = 500_000_000, 0.05
# Times are seconds since 1970. The ids go in URLs, so none is used twice.
_SCHEMA = f"""
BEGIN;
CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    accession_number TEXT NOT NULL,
    received REAL NOT NULL,
    updated REAL NOT NULL,
    due REAL,  -- When to read it. NULL once all its images have been read.
    attempts INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'waiting',
    urgency REAL,
    abnormal REAL,
    present INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX studies_due ON studies (due) WHERE due IS NOT NULL;
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    key TEXT NOT NULL,
    file TEXT NOT NULL,
    received REAL NOT NULL,
    reading BLOB,
    heat_maps BLOB,
    UNIQUE (study, key)
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    kind TEXT NOT NULL,
    instance_uid TEXT NOT NULL,
    file TEXT NOT NULL,
    due REAL,  -- When to send it. NULL once the destination has it.
    attempts INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX results_study ON results (study);
CREATE INDEX results_uid ON results (instance_uid);
CREATE INDEX results_due ON results (due) WHERE due IS NOT NULL;
CREATE TABLE history (id INTEGER PRIMARY KEY, received REAL NOT NULL, reading BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class StoreFull(OSError):
    """The store's disk has no room, so the same write may succeed later."""


def packed(value: Any) -> bytes:
    return zlib.compress(msgspec.json.encode(value), 1)


def unpacked_reading(reading: bytes, heat_maps: bytes | None = None) -> Reading:
    """Heat maps are most of a reading's size, so they lie in a column of their own."""
    whole = msgspec.json.decode(zlib.decompress(reading), type=Reading)
    if heat_maps and whole.findings:
        for name, heat_map in msgspec.json.decode(zlib.decompress(heat_maps)).items():
            whole.findings[name].heat_map = heat_map
    return whole


class Store:
    """Threads may share it, and other processes may read it meanwhile. A write is on disk when its block ends."""

    def __init__(self, folder: Location, *, create: bool = False) -> None:
        if storage.is_remote(folder):
            raise FirstreadError("A store must be a folder on a local disk.")
        self.folder = Path(storage.absolute(folder))
        if not (self.folder / DATABASE).exists():
            if not create:
                raise FirstreadError(f"{folder} is not a store: it has no {DATABASE}.")
            self._make_folder()
        self._lock = threading.RLock()
        try:
            self._connection = self._connect()
        except sqlite3.Error as error:
            raise FirstreadError(f"The store in {folder} cannot be opened: {error}.") from None

    def _make_folder(self) -> None:
        storage.require_writable(self.folder)
        if storage.list_files(self.folder):
            raise FirstreadError(f"{self.folder} holds other files. A store needs a new or empty folder.")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        (self.folder / FILES).mkdir(0o700, exist_ok=True)
        # SQLite gives its other files the permissions of this one.
        (self.folder / DATABASE).touch(0o600)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.folder / DATABASE, timeout=30, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")
        found = connection.execute("PRAGMA user_version").fetchone()[0]
        if not found:
            connection.executescript(_SCHEMA)
        elif found != FORMAT:
            raise FirstreadError(f"The store in {self.folder} was made by a newer firstread. Upgrade to open it.")
        return connection

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection:
                yield self._connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise StoreFull from None
            raise

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction() as database:
            return database.execute(query, values).fetchall()

    def path(self, file: str) -> Path:
        return self.folder / FILES / file

    def restrict_permissions(self) -> None:
        """For what other code has written here, with the permissions of the umask."""
        for entry in self.folder.iterdir():
            for path in (entry, *(() if entry.name == FILES else entry.rglob("*"))):
                path.chmod(0o700 if path.is_dir() else 0o600)

    def require_room(self, size: int) -> None:
        """Images leave some of the disk free, so that those already taken can still be read and their results sent."""
        disk = shutil.disk_usage(self.folder)
        if disk.free - size < min(_RESERVE_BYTES, _RESERVE_SHARE * disk.total):
            raise StoreFull

    @contextmanager
    def new_files(self, *contents: bytes) -> Iterator[list[str]]:
        """Their names, which say nothing of the patient. They are on disk, and are removed if the block fails."""
        files = [uuid.uuid4().hex for _ in contents]
        try:
            for file, content in zip(files, contents, strict=True):
                self._write(file, content)
            yield files
        except BaseException:
            for file in files:
                self.path(file).unlink(missing_ok=True)
            raise

    def _write(self, file: str, content: bytes) -> None:
        try:
            with storage.new_file(self.path(file)) as partial:
                partial.chmod(0o600)
                partial.write_bytes(content)
        except FirstreadError as error:
            raise StoreFull from error
