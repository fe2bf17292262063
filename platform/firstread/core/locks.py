"""One command at a time in a folder. A lock never outlasts its process for long, however that ends."""

import fcntl
import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

from firstread.core import s3, storage
from firstread.core.errors import FirstreadError, FolderInUse
from firstread.core.progress import say
from firstread.core.storage import LOCK, Location

LEASE_S = 20.0
"""In S3, a lock that has not been renewed for this long is free."""
_RENEWALS_PER_LEASE = 4
_LOST_THE_RACE, _NOT_IMPLEMENTED = (404, 409, 412), 501

_holders: set[tuple[str, int]] = set()
_descriptors: set[int] = set()


@contextmanager
def locked(folder: Location) -> Iterator[None]:
    """Hold a folder, which need not exist yet, or raise FolderInUse. The thread that holds it may lock it again."""
    folder = storage.absolute(folder)
    holder = (folder if storage.is_remote(folder) else os.path.realpath(folder), threading.get_ident())
    if holder in _holders:
        yield
        return
    with _Lease(folder).held() if storage.is_remote(folder) else _flocked(Path(folder)):
        _holders.add(holder)
        try:
            yield
        finally:
            _holders.discard(holder)


def _in_use(folder: Location) -> FolderInUse:
    return FolderInUse(f"Another firstread command is using {folder}. Wait until it ends, or choose another --out.")


@contextmanager
def _flocked(folder: Path) -> Iterator[None]:
    """The kernel frees the lock when its process ends. Nothing is left behind, not even an empty folder."""
    storage.require_writable(folder)
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    descriptor = _flock(folder)
    _descriptors.add(descriptor)
    try:
        yield
    finally:
        (folder / LOCK).unlink(missing_ok=True)
        if descriptor in _descriptors:
            _descriptors.remove(descriptor)
            os.close(descriptor)
        with suppress(OSError):
            for each in created:
                each.rmdir()


def _flock(folder: Path) -> int:
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                raise _in_use(folder) from None
            raise FirstreadError(
                f"The disk of {folder} cannot lock files ({error.strerror}). Choose another."
            ) from None
        # The last holder may have removed the file since it was opened.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), (folder / LOCK).stat()):
                return descriptor
        os.close(descriptor)


def _leave_locks_to_the_parent() -> None:
    """A forked worker that outlived its parent would otherwise keep the folder locked."""
    _holders.clear()
    while _descriptors:
        os.close(_descriptors.pop())


os.register_at_fork(after_in_child=_leave_locks_to_the_parent)


class _StoredLease(NamedTuple):
    owner: str
    etag: str
    age_s: float
    """By the server's own clock, so that no two machines need agree on the time."""


class _Lease:
    """An object that its holder rewrites every few seconds, each time on condition that nobody else has."""

    def __init__(self, folder: str) -> None:
        self._folder, self._location = folder, storage.join(folder, LOCK)
        self._owner, self._renewed_at = uuid.uuid4().hex, 0.0
        self._renewing, self._released = threading.Lock(), threading.Event()

    @contextmanager
    def held(self) -> Iterator[None]:
        with s3.typed_errors(self._folder, "lock"):
            self._acquire()
        s3.write_guards[self._folder] = self._keep
        threading.Thread(target=self._keep_until_released, daemon=True).start()
        try:
            yield
        finally:
            del s3.write_guards[self._folder]
            self._released.set()
            # If S3 is away, the lease runs out by itself.
            with self._renewing, suppress(OSError), s3.typed_errors(self._folder):
                if (stored := self._read()) and stored.owner == self._owner:
                    s3.request("delete_object", self._location)

    def _acquire(self) -> None:
        first = stored = self._read()
        deadline = time.monotonic() + LEASE_S
        if first and first.age_s <= LEASE_S:
            say(f"{self._folder} is locked. Waiting up to {LEASE_S:.0f} s to see whether its command is still running.")
        while stored and stored.age_s <= LEASE_S and time.monotonic() < deadline:
            time.sleep(LEASE_S / 20)
            stored = self._read()
            if first and stored and stored.etag != first.etag:
                raise _in_use(self._folder)
        if not self._write(stored):
            raise _in_use(self._folder)

    def _keep(self) -> None:
        """It also runs before each write, so a process that slept through its lease cannot write over its successor."""
        with self._renewing, s3.typed_errors(self._folder, "lock"):
            if self._released.is_set() or time.monotonic() - self._renewed_at < LEASE_S / _RENEWALS_PER_LEASE:
                return
            stored = self._read()
            if not (stored and stored.owner == self._owner and self._write(stored)):
                raise FolderInUse(
                    f"This command lost its lock on {self._folder}, probably to another command, and has stopped."
                )

    def _keep_until_released(self) -> None:
        with suppress(FolderInUse):
            while not self._released.wait(LEASE_S / 20):
                with suppress(OSError):
                    self._keep()

    def _read(self) -> _StoredLease | None:
        from botocore.exceptions import ClientError

        try:
            reply = s3.request("get_object", self._location)
        except ClientError as error:
            if s3.status_of(error) == 404:
                return None
            raise
        now = parsedate_to_datetime(reply["ResponseMetadata"]["HTTPHeaders"]["date"])
        owner = reply["Body"].read().decode(errors="replace").partition(" ")[0]
        return _StoredLease(owner, reply["ETag"], (now - reply["LastModified"]).total_seconds())

    def _write(self, replaced: _StoredLease | None) -> bool:
        """Whether the lock is now ours."""
        from botocore.exceptions import ClientError

        started, body = time.monotonic(), f"{self._owner} {uuid.uuid4().hex}".encode()
        condition = {"IfMatch": replaced.etag} if replaced else {"IfNoneMatch": "*"}
        try:
            s3.request("put_object", self._location, Body=body, **condition)
        except ClientError as error:
            if s3.status_of(error) == _NOT_IMPLEMENTED:
                # On such a store, the loser of a tie finds out at its next renewal.
                s3.request("put_object", self._location, Body=body)
            elif s3.status_of(error) not in _LOST_THE_RACE or error.response["Error"]["Code"] == "NoSuchBucket":
                raise
            # boto3 sends a request again if the reply is lost, and that fails against our own first write.
            elif not (stored := self._read()) or stored.owner != self._owner:
                return False
        self._renewed_at = started
        return True
