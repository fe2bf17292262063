"""Records as JSON Lines."""

from typing import IO

from firstread.core.records import Reading

OPENING = rb'{"image":.*,"status":"(ok|refused)"'
"""How a file of them starts."""


def write_json_line(reading: Reading, file: IO[str]) -> None:
    print(reading.to_json(), file=file)
