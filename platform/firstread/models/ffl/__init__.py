"""Two predictors of fine finding labels: a head on MAVL's features, and the FFL paper's pair of networks."""

from firstread.models.ffl.head import FineHead, owners
from firstread.models.ffl.pyramid import Pyramids

__all__ = ["FineHead", "Pyramids", "owners"]
