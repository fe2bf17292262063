"""What the product says about an image: the records that `predict`, the Reader and the service return."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

import msgspec

from firstread.core import display


class Status(StrEnum):
    """What a report says of a finding."""

    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"


class Call(StrEnum):
    """What a model says of a finding."""

    PRESENT = "present"
    ABSENT = "absent"
    INDETERMINATE = "indeterminate"
    NOT_ASSESSED = "not_assessed"


class Record(msgspec.Struct, omit_defaults=True):
    """A typed result whose JSON form leaves out the fields that do not apply."""

    def to_dict(self) -> dict[str, Any]:
        builtins: dict[str, Any] = msgspec.to_builtins(self)
        return builtins

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()


class RunLengths(Record):
    """A mask on a grid that spans the whole image, in COCO's uncompressed form."""

    size: tuple[int, int]
    """The grid's height and width."""
    counts: list[int]
    """Gaps and runs in turn, down the columns."""


class FindingScore(Record):
    probability: float
    call: Call
    calibrated: bool
    """False marks a score that only ranks."""
    seen: bool
    """Whether training had cases of the finding."""
    peak: tuple[int, int]
    """The heat map's maximum as (x, y), in pixels of the image as given."""
    aspects: dict[str, float] | None = None
    """Each aspect's share of the score; the shares sum to 1."""
    heat_map: list[list[float]] | None = None
    """Rows of a coarse grid that spans the whole image and sums to 1. Only on request."""
    mask: RunLengths | None = None
    """Only from a segmenter."""
    places: dict[str, float] | None = None
    """The probability that it is in each lung, such as `left`, and in each zone, such as `left_lower`. Only for a
    finding that has sides and is not ruled out, and only where validation had enough cases of known place."""


class DraftSentence(Record):
    section: Literal["findings", "impression"]
    text: str
    labels: list[str]
    """The fine finding labels that the sentence rests on."""


class Suggestion(Record):
    """A finding that is worth a look, and that the draft does not state."""

    finding: str
    probability: float
    sentence: str
    """Ready to paste into the report."""


class Acquisition(Record):
    """When and how a film was made. `monitor` groups readings by these, and watches them for drift."""

    statistics: dict[str, float] = {}
    """Of the pixels that the model read, such as their sharpness."""
    date: str = ""
    """Of the study, as YYYY-MM-DD, by the tags."""
    device: str = ""
    """The maker, model and station of the X-ray unit, by the tags."""


class Identifiers(Record, frozen=True):  # type: ignore[misc]
    """What ties a DICOM file to its study. Each is blank where the file lacks it."""

    accession_number: str = ""
    study_uid: str = ""
    series_uid: str = ""
    instance_uid: str = ""


class ListedImage(Record):
    """One image of a study, and what became of it."""

    image: str
    role: Literal["frontal", "lateral", "other"]
    """Every frontal film is read. `other` is an image that was refused, and is not a lateral."""
    reason: str | None = None
    """Why it was not read."""
    ids: Identifiers | None = None


class Reading(Record, dict=True):
    image: str
    status: Literal["ok", "refused"]
    reason: str | None = None
    size: tuple[int, int] | None = None
    """Width and height of the image as given."""
    findings: dict[str, FindingScore] | None = None
    labels: list[str] | None = None
    report: str | None = None
    sentences: list[DraftSentence] | None = None
    model: str | None = None
    """The id of the model that made this record."""
    synthetic: bool = False
    """True when the model was trained on phantoms."""
    notice: str | None = None
    suggestions: list[Suggestion] | None = None
    """Likeliest first. Those that the draft hedges are among them."""
    not_assessed: list[str] | None = None
    """The critical findings that this model cannot judge."""
    warnings: list[str] | None = None
    """What makes this reading less trustworthy."""
    abnormal: float | None = None
    """The calibrated probability of any finding. None where validation did not support it."""
    urgency: float | None = None
    """The same, of any critical finding. It cannot cover those in `not_assessed`, so show them beside it."""
    unchecked: list[str] | None = None
    """What is assessed, but was validated only at another site than the one that the model was calibrated for."""
    acquisition: Acquisition | None = None
    ids: Identifiers | None = None
    """Only for a DICOM file."""
    images: list[ListedImage] | None = None
    """Only in a study's record: all its images. The other fields are those of the one that `image` names."""
    embedding: list[float] | None = None
    """The film as one vector. Only on request."""

    @cached_property
    def pictures(self) -> Iterable[tuple[str, bytes]]:
        """Captions and PNGs for a notebook, which the Reader sets. They are no part of the record."""
        return ()

    def concerns(self) -> list[str]:
        """The findings that are stated, likeliest first, and then those that are suggested."""
        scores = self.findings or {}
        # The labels leave out the parents that their findings imply.
        named = scores if self.labels is None else {label.split("|")[2] for label in self.labels}
        stated = [name for name, score in scores.items() if name in named and score.call is Call.PRESENT]
        stated.sort(key=lambda name: -scores[name].probability)
        return stated + [suggestion.finding for suggestion in self.suggestions or ()]

    def __repr__(self) -> str:
        return display.one_line(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)
