"""Settings of the label vocabulary, the thresholds and the pattern database."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

_Count = Annotated[int, Meta(ge=1)]
_Share = Annotated[float, Meta(ge=0.5, lt=1)]


@dataclass(frozen=True)
class DraftSettings:
    threshold_rule: Literal["pooled", "paper"] = "pooled"
    """When a finding is called present. `pooled` uses a probability of 0.5 for every finding. `paper` fits a threshold
    for each one by the FFL paper's Eq. 2."""
    min_patients: _Count | None = None
    """How many training patients must have a fine label for it to be learnt. By default the number grows with the
    archive."""
    min_training_cases: _Count = 10
    """A finding with fewer training cases than this is not assessed."""
    min_validation_cases: Annotated[int, Meta(ge=2)] = 5
    """A finding that fewer validation patients have than this is not assessed."""
    cross_fit_below: Annotated[int, Meta(ge=0)] = 0
    """With fewer validation patients than this, the calls are validated on the training patients too, by cross-fitting.
    That makes training half as long again. 0 turns it off."""
    rule_out_sensitivity: _Share = 0.95
    """The sensitivity to keep when a critical finding is ruled out. It is called absent only below a probability that
    this fraction of its cases reach."""
    other_rule_out_sensitivity: _Share = 0.9
    """The sensitivity to keep when a finding that is not critical is ruled out."""
    hedge_from: Annotated[float, Meta(gt=0, le=0.5)] = 0.25
    """The probability from which a draft says that an indeterminate critical finding "cannot be excluded"."""
    side_accuracy: _Share = 0.9
    """A draft states a finding's side only if the side is right at least this often on validation data."""
    suggested_side_accuracy: _Share = 0.78
    """A suggestion states a finding's side only if the side is right at least this often on validation data."""
    detail_accuracy: _Share = 0.8
    """A draft states any other modifier, such as a severity, only if it is right at least this often on validation
    data."""
