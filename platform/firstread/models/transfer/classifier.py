"""MAVL's fine-tuned classifier: the pretrained backbone, average pooling and a linear layer."""

from torch import Tensor, nn
from torch.nn import functional

from firstread.models.encoders import Backbone


class PooledClassifier(nn.Module):
    """Grey images (B, 1, S, S) in [0, 1] to class activation maps (B, classes, G, G), whose means are the logits.

    The layer is linear, so applying it before the average changes no logit, and shows where each came from.
    """

    def __init__(self, backbone: Backbone, classes: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.classify = nn.Linear(backbone.width, classes)
        # Random weights here would send noise into the pretrained backbone in the first steps.
        nn.init.normal_(self.classify.weight, std=1e-3)

    def forward(self, images: Tensor) -> Tensor:
        grid = self.backbone.grid
        return self.classify(self.backbone(images)).float().transpose(1, 2).unflatten(2, (grid, grid))


def classification_loss(maps: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """Mean binary cross-entropy over the labels (B, classes) that are 0 or 1. Negative ones are unknown."""
    known = (labels >= 0).float()
    total = functional.binary_cross_entropy_with_logits(maps.mean((2, 3)), labels * known, known, reduction="sum")
    return {"loss": total / known.sum().clamp(min=1)}
