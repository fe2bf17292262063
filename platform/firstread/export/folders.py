"""The files that `predict` writes beside its records: overlays, masks, and results as DICOM and FHIR."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from PIL import Image

from firstread.core import storage
from firstread.core.records import Reading
from firstread.images import decode
from firstread.images.tags import Tags
from firstread.inference.films import header_of, tags_of
from firstread.inference.masks import write_masks
from firstread.inference.overlay import file_stem, write_overlays
from firstread.inference.studies import leading_first, study_key, study_reading


@dataclass
class ResultFolders:
    overlays: str | None = None
    masks: str | None = None
    dicom: str | None = None
    fhir: str | None = None
    described: Collection[str] = ()
    """Findings that get an overlay whatever their call."""
    without_dicom: list[str] = field(default_factory=list)
    """An image of each study that a DICOM result could not join."""

    def __post_init__(self) -> None:
        for folder in filter(None, (self.overlays, self.masks, self.dicom, self.fhir)):
            storage.require_writable(folder)

    def write(self, paths: Sequence[str], readings: Sequence[Reading]) -> None:
        """For the images of one study. Overlays and DICOM results need readings with heat maps."""
        for path, reading in zip(paths, readings, strict=True):
            if self.overlays:
                write_overlays(path, reading, self.overlays, also=self.described)
            if self.masks:
                write_masks(reading, self.masks)
        if self.dicom:
            self._write_dicom(study_reading(readings), leading_first(paths, readings), self.dicom)
        if self.fhir:
            _write_fhir(study_reading(readings), leading_first(paths, readings)[0], self.fhir)

    def _write_dicom(self, study: Reading, paths: list[str], folder: str) -> None:
        # highdicom and pydicom's tables of codes take a second to import.
        from firstread.export.dicom import can_join, dicom_results

        headers = [header_of(path) for path in paths]
        if not (headers[0] and can_join(headers[0])):
            self.without_dicom.append(study.image)
            return
        film = Image.fromarray(decode(paths[0]).pixels) if study.status == "ok" else None
        for result in dicom_results(study, list(filter(None, headers)), film):
            name = f"{_stem(Tags.of(headers[0]), paths[0])}.{result.kind}.dcm"
            storage.write_bytes(storage.join(folder, name), result.content)


def _write_fhir(study: Reading, path: str, folder: str) -> None:
    from firstread.export.fhir import fhir_bundle

    tags = tags_of(path)
    storage.write_json(storage.join(folder, f"{_stem(tags, path)}.fhir.json"), fhir_bundle(study, tags))


def _stem(tags: Tags, path: str) -> str:
    """The same for a study whatever its files are called, so that a second call replaces the first one's results."""
    if not (key := study_key(tags)):
        return file_stem(path)
    return f"{re.sub(r'[^0-9A-Za-z.]', '_', key[0])[:64].lstrip('.')}-{storage.fingerprint(key)[:8]}"
