"""Loads a film for a model. A refusal is returned, with the tags that say whose image it was. No torch."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from firstread.core.errors import FirstreadError, RefusedImage, StorageUnavailable
from firstread.images import Film, ImageSource, load_film
from firstread.images.loading import is_dataset
from firstread.images.tags import Tags

if TYPE_CHECKING:
    from pydicom import Dataset


def film_or_refusal(source: ImageSource | RefusedImage, size: int, children: bool) -> Film | FirstreadError:
    """A caller that has already refused an image gives the refusal in its place."""
    if isinstance(source, RefusedImage):
        return source
    try:
        return load_film(source, size, children=children)
    except RefusedImage as refusal:
        refusal.tags = tags_of(source)
        return refusal
    except FirstreadError as error:
        return error
    except StorageUnavailable:
        # S3 being away is no fault of the image, and must not be stored as its result.
        raise
    except OSError as error:
        return RefusedImage(f"The file cannot be read: {error.strerror or error}.")


def header_of(source: ImageSource) -> "Dataset | None":
    """None for anything but a DICOM file that can be opened."""
    from firstread.images.dicom import read_header

    if is_dataset(source):
        return source
    if isinstance(source, str | Path | bytes):
        with suppress(FirstreadError, PermissionError, NotADirectoryError, ValueError):
            return read_header(source)
    return None


def tags_of(source: ImageSource) -> Tags:
    header = header_of(source)
    return Tags.of(header) if header else Tags()
