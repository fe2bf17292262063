"""Our predictor of fine finding labels: a small head on MAVL's features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.reports import FineLabel

_BIAS, _STORED_BIAS = "finding_bias.weight", "habits.weight"
"""Its name here, and in model folders and checkpoints."""


def owners(labels: Sequence[FineLabel], findings: Sequence[str]) -> Tensor:
    """For each label, the position of its finding."""
    return torch.tensor([findings.index(label.finding) for label in labels], dtype=torch.long)


def _to_stored_name(_: nn.Module, weights: dict[str, Tensor], prefix: str, *__: object) -> None:
    weights[prefix + _STORED_BIAS] = weights.pop(prefix + _BIAS)


def _from_stored_name(_: nn.Module, weights: dict[str, Tensor], prefix: str, *__: object) -> None:
    if prefix + _STORED_BIAS in weights:
        weights[prefix + _BIAS] = weights.pop(prefix + _STORED_BIAS)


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
        self.finding_bias = nn.Embedding(len(findings), len(modifiers))
        nn.init.zeros_(self.finding_bias.weight)
        self.register_state_dict_post_hook(_to_stored_name)
        self.register_load_state_dict_pre_hook(_from_stored_name)

    def log_probabilities(self, features: Tensor, finding: Tensor) -> Tensor:
        """From one finding's features (..., W), every label's (..., F). Only its own labels mean anything."""
        with torch.autocast(features.device.type, enabled=False):
            logits = self.modifiers(features.float()) + self.finding_bias(finding)
            return functional.logsigmoid(logits) @ self.has_modifier.T

    def forward(self, features: Tensor) -> Tensor:
        """From every finding's features (B, C, W) to (B, F)."""
        every_pair = self.log_probabilities(features[:, self.owning], self.owning)
        return every_pair[:, self.place, torch.arange(len(self.place), device=features.device)].exp()
