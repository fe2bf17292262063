"""What the lexicon knows about one finding."""

from enum import StrEnum
from typing import Annotated

import msgspec

# In the order that a fine finding label lists them.
MODIFIER_KINDS = (
    "laterality",
    "location",
    "size",
    "severity",
    "appearance",
    "distribution",
    "number",
    "chronicity",
    "change",
)


class FindingType(StrEnum):
    ANATOMICAL_FINDING = "anatomical_finding"
    DISEASE = "disease"
    TUBE_LINE = "tube_line"
    TUBE_LINE_PLACEMENT = "tube_line_placement"
    DEVICE = "device"
    TECHNICAL_QUALITY = "technical_quality"


PATHOLOGY = (FindingType.ANATOMICAL_FINDING, FindingType.DISEASE)


class Finding(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Annotated[str, msgspec.Meta(pattern="^[a-z][a-z0-9_]*$")]
    type: FindingType
    criticality: Annotated[int, msgspec.Meta(ge=1, le=10)]
    phrase: str
    """How a report names it. The labeller reads this back as the finding."""
    location: str
    """Where it is when the report does not say."""
    parent: str | None = None
    sided: bool = False
    """Whether it can be left or right."""
    diffuse: bool = False
    """Usually everywhere, so it never borrows a neighbour's side or place."""
    terms: tuple[str, ...] = ()
    signs: dict[str, tuple[str, ...]] = {}
    """For each organ, the attributes that amount to this finding."""
    not_in: tuple[str, ...] = ()
    """Organs in which its terms mean something else."""
    wrong_sites: tuple[str, ...] = ()
    """Locations at which the parent, a tube, is misplaced."""

    @property
    def is_equipment(self) -> bool:
        return self.type in (FindingType.TUBE_LINE, FindingType.TUBE_LINE_PLACEMENT, FindingType.DEVICE)
