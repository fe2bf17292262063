"""Errors that a user can cause. Their messages name the cause, and hold no patient details."""

from collections.abc import Iterable
from difflib import get_close_matches


class FirstreadError(Exception):
    """A wrong path, column, setting or file. Commands print the message and exit with status 2."""


class RefusedImage(FirstreadError):
    """An image that will not be read. The message is the reason."""


class OversizedImage(RefusedImage):
    """An image past the limit on bytes or pixels."""


def suggestion(given: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name, or nothing when no choice is close."""
    nearest = get_close_matches(given, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
