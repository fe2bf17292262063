"""Progress and notes for the user, on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress_bar(title: str, total: int | None, unit: str, done: int = 0) -> "tqdm[Any]":
    """A bar with the time left. Short work shows none, and a log file gets a line every ten seconds."""
    interval = 0.2 if sys.stderr.isatty() else 10.0
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=f" {unit}",
        mininterval=interval,
        maxinterval=interval,
        delay=2,
        smoothing=0.1,
    )
