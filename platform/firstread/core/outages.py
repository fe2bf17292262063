"""Waiting for S3 to come back."""

import time
from collections.abc import Callable
from typing import TypeVar

from firstread.core.errors import StorageUnavailable

T = TypeVar("T")
_LONGEST_PAUSE_S = 15.0


def is_outage(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, says that S3 is away, as against refusing the request."""
    if error is None:
        return False
    return isinstance(error, StorageUnavailable) or is_outage(error.__cause__ or error.__context__)


def retry_during_outage(call: Callable[[], T], wait_s: float) -> T:
    """The result of `call`, repeated while S3 is away, for up to `wait_s` from its first failure."""
    deadline, pause = None, 1.0
    while True:
        try:
            return call()
        except Exception as error:
            deadline = deadline or time.monotonic() + wait_s
            if not is_outage(error) or time.monotonic() >= deadline:
                raise
        time.sleep(min(pause, wait_s))
        pause = min(2 * pause, _LONGEST_PAUSE_S)
