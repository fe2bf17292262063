"""Settings of the label vocabulary, the thresholds and the pattern database."""

from dataclasses import dataclass
from typing import Literal

from firstread.core.errors import FirstreadError


@dataclass(frozen=True)
class DraftSettings:
    threshold_rule: Literal["pooled", "paper"] = "pooled"
    """`pooled` starts all findings from one threshold; `paper` is the FFL paper's Eq. 2."""
    min_patients: int | None = None
    """Training patients that a fine label needs. By default it grows with the archive."""
    min_training_cases: int = 10
    """A finding with fewer cases in training is not assessed."""
    min_validation_cases: int = 5
    """A finding with fewer patients in validation is not assessed."""
    rule_out_sensitivity: float = 0.95
    """A critical finding is denied only below a probability that this share of its cases reach."""
    side_accuracy: float = 0.9
    """How often a side must be right on validation data to be stated."""
    detail_accuracy: float = 0.8
    """The same for every other modifier."""

    def __post_init__(self) -> None:
        for name in ("rule_out_sensitivity", "side_accuracy", "detail_accuracy"):
            if not 0.5 <= getattr(self, name) < 1:
                raise FirstreadError(f"drafts.{name} is {getattr(self, name)}; it must be at least 0.5 and below 1.")
        for name, least in (("min_patients", 1), ("min_training_cases", 1), ("min_validation_cases", 2)):
            if (value := getattr(self, name)) is not None and value < least:
                raise FirstreadError(f"drafts.{name} is {value}; it must be at least {least}.")
