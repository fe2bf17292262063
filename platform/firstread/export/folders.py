"""Writes a study's results into the folders that `predict --dicom` and `--fhir` name."""

import re
from collections.abc import Sequence

from PIL import Image
from pydicom import Dataset

from firstread.core import storage
from firstread.core.records import Reading
from firstread.core.storage import Location
from firstread.export.dicom import dicom_results
from firstread.export.fhir import fhir_bundle
from firstread.images import decode
from firstread.images.tags import Tags
from firstread.inference.films import header_of, tags_of
from firstread.inference.overlay import file_stem
from firstread.inference.studies import study_key


def _stem(tags: Tags, path: str) -> str:
    """The same for a study whatever its files are called, so that a second call replaces the first one's results."""
    key = study_key(tags)
    return f"{re.sub(r'[^0-9A-Za-z.]', '_', key[0])[:64].lstrip('.')}-{storage.fingerprint(key)[:8]}" if key else file_stem(path)


def write_dicom(study: Reading, paths: Sequence[str], folder: Location) -> None:
    """`paths` starts with the image that the record is of. Raises NoStudy."""
    headers = [header_of(path) or Dataset() for path in paths]
    film = Image.fromarray(decode(paths[0]).pixels) if study.status == "ok" and headers[0] else None
    for result in dicom_results(study, headers, film):
        name = f"{_stem(Tags.of(headers[0]), paths[0])}.{result.kind}.dcm"
        storage.write_bytes(storage.join(folder, name), result.content)


def write_fhir(study: Reading, path: str, folder: Location) -> None:
    tags = tags_of(path)
    storage.write_json(storage.join(folder, f"{_stem(tags, path)}.fhir.json"), fhir_bundle(study, tags))
