"""The file or folder that a command writes its result to."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from firstread.core import storage
from firstread.core.errors import FirstreadError

_OPENING_BYTES = 2**16


def claim_file(file: str | None, opening: bytes, flag: str = "--out") -> None:
    """A file is replaced only if it is empty or an earlier result, which starts as the pattern `opening` does."""
    if file is None or storage.is_stream(file):
        return
    storage.require_writable(storage.parent(file))
    if storage.exists(file):
        with storage.open_binary(file) as stream:
            start = stream.read(_OPENING_BYTES)
        if start and not re.match(opening, start):
            raise FirstreadError(f"{file} exists, and this command did not write it. Choose another {flag}.")


def claim_folder(out: str, command: str, first: str, *others: str) -> None:
    """An earlier result, known by the file written `first`, is replaced. A model's scores or others' files are not."""
    from firstread.inference.folder import MANIFEST

    if storage.exists(out) and not storage.is_folder(out):
        raise FirstreadError(f"{out} is a file; --out names a folder.")
    storage.require_writable(out)
    if any(storage.exists(storage.join(out, name)) for name in (MANIFEST, f"model/{MANIFEST}")):
        raise FirstreadError(f"{out} holds a model, whose own scores would be overwritten. Choose another --out.")
    if not storage.exists(storage.join(out, first)) and any(storage.exists(storage.join(out, name)) for name in others):
        raise FirstreadError(f"{out} holds a {' or '.join(others)} that {command} did not write. Choose another --out.")


@contextmanager
def opened(file: str | None) -> Iterator[IO[str]]:
    """The file, which appears whole or not at all; without one, standard output."""
    if file is None:
        yield sys.stdout
        return
    with storage.new_file(file) as path, path.open("w", encoding="utf-8", newline="") as text:
        yield text
