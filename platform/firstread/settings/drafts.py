"""Settings of the label vocabulary, the thresholds and the pattern database."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

_Count = Annotated[int, Meta(ge=1)]
_Share = Annotated[float, Meta(ge=0.5, lt=1)]


@dataclass(frozen=True)
class DraftSettings:
    threshold_rule: Literal["pooled", "paper"] = "pooled"
    """`pooled` gives all findings one threshold, 0.5; `paper` gives each its own, by the FFL paper's Eq. 2."""
    min_patients: _Count | None = None
    """Training patients that a fine label needs. By default it grows with the archive."""
    min_training_cases: _Count = 10
    """A finding with fewer cases in training is not assessed."""
    min_validation_cases: Annotated[int, Meta(ge=2)] = 5
    """A finding with fewer patients in validation is not assessed."""
    rule_out_sensitivity: _Share = 0.95
    """A critical finding is denied only below a probability that this share of its cases reach."""
    other_rule_out_sensitivity: _Share = 0.9
    """The same for every other finding."""
    hedge_from: Annotated[float, Meta(gt=0, le=0.5)] = 0.25
    """From this probability, a critical finding that is indeterminate is hedged in the draft."""
    side_accuracy: _Share = 0.9
    """How often a side must be right on validation data to be stated."""
    suggested_side_accuracy: _Share = 0.78
    """The same for the side in a suggestion's sentence."""
    detail_accuracy: _Share = 0.8
    """The same for every other modifier in a draft."""
