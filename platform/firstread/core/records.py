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
        """Return the record as plain dictionaries and lists, as in its JSON form."""
        builtins: dict[str, Any] = msgspec.to_builtins(self)
        return builtins

    def to_json(self) -> str:
        """Return the record as one line of JSON."""
        return msgspec.json.encode(self).decode()


class RunLengths(Record):
    """A mask in COCO's uncompressed run-length form, on a grid that spans the whole image."""

    size: tuple[int, int]
    """The grid's height and width."""
    counts: list[int]
    """The lengths of the gaps and the runs in turn, going down the columns."""


class FindingScore(Record):
    """What a model says of one finding in one image."""

    probability: float
    """The probability that the finding is present. It is calibrated to the prevalence in the model's validation data,
    so it may be too high or too low at another hospital."""
    call: Call
    """The model's decision. `present` means more likely than not, `absent` means ruled out, and `indeterminate` lies
    between them. `not_assessed` means that the model cannot judge this finding."""
    calibrated: bool
    """Whether validation had cases to calibrate the probability on. If not, the number is useful only for ranking
    images."""
    seen: bool
    """Whether training had cases of the finding. If not, it is scored from its description alone."""
    peak: tuple[int, int]
    """The maximum of the heat map as x and y, in pixels of the original image. Every finding has a peak, even one that
    is absent."""
    aspects: dict[str, float] | None = None
    """How much each text of the finding's description contributed to the score. The shares sum to 1."""
    heat_map: list[list[float]] | None = None
    """The rows of a coarse grid that spans the whole image and sums to 1. It is included only if you ask for heat
    maps."""
    mask: RunLengths | None = None
    """The finding's mask. Only a segmenter gives one."""
    places: dict[str, float] | None = None
    """The probability that the finding is in each lung, such as `left`, and in each zone, such as `left_lower`. It is
    given for a finding that has sides and is present or indeterminate, if validation had enough cases of known side."""


class DraftSentence(Record):
    """One sentence of a draft, with the evidence for it."""

    section: Literal["findings", "impression"]
    """The section of the draft that the sentence is in."""
    text: str
    """The sentence itself."""
    labels: list[str]
    """The fine labels that the sentence is based on."""


class Suggestion(Record):
    """A finding that is worth a look, and that the draft does not state."""

    finding: str
    """The finding's name."""
    probability: float
    """The probability that it is present."""
    sentence: str
    """A sentence that states the finding, ready to paste into the report."""


class Acquisition(Record):
    """When and how a film was made. `monitor` groups readings by these, and watches them for drift."""

    statistics: dict[str, float] = {}
    """Statistics of the pixels that the model read, such as their sharpness."""
    date: str = ""
    """The study's date as YYYY-MM-DD, from the DICOM tags."""
    device: str = ""
    """The maker, model and station name of the X-ray unit, from the DICOM tags."""


class Identifiers(Record, frozen=True):  # type: ignore[misc]
    """The identifiers that tie a DICOM file to its study. They never include a name or a birth date."""

    accession_number: str = ""
    """The Accession Number."""
    study_uid: str = ""
    """The Study Instance UID."""
    series_uid: str = ""
    """The Series Instance UID."""
    instance_uid: str = ""
    """The SOP Instance UID."""


class ListedImage(Record):
    """One image of a study, and what became of it."""

    image: str
    """The image's path or name."""
    role: Literal["frontal", "lateral", "other"]
    """What the image is. Every `frontal` film is read. `other` is any refused image that is not a lateral."""
    reason: str | None = None
    """Why the image was not read."""
    ids: Identifiers | None = None
    """The image's identifiers, if it is a DICOM file."""


class Reading(Record, dict=True):
    """What a model says of one image, or of one study. `predict`, `Reader.read` and the service all return it."""

    image: str
    """The image's path or name."""
    status: Literal["ok", "refused"]
    """Whether the image was read. A refused image has a `reason` and no findings."""
    reason: str | None = None
    """Why the image was refused."""
    size: tuple[int, int] | None = None
    """The width and height of the original image, in pixels."""
    findings: dict[str, FindingScore] | None = None
    """The score of every finding that the model knows, by the finding's name."""
    labels: list[str] | None = None
    """The fine labels that the draft states, such as `anatomical_finding|yes|pleural_effusion|left`."""
    report: str | None = None
    """The draft report. A fine-tuned model writes none."""
    sentences: list[DraftSentence] | None = None
    """The draft's sentences, each with the labels that it is based on."""
    model: str | None = None
    """The id of the model that made this record."""
    synthetic: bool = False
    """Whether the model was trained on phantoms, and so says nothing about real patients."""
    notice: str | None = None
    """A notice that the result is for research use only. Show it wherever you show the draft."""
    suggestions: list[Suggestion] | None = None
    """The findings that are worth a look although the draft does not state them, likeliest first. They include those
    that the draft hedges."""
    not_assessed: list[str] | None = None
    """The critical findings that this model cannot judge."""
    warnings: list[str] | None = None
    """Anything that makes this reading less trustworthy, such as lungs that are cut off."""
    abnormal: float | None = None
    """The calibrated probability that the image has any finding. It is missing if validation did not support this
    score."""
    urgency: float | None = None
    """The calibrated probability of any critical finding, if validation supported this score. It does not cover the
    findings in `not_assessed`, so show them beside it."""
    unchecked: list[str] | None = None
    """The findings and scores that were validated only at another site, and not at the one for which the model was
    calibrated."""
    acquisition: Acquisition | None = None
    """When and how the film was made."""
    ids: Identifiers | None = None
    """The image's identifiers, if it is a DICOM file."""
    images: list[ListedImage] | None = None
    """In a study's record, all the images of the study. The other fields then describe the one that `image` names."""
    embedding: list[float] | None = None
    """The image as one vector. It is included only if you ask for embeddings."""

    @cached_property
    def pictures(self) -> Iterable[tuple[str, bytes]]:
        """Captions and PNGs for a notebook, which the Reader sets. They are no part of the record."""
        return ()

    def concerns(self) -> list[str]:
        """Return the names of the stated findings, likeliest first, and then those of the suggested ones."""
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
