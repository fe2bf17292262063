"""MAVL (Phan et al., CVPR 2024): findings, described by texts, are looked for among an image's patches.

`paper` is the published design and `independent` is ours. `finder`, `decoder` and `losses` hold what they share.
Shapes: B images, C findings, K texts for each finding, P patches, d the model's width, T the text encoder's.
"""

from firstread.models.mavl.finder import Answers, Finder, Found
from firstread.models.mavl.independent import IndependentMavl
from firstread.models.mavl.paper import PaperMavl

__all__ = ["Answers", "Finder", "Found", "IndependentMavl", "PaperMavl"]
