"""Errors that a user can cause. Their messages name the cause, and hold no patient details."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any


class FirstreadError(Exception):
    """An error that the user can correct, such as a wrong path, column, setting or file."""


class RefusedImage(FirstreadError):
    """A `FirstreadError` for an image that will not be read. Its message gives the reason."""

    tags: Any = None
    """The image's `Tags`, where it was loaded for a reading."""


class OversizedImage(RefusedImage):
    """An image past the limit on bytes or pixels."""


class ChildImage(RefusedImage):
    """A child's film, given to a model for adults."""


class DamagedFile(FirstreadError):
    """A stored file that is missing, cut short or changed. Whoever made it can make it again."""

    def __init__(self, location: str | Path, advice: str = "") -> None:
        super().__init__(location, advice)
        self.location, self.advice = str(location), advice

    def __str__(self) -> str:
        return f"{self.location} is incomplete or damaged. {self.advice}".strip()


class FolderInUse(FirstreadError):
    """Another command is writing to the folder."""


class StorageUnavailable(OSError):
    """S3 or a DICOMweb server is away or overloaded, so the request may succeed later. A refusal is another error."""


def suggestion(given: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name, or nothing when no choice is close."""
    nearest = get_close_matches(given, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
