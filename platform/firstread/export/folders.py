"""The files that `predict` writes beside its records. A new format is a file here and a line in FORMATS."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Protocol, cast

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Reading
from firstread.inference.masks import write_masks
from firstread.inference.overlay import write_overlays
from firstread.inference.studies import leading_first, study_reading

FORMATS = {
    "dicom": "firstread.export.dicom",
    "fhir": "firstread.export.fhir",
}
"""Each format's module, which is imported only when it is asked for."""


class StudyFormat(Protocol):
    def write_study(self, study: Reading, paths: list[str], folder: str) -> str | None:
        """The study's record has heat maps, and the film that was read is the first path. Returns why it cannot."""


@dataclass
class ResultFolders:
    overlays: str | None = None
    masks: str | None = None
    formats: Mapping[str, str] = field(default_factory=dict)
    """The folder for each of FORMATS that is wanted."""
    described: Collection[str] = ()
    """Findings that get an overlay whatever their call."""
    unwritten: dict[str, list[str]] = field(default_factory=dict)
    """For each reason, an image of each study that got no result."""

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.formats) - set(FORMATS)):
            raise FirstreadError(f"There is no format '{unknown[0]}'. Choose from {', '.join(FORMATS)}.")
        for folder in filter(None, (self.overlays, self.masks, *self.formats.values())):
            storage.require_writable(folder)

    def write(self, paths: Sequence[str], readings: Sequence[Reading]) -> None:
        """For the images of one study."""
        for path, reading in zip(paths, readings, strict=True):
            if self.overlays:
                write_overlays(path, reading, self.overlays, also=self.described)
            if self.masks:
                write_masks(reading, self.masks)
        for name, folder in self.formats.items():
            writer, study = cast(StudyFormat, import_module(FORMATS[name])), study_reading(readings)
            if reason := writer.write_study(study, leading_first(paths, readings), folder):
                self.unwritten.setdefault(reason, []).append(study.image)
