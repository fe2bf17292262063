"""Open-i's folder: one XML file a study, and one study a patient."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Source, SourceLayout

_IMAGE_FOLDERS = ("NLMCXR_png", "images")


def _xml_files(folder: str) -> list[str]:
    return [name for name in storage.list_files(folder) if re.search(r"(^|/)[^./][^/]*\.xml$", name)]


def holds_reports(folder: str) -> bool:
    names = _xml_files(folder)
    return any(b"<uId" in storage.read_bytes(storage.join(folder, name)) for name in names[:20])


def _rows(source: Source) -> Iterator[Row]:
    """Rows count the images, in the order of the files' names."""
    folder = source.location
    nearby = [storage.join(base, name) for base in (folder, storage.parent(folder)) for name in _IMAGE_FOLDERS]
    files = ImageFolder(source.images or next(filter(storage.is_folder, nearby), folder))
    number = 0
    for name in _xml_files(folder):
        file = storage.join(folder, name)
        try:
            root = ElementTree.fromstring(storage.read_bytes(file))
        except ElementTree.ParseError as error:
            raise FirstreadError(f"{file} is not valid XML: {error}.") from None
        if (identifier := root.find("uId")) is None:
            raise FirstreadError(f"{file} is not an Open-i report: it has no uId.")
        study = identifier.get("id", name)
        sections = [f"{part.get('Label')}: {part.text or ''}".strip() for part in root.iter("AbstractText")]
        for image in [image.get("id", "") for image in root.iter("parentImage")] or [""]:
            number += 1
            # Some copies of the collection drop the series number from the few names that have one.
            found = files.find(image, re.sub(r"_\d+_IM", "_IM", image))
            cells = {"image": found, "report": "\n".join(sections), "patient_id": study, "study_id": study}
            yield Row(file, number, cells)


LAYOUT = SourceLayout(_rows, holds=holds_reports)
