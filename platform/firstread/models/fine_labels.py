"""Two predictors of fine finding labels: a head on MAVL's features, and the FFL paper's pair of networks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.models.backbones import normalise
from firstread.models.pyramid import PyramidNetwork
from firstread.reports import FineLabel


def owners(labels: Sequence[FineLabel], findings: Sequence[str]) -> Tensor:
    """For each label, the position of its finding."""
    return torch.tensor([findings.index(label.finding) for label in labels], dtype=torch.long)


class FineHead(nn.Module):
    """Given that a finding is present, the probability of each of its labels, as a product over their modifiers.

    All findings share the weights of a modifier, so what effusions teach about "left" serves nodules too.
    """

    owner: Tensor
    owning: Tensor
    place: Tensor
    """The findings that have labels, and each label's finding among them."""
    has_modifier: Tensor

    def __init__(self, labels: Sequence[FineLabel], findings: Sequence[str], width: int, hidden: int = 128) -> None:
        super().__init__()
        modifiers = sorted({value for label in labels for value in label.modifiers}) or [""]
        table = [[value in label.modifiers for value in modifiers] for label in labels]
        self.register_buffer("owner", owners(labels, findings), persistent=False)
        for name, indices in zip(("owning", "place"), self.owner.unique(return_inverse=True), strict=True):
            self.register_buffer(name, indices, persistent=False)
        self.register_buffer("has_modifier", torch.tensor(table).float().view(-1, len(modifiers)), persistent=False)
        self.modifiers = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, len(modifiers))
        )
        self.habits = nn.Embedding(len(findings), len(modifiers))
        nn.init.zeros_(self.habits.weight)

    def log_probabilities(self, features: Tensor, finding: Tensor) -> Tensor:
        """From one finding's features (..., W), every label's (..., F). Only its own labels mean anything."""
        with torch.autocast(features.device.type, enabled=False):
            return functional.logsigmoid(self.modifiers(features.float()) + self.habits(finding)) @ self.has_modifier.T

    def forward(self, features: Tensor) -> Tensor:
        """From every finding's features (B, C, W) to (B, F)."""
        every_pair = self.log_probabilities(features[:, self.owning], self.owning)
        return every_pair[:, self.place, torch.arange(len(self.place), device=features.device)].exp()


class Pyramids(nn.Module):
    """One network for the core findings that have labels, and one for the labels."""

    core_findings: Tensor

    def __init__(
        self, labels: Sequence[FineLabel], findings: Sequence[str], vgg: str, resnet: str, *, pretrained: bool
    ) -> None:
        super().__init__()
        self.register_buffer("core_findings", owners(labels, findings).unique(), persistent=False)
        self.core = PyramidNetwork(len(self.core_findings), vgg, resnet, pretrained=pretrained)
        self.fine = PyramidNetwork(len(labels), vgg, resnet, pretrained=pretrained)
        self.specs = self.core.specs

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """From grey images (B, 1, S, S) to the logits of the core findings and of the labels."""
        images = normalise(images, self.specs["resnet"])
        return self.core(images).float(), self.fine(images).float()
