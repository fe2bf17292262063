"""SHA-256 digests of stored files, which show any that was cut short or changed."""

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.core.storage import Location
from firstread.core.threads import loading_threads

_PIECE = 2**20
_REMOTE_PIECE = 2**25


def digest_bytes(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_file(location: Location) -> str:
    digest, length = hashlib.sha256(), _REMOTE_PIECE if storage.is_remote(location) else _PIECE
    with storage.open_binary(location) as stream:
        while piece := stream.read(length):
            digest.update(piece)
    return digest.hexdigest()


def digest_folder(folder: Location, names: Iterable[str] | None = None) -> dict[str, str]:
    """The digest of each named file, or of every file below the folder."""
    names = storage.list_files(folder) if names is None else list(names)
    with ThreadPoolExecutor(loading_threads()) as pool:
        return dict(zip(names, pool.map(digest_file, (storage.join(folder, name) for name in names)), strict=True))


def damaged_files(folder: Location, digests: Mapping[str, str]) -> list[str]:
    """The names in `digests` whose files are missing or differ. Other files in the folder do not matter."""
    found = digest_folder(folder, digests.keys() & set(storage.list_files(folder)))
    return [name for name, digest in digests.items() if found.get(name) != digest]


def verify_folder(folder: Location, digests: Mapping[str, str], advice: str = "") -> None:
    """Raises DamagedFile for the first of `damaged_files`."""
    if damaged := damaged_files(folder, digests):
        raise DamagedFile(storage.join(folder, damaged[0]), advice)
