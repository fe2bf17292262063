"""Finding the files that a table names, and the rows that are left out."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.images import View, view_check

_IMAGE_SUFFIXES = {".dcm", ".dicom", ".png", ".jpg", ".jpeg", ".tif", ".tiff"}


class Reason(StrEnum):
    """Why a row is not used."""

    MISSING_IMAGE = "missing image"
    MISSING_MASK = "missing mask"
    NO_PATIENT = "no patient id"
    DUPLICATE_ROW = "duplicate row"
    DUPLICATE_IMAGE = "identical image"
    LATERAL = "lateral by tag"
    OTHER_VIEW = "oblique or decubitus by tag"
    LATERAL_PIXELS = "lateral by pixels"
    UNFAMILIAR = "not a frontal chest film by pixels"
    TURNED = "not upright by pixels"
    INVERTED = "a negative by pixels"
    REFUSED_IMAGE = "refused image"
    CHILD = "child by tag"
    UNLABELLED = "unlabelled"


NO_ROW = "The table does not list the file's accession number."
"""Why a file of a DICOM export is unlabelled. Its row number is then made up."""
REASON_FOR_VIEW = {View.LATERAL: Reason.LATERAL, View.OTHER: Reason.OTHER_VIEW}
REASON_FOR_REFUSAL = {
    view_check.LATERAL: Reason.LATERAL_PIXELS,
    view_check.LATERAL_OR_OTHER: Reason.LATERAL_PIXELS,
    view_check.UNFAMILIAR: Reason.UNFAMILIAR,
    view_check.TURNED: Reason.TURNED,
    view_check.INVERTED: Reason.INVERTED,
}


class LeftOut(NamedTuple):
    row: int
    reason: Reason
    detail: str = ""
    image: str = ""
    table: str = ""
    """Its table's name, where there are several."""


def in_table_order(left_out: Iterable[LeftOut]) -> list[LeftOut]:
    return sorted(left_out, key=lambda row: (row.table, row.row))


def locate(folder: str, path: str) -> str:
    """Where a table's path points. Tables made on Windows have backslashes."""
    if not path:
        return ""
    joined = storage.join(folder, path.replace("\\", "/"))
    scheme, mark, rest = joined.partition("://") if storage.is_remote(joined) else ("", "", joined)
    return scheme + mark + posixpath.normpath(rest)


def stamps(locations: Iterable[str]) -> dict[str, tuple[int, int]]:
    """The size and time of change of each file that exists. S3 is asked for one listing a bucket."""
    found, by_bucket = {}, defaultdict(set)
    for location in locations:
        if storage.is_remote(location):
            by_bucket[location.split("/")[2]].add(location)
        elif os.path.isfile(location):  # noqa: PTH113 (unlike Path.is_file, it never raises)
            status = os.stat(location)  # noqa: PTH116
            found[location] = (status.st_size, status.st_mtime_ns)
    for wanted in by_bucket.values():
        folder = posixpath.commonprefix(list(wanted)).rpartition("/")[0]
        listed = {f"{folder}/{name}": stamp for name, stamp in storage.stamps_below(folder).items()}
        found |= {location: listed[location] for location in wanted if location in listed}
    return found


def require_images(table: str, any_exists: bool) -> None:
    if not any_exists:
        raise FirstreadError(
            f"None of the images of {table} exists. Paths are absolute, or relative to the table; "
            "name another folder with --images."
        )


class ImageFolder:
    """The images below a folder, for layouts that name them without their folders or with another extension."""

    def __init__(self, folder: str, depth: int = 1) -> None:
        """The last `depth` parts of a path tell images apart."""
        self.folder, self._depth = folder, depth
        names = [name for name in storage.list_files(folder) if PurePosixPath(name).suffix.lower() in _IMAGE_SUFFIXES]
        if not names:
            raise FirstreadError(f"There are no images below {folder}. Name their folder with --images.")
        self._names = {self._key(name): name for name in reversed(names)}

    def _key(self, name: str) -> str:
        stem, suffix = posixpath.splitext(name)
        return "/".join((stem if suffix.lower() in _IMAGE_SUFFIXES else name).split("/")[-self._depth :])

    def find(self, *names: str) -> str:
        """The location of the first name that is here; failing that, where the first would be."""
        found = [self._names[key] for key in map(self._key, names) if key in self._names]
        return locate(self.folder, (found or names)[0])
