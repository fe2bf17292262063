"""Files on a local disk or in S3, behind one set of functions. A write is whole or absent."""

import errno
import hashlib
import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from firstread.core import s3
from firstread.core.errors import FirstreadError

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo, FileSystem

Location = str | Path
LOCK = ".firstread.lock"
"""The file by which `core.locks` holds a folder. It is no part of the folder's content."""
_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
# Some network disks cannot sync a folder, and a drop box cannot be opened.
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.EACCES)


def is_remote(location: Location) -> bool:
    return str(location).startswith(s3.SCHEME)


def _local(location: Location) -> Path:
    """Path would take an empty location for the current folder, and a URL for a folder named `https:`."""
    if location == "":
        raise FirstreadError("A path is empty. Is a variable in the command unset?")
    if scheme := re.match(r"\w+://", str(location)):
        raise FirstreadError(f"{scheme[0]} locations are not supported. Give a local path or {s3.SCHEME}.")
    return Path(os.path.expanduser(location))  # noqa: PTH111 (Path's raises for a name such as ~$draft.csv)


def absolute(location: Location) -> str:
    """The form of a location that means the same in every process."""
    if not is_remote(location):
        return os.path.abspath(_local(location))  # noqa: PTH100
    if not re.match(rf"{s3.SCHEME}[\w.-]+(/|$)", str(location), re.ASCII):
        raise FirstreadError(f"An S3 location is {s3.SCHEME}BUCKET/PATH, with only letters, digits, . and - in BUCKET.")
    return str(location).rstrip("/")


def join(folder: Location, *names: str) -> str:
    """A location below a folder. An absolute name stands for itself."""
    joined = str(folder)
    for name in names:
        joined = name if name.startswith((s3.SCHEME, "/")) else f"{joined.rstrip('/')}/{name}"
    return joined


def parent(location: Location) -> str:
    return absolute(location).rpartition("/")[0] or "/"


def _files(location: Location) -> tuple["FileSystem", str]:
    """The pyarrow filesystem of a location, and its path there."""
    from pyarrow.fs import LocalFileSystem

    path = absolute(location)
    return (s3.bucket_of(path).reader(), path.removeprefix(s3.SCHEME)) if is_remote(path) else (LocalFileSystem(), path)


def _info(location: Location) -> "FileInfo":
    with s3.typed_errors(location):
        system, path = _files(location)
        return system.get_file_info(path)


def exists(location: Location) -> bool:
    return _info(location).type.name != "NotFound" if is_remote(location) else _local(location).exists()


def is_folder(location: Location) -> bool:
    return _info(location).type.name == "Directory" if is_remote(location) else _local(location).is_dir()


def is_stream(location: Location) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdin."""
    return not is_remote(location) and (path := _local(location)).exists() and not (path.is_file() or path.is_dir())


def stamp(location: Location) -> tuple[int, int] | None:
    """A file's size and time of change, or None where there is no such file."""
    info = _info(location)
    return (info.size, info.mtime_ns) if info.is_file else None


def stamps_below(folder: Location) -> dict[str, tuple[int, int]]:
    """The stamp of every file below a folder, by its name relative to it, from one listing."""
    from pyarrow.fs import FileSelector

    with s3.typed_errors(folder):
        system, path = _files(folder)
        found = system.get_file_info(FileSelector(path, recursive=True, allow_not_found=True))
    try:
        return {info.path.removeprefix(path).lstrip("/"): (info.size, info.mtime_ns) for info in found if info.is_file}
    except UnicodeDecodeError:
        raise FirstreadError(f"A file below {folder} has a name that is not UTF-8. Rename it.") from None


def list_files(folder: Location) -> list[str]:
    """Every file below a folder, sorted, relative to it. A folder that does not exist has none."""
    return sorted(name for name in stamps_below(folder) if not name.endswith(LOCK))


def open_binary(location: Location) -> BinaryIO:
    """A seekable file for reading."""
    try:
        return cast(BinaryIO, s3.RemoteFile(absolute(location))) if is_remote(location) else _local(location).open("rb")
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


def read_yaml(location: Location) -> Any:
    import yaml

    try:
        return yaml.safe_load(read_bytes(location))
    except yaml.YAMLError as error:
        # Without the excerpt that YAML would quote: the file may wrongly hold a secret.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else " in UTF-8"
        raise FirstreadError(f"{location} is not valid YAML{where}.") from None


