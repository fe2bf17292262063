"""The losses of both designs. Truth is 1 (present), 0 (absent) or -1 (skipped). With no example, a loss is 0."""

import torch
from torch import Tensor
from torch.nn import functional

LOCATION_NEGATIVES = 7


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def supervised_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy over the pairs that are not skipped. One logit is the paper's two, as their difference."""
    each = functional.binary_cross_entropy_with_logits(logits.float(), (truth == 1).float(), reduction="none")
    return masked_mean(each, truth >= 0)


def location_loss(scores: Tensor, present: Tensor) -> Tensor:
    """On position scores (..., A): one position drawn from the `present` ones against seven from the others."""
    draw = torch.rand_like(scores, dtype=torch.float32) + 1
    positive = (draw * present).argmax(-1, keepdim=True)
    negatives = (draw * ~present).topk(min(LOCATION_NEGATIVES, scores.shape[-1] - 1), -1).indices
    contest = scores.float().gather(-1, torch.cat([positive, negatives], -1))
    return masked_mean(-contest.log_softmax(-1)[..., 0], present.any(-1))


def side_loss(maps: Tensor, on_right: Tensor, lungs: Tensor) -> Tensor:
    """How far each map (B, C, P) is from lying evenly in the finding's lungs (B, C, 2), as a KL divergence.

    `on_right` (B, P) marks the patches of the first lung.
    """
    right = (maps.float() * on_right[:, None]).sum(-1).clamp(1e-3, 1 - 1e-3)
    wanted = lungs.clamp(min=0) / lungs.sum(-1, keepdim=True).clamp(min=1)
    each = functional.kl_div(torch.stack([right, 1 - right], -1).log(), wanted, reduction="none").sum(-1)
    return masked_mean(each, lungs[..., 0] >= 0)


def region_loss(maps: Tensor, regions: Tensor) -> Tensor:
    """Minus the log of the share of each map (..., P) that lies in its region. An empty region is skipped."""
    inside = (maps.float() * regions).sum(-1)
    return masked_mean(-(inside + 1e-4).log(), regions.any(-1))
