"""Two ways to compare an image with texts, for the contrastive head."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class AttentionPool(nn.Module):
    """CLIP's attention pooling, which the paper uses. Only the first token's output is kept, so only it is computed."""

    def __init__(self, patches: int, width: int, output_width: int, heads: int = 8) -> None:
        super().__init__()
        self.heads = heads
        self.positions = nn.Parameter(torch.randn(patches + 1, width) / width**0.5)
        self.query, self.value = nn.Linear(width, width), nn.Linear(width, width)
        # A key's bias would add the same to every score, which the softmax removes.
        self.key, self.output = nn.Linear(width, width, bias=False), nn.Linear(width, output_width)

    def forward(self, features: Tensor) -> Tensor:
        tokens = torch.cat([features.mean(1, keepdim=True), features], 1) + self.positions
        query = self.query(tokens[:, 0]).unflatten(1, (self.heads, -1))
        keys, values = (layer.weight.unflatten(0, (self.heads, -1)) for layer in (self.key, self.value))
        folded = torch.einsum("bhe,hew->bhw", query * query.shape[-1] ** -0.5, keys)
        pooled = (folded @ tokens.mT).softmax(-1) @ tokens
        return self.output(torch.einsum("bhw,hew->bhe", pooled, values).flatten(1) + self.value.bias)


def cosine_attention(texts: Tensor, patches: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
    """Each text (C, K, d) pools the patches (B, P, d) that are most like it.

    Returns the weighted mean cosine (B, C, K) and the weights (B, C, K, P).
    """
    cosines = functional.normalize(texts, dim=-1).flatten(0, 1) @ functional.normalize(patches, dim=-1).mT
    cosines = cosines.unflatten(1, texts.shape[:2])
    weights = (cosines * scale[:, None].to(cosines.dtype)).softmax(-1)
    return (weights * cosines).sum(-1, dtype=torch.float32), weights