def require_writable(folder: Location) -> None:
    """For work that writes only at its end. It creates nothing, and so cannot tell for S3."""
    if not is_remote(folder):
        path = Path(absolute(folder))
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise FirstreadError(f"{nearest} is a file; a folder was expected.")
        if not os.access(nearest, os.W_OK):
            raise FirstreadError(f"Could not write in {nearest}: it is read-only.")


@contextmanager
def _needing_room(place: Location) -> Iterator[None]:
    """A full disk becomes a user's error. It goes by the message, since safetensors raises no OSError."""
    try:
        yield
    except Exception as error:
        cause = next((cause for cause in _NO_ROOM if cause in str(error)), None)
        if cause is None or isinstance(error, FirstreadError):
            raise
        raise FirstreadError(f"Could not write {place}: {cause}. Make room, and run the same command again.") from None


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with _needing_room(f"in {tempfile.gettempdir()}"), tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch)


def _sync(path: Path) -> None:
    """Without it, a power cut can leave a renamed file full of zeros."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def _sibling(path: Path, purpose: str) -> Path:
    return path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:8]}.{purpose}")


def _started(target: Path, create: Callable[[Path], None]) -> Path:
    """A hidden file or folder beside `target`, to be renamed once it is whole."""
    partial = _sibling(target, "partial")
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
        create(partial)
    except OSError as error:
        require_writable(target.parent)
        raise FirstreadError(f"Could not write in {target.parent}: {error.strerror}.") from None
    return partial


@contextmanager
def new_file(location: Location) -> Iterator[Path]:
    """A local path to write to, which becomes `location` only if the block succeeds."""
    if is_remote(location):
        with _scratch_folder() as scratch:
            yield scratch / "upload"
            s3.upload(scratch / "upload", absolute(location))
        return
    target = _local(location)
    if target.is_dir():
        raise FirstreadError(f"{location} is a folder; a file was expected.")
    if is_stream(target) or str(target.parent) in ("/dev", "/dev/fd"):
        # /dev/null and /dev/stdout must not be replaced by a file.
        yield target
        return
    partial = _started(target, Path.touch)
    try:
        with _needing_room(location):
            yield partial
            _sync(partial)
            partial.replace(target)
            _sync(target.parent)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(location: Location, content: bytes) -> None:
    with new_file(location) as path:
        path.write_bytes(content)


def duplicate(source: Location, target: Location) -> None:
    """A second name for a file on the same disk, or a copy within S3. Neither passes through this process."""
    if is_remote(source):
        s3.copy(absolute(source), absolute(target))
        return
    with new_file(target) as path:
        path.unlink()
        try:
            path.hardlink_to(_local(source))
        except OSError:
            # Not every disk has hard links.
            shutil.copyfile(_local(source), path)


def write_json(location: Location, value: Any) -> None:
    write_bytes(location, json.dumps(value, indent=2, allow_nan=False).encode() + b"\n")


def remove(location: Location) -> None:
    """Delete a file, or a folder with all that it holds. Nothing there is fine."""
    if is_remote(location):
        s3.delete(absolute(location))
    elif (path := _local(location)).is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


@contextmanager
def new_folder(location: Location, *, marker: str) -> Iterator[Path]:
    """A local folder to fill, which replaces `location` only if the block succeeds.

    S3 has no rename, so there the file `marker` is removed first and written last: a folder without it is not whole.
    """
    if is_remote(location):
        with _scratch_folder() as scratch:
            yield scratch
            remove(join(location, marker))
            remove(location)
            for name in sorted(list_files(scratch), key=lambda name: name == marker):
                s3.upload(scratch / name, join(absolute(location), name))
        return
    target = Path(absolute(location))
    partial, replaced = _started(target, Path.mkdir), _sibling(target, "replaced")
    try:
        with _needing_room(location):
            yield partial
            for path in (*partial.rglob("*"), partial):
                _sync(path)
        if target.exists():
            target.rename(replaced)
        partial.rename(target)
        _sync(target.parent)
        shutil.rmtree(replaced, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def local_folder(location: Location) -> Iterator[Path]:
    """The folder itself, or a temporary copy of one in S3."""
    if not is_remote(location):
        yield _local(location)
        return
    with _scratch_folder() as scratch:
        for name in list_files(location):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(read_bytes(join(location, name)))
        yield scratch


def fingerprint(*parts: Any) -> str:
    """A short digest of plain values or dataclasses, the same on every machine."""
    import msgspec

    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]
