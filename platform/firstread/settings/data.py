"""How an archive becomes shards."""

from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from firstread.core.errors import FirstreadError
from firstread.settings.numbers import ImageSize, Seed


@dataclass(frozen=True)
class DataSettings:
    image_size: ImageSize = 256
    """The side of the square images in the shards, in pixels. If you set only `model.image_size`, this becomes a
    seventh larger, which leaves room for crops."""
    seed: Seed = 0
    """The seed for splitting the patients and for drawing phantoms."""
    val_fraction: float = 0.1
    """The fraction of patients used for validation, where the table does not give their `split`."""
    test_fraction: float = 0.2
    """The fraction of patients used for testing, where the table does not give their `split`."""
    phantom_patients: Annotated[int, Meta(ge=3, le=10**6)] = 800
    """How many synthetic patients to draw when `run` is given no table."""
    lexicon: str | None = None
    """A file of findings and synonyms to add to the shipped lexicon."""
    one_study_per_patient: bool = False
    """Whether to accept a table without patient ids, and treat each study as a different patient."""
    columns: dict[str, str] = field(default_factory=dict)
    """Your table's header for each of firstread's column names. `--column` sets this for you."""
    encoding: str = "utf-8"
    """The text encoding of the tables."""
    images: str | None = None
    """The folder that the table's image paths start from. The default is the table's own folder."""
    radgraph: str | None = None
    """A RadGraph JSON file. For the studies that it covers, its annotations are used in place of the labeller's."""
    corrections: str | None = None
    """A table of corrected labels, which override the labeller's."""
    view_check: str | None = None
    """A model folder whose view check decides which images are frontal chest films. By default a new check is fitted to
    your images."""

    def __post_init__(self) -> None:
        if not (self.val_fraction > 0 and self.test_fraction > 0 and self.val_fraction + self.test_fraction < 1):
            raise FirstreadError("data.val_fraction and data.test_fraction must be above 0, and sum to less than 1.")
