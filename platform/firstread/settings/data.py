"""How an archive becomes shards."""

from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from firstread.core.errors import FirstreadError
from firstread.settings.numbers import ImageSize, Seed


@dataclass(frozen=True)
class DataSettings:
    image_size: ImageSize = 256
    """Side of the stored square images, in pixels."""
    seed: Seed = 0
    """Draws the splits and the phantoms."""
    val_fraction: float = 0.1
    test_fraction: float = 0.2
    """Shares of the patients, where the table has no `split` column."""
    phantom_patients: Annotated[int, Meta(ge=3, le=10**6)] = 800
    lexicon: str | None = None
    """A file of findings and synonyms to add to the lexicon."""
    one_study_per_patient: bool = False
    """Accept a table without patient ids, taking each study for another patient."""
    columns: dict[str, str] = field(default_factory=dict)
    """The table's own header for each of our column names."""
    encoding: str = "utf-8"
    images: str | None = None
    """The folder of the images, where it is not the table's."""
    radgraph: str | None = None
    """RadGraph's JSON, whose annotations take the labeller's place for the studies that it holds."""
    corrections: str | None = None
    """A table of corrected labels, which override the labeller's."""
    view_check: str | None = None
    """A model folder whose view check is used in place of one fitted to this archive."""

    def __post_init__(self) -> None:
        if not (self.val_fraction > 0 and self.test_fraction > 0 and self.val_fraction + self.test_fraction < 1):
            raise FirstreadError("data.val_fraction and data.test_fraction must be above 0, and sum to less than 1.")
