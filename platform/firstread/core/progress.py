"""Progress and notes for the user, on standard error."""

import sys
from collections.abc import Callable
from typing import Any

from tqdm import tqdm

Report = Callable[[dict[str, Any]], None]
"""Carries a small progress message from a training worker to the driver."""


class _LogLines:
    """Turns a bar's redrawing into whole lines, for a log file."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr)

    def flush(self) -> None:
        sys.stderr.flush()


def say(message: str) -> None:
    (tqdm.write if sys.stderr.isatty() else print)(message, file=sys.stderr)


def progress_bar(title: str, total: int | None, unit: str, done: int = 0) -> "tqdm[Any]":
    """A bar with the time left. Short work shows none, and a log file gets a line every ten seconds."""
    on_screen = sys.stderr.isatty()
    interval = 0.2 if on_screen else 10.0
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=f" {unit}",
        file=sys.stderr if on_screen else _LogLines(),
        mininterval=interval,
        maxinterval=interval,
        delay=2 if on_screen else interval,
        smoothing=0.1,
    )
