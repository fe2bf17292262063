"""The single file that a command writes its result to."""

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


@contextmanager
def opened(file: str | None) -> Iterator[IO[str]]:
    """The file, which appears whole or not at all; without one, standard output."""
    if file is None:
        yield sys.stdout
        return
    with storage.new_file(file) as path, path.open("w", encoding="utf-8", newline="") as text:
        yield text
