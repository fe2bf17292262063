"""Waiting for S3 to come back."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# pyarrow raises a plain OSError for every S3 failure; only its message tells an outage from a refusal.
_PASSING = ("NETWORK_CONNECTION", "SLOW_DOWN", "SERVICE_UNAVAILABLE", "INTERNAL_FAILURE", "REQUEST_TIMEOUT")
_LONGEST_PAUSE_S = 15.0


def is_outage(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, says that S3 is away, as against refusing the request."""
    from botocore.exceptions import ClientError, ConnectionError, HTTPClientError

    if error is None:
        return False
    if isinstance(error, ClientError):
        return bool(error.response["ResponseMetadata"].get("HTTPStatusCode", 0) >= 500)
    if isinstance(error, OSError) and any(
        sign in str(error) for sign in (*(f"AWS Error {name}" for name in _PASSING), "HTTP status 5")
    ):
        return True
    return isinstance(error, ConnectionError | HTTPClientError) or is_outage(error.__cause__ or error.__context__)


def patiently(call: Callable[[], T], wait_s: float) -> T:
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
