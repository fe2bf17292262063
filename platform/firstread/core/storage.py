"""Files on a local disk or in S3, behind one set of functions. A write is whole or absent."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from firstread.core.errors import FirstreadError

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo, FileSystem

Location = str | Path
_S3 = "s3://"


def is_remote(location: Location) -> bool:
    return str(location).startswith(_S3)


def absolute(location: Location) -> str:
    """The form of a location that means the same in every process."""
    return str(location).rstrip("/") if is_remote(location) else os.path.abspath(Path(location).expanduser())  # noqa: PTH100


def join(folder: Location, *names: str) -> str:
    """A location below a folder. An absolute name stands for itself."""
    joined = str(folder)
    for name in names:
        joined = name if is_remote(name) or Path(name).is_absolute() else f"{joined.rstrip('/')}/{name}"
    return joined


def parent(location: Location) -> str:
    return absolute(location).rpartition("/")[0] or "/"


@cache
def _bucket(name: str) -> "FileSystem":
    from pyarrow.fs import FileSystem

    # Unlike a bare S3FileSystem, from_uri honours AWS_ENDPOINT_URL.
    return FileSystem.from_uri(_S3 + name)[0]


def filesystem(location: Location) -> tuple["FileSystem", str]:
    """The pyarrow filesystem of a location, and its path there."""
    from pyarrow.fs import LocalFileSystem

    path = absolute(location)
    if is_remote(path):
        path = path.removeprefix(_S3)
        return _bucket(path.partition("/")[0]), path
    return LocalFileSystem(), path


def _info(location: Location) -> "FileInfo":
    system, path = filesystem(location)
    return system.get_file_info(path)


def exists(location: Location) -> bool:
    return _info(location).type.name != "NotFound" if is_remote(location) else Path(location).exists()


def is_folder(location: Location) -> bool:
    return _info(location).type.name == "Directory" if is_remote(location) else Path(location).is_dir()


def stamp(location: Location) -> tuple[int, int] | None:
    """A file's size and time of change, or None where there is no such file."""
    info = _info(location)
    return (info.size, info.mtime_ns) if info.is_file else None


def list_files(folder: Location) -> list[str]:
    """Every file below a folder, sorted, relative to it. A folder that does not exist has none."""
    from pyarrow.fs import FileSelector

    system, path = filesystem(folder)
    found = system.get_file_info(FileSelector(path, recursive=True, allow_not_found=True))
    return sorted(info.path.removeprefix(path).lstrip("/") for info in found if info.is_file)


def open_binary(location: Location) -> BinaryIO:
    """A seekable file for reading."""
    try:
        if not is_remote(location):
            return Path(location).open("rb")
        system, path = filesystem(location)
        stream: BinaryIO = system.open_input_file(path)
        return stream
    except FileNotFoundError:
        raise FirstreadError(f"There is no file at {location}.") from None
    except IsADirectoryError:
        raise FirstreadError(f"{location} is a folder; a file was expected.") from None


def read_bytes(location: Location) -> bytes:
    with open_binary(location) as stream:
        return stream.read()


def read_json(location: Location) -> Any:
    try:
        return json.loads(read_bytes(location))
    except ValueError as error:
        raise FirstreadError(f"{location} is not valid JSON: {error}.") from None


def _sibling(path: Path, purpose: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{purpose}")


@contextmanager
def new_file(location: Location) -> Iterator[Path]:
    """A local path to write to, which becomes `location` only if the block succeeds."""
    if is_remote(location):
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch, "upload")
            _upload(Path(scratch, "upload"), str(location))
        return
    partial = _sibling(Path(location), "partial")
    try:
        yield partial
        partial.replace(location)
    finally:
        partial.unlink(missing_ok=True)


def _upload(source: Path, location: str) -> None:
    import boto3
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError

    # boto3 abandons a failed upload, where closing a pyarrow stream would publish the part that was sent.
    bucket, _, key = location.removeprefix(_S3).partition("/")
    try:
        boto3.client("s3").upload_file(str(source), bucket, key)
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(f"Could not write {location}: {error}") from error


def write_bytes(location: Location, content: bytes) -> None:
    with new_file(location) as path:
        path.write_bytes(content)


def write_json(location: Location, value: Any) -> None:
    write_bytes(location, json.dumps(value, indent=2, allow_nan=False).encode() + b"\n")


def remove(location: Location) -> None:
    """Delete a file, or a folder with all that it holds. Nothing there is fine."""
    system, path = filesystem(location)
    if is_folder(location):
        system.delete_dir(path)
    elif exists(location):
        system.delete_file(path)


@contextmanager
def new_folder(location: Location, *, marker: str) -> Iterator[Path]:
    """A local folder to fill, which replaces `location` only if the block succeeds.

    S3 has no rename, so there the file `marker` is removed first and written last: a folder without it is not whole.
    """
    if is_remote(location):
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)
            remove(join(location, marker))
            remove(location)
            for name in sorted(list_files(scratch), key=lambda name: name == marker):
                _upload(Path(scratch, name), join(location, name))
        return
    target = Path(absolute(location))
    partial, replaced = _sibling(target, "partial"), _sibling(target, "replaced")
    partial.mkdir()
    try:
        yield partial
        if target.exists():
            target.rename(replaced)
        partial.rename(target)
        shutil.rmtree(replaced, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def local_folder(location: Location) -> Iterator[Path]:
    """The folder itself, or a temporary copy of one in S3."""
    if not is_remote(location):
        yield Path(location).expanduser()
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name in list_files(location):
            write_bytes(Path(scratch, name), read_bytes(join(location, name)))
        yield Path(scratch)


def fingerprint(*parts: Any) -> str:
    """A short digest of plain values or dataclasses, the same on every machine."""
    import msgspec

    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]
