"""MAVL as it was published. Every query attends to every other, and one pooled vector meets the texts."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.models.mavl.decoder import Decoder
from firstread.models.mavl.finder import Answers, Finder

_GROUNDING_SLOTS = [0, 6, 7, 8]
"""The definition, patterns, shape and texture."""


class AttentionPool(nn.Module):
    """CLIP's attention pooling. Only the first token's output is kept, so only it is computed."""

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


class PaperMavl(Finder):
    design, independent = "paper", False

    def _build(self) -> None:
        settings, width, features = self.settings, self.settings.width, self.backbone.width
        self.decoder = Decoder(settings, across_findings=True, hidden=4 * width, inner_dropout=settings.dropout)
        self.classifier = nn.Linear(settings.slots * width, 1)
        self.project_patches = nn.Sequential(nn.Linear(features, features), nn.PReLU(), nn.Linear(features, width))
        self.pool = AttentionPool(self.backbone.grid**2, features, width, heads=math.gcd(8, features))
        for module in (self.project_texts, self.decoder, self.classifier, self.pool):
            for layer in module.modules():
                if isinstance(layer, nn.Linear):
                    nn.init.normal_(layer.weight, std=0.02)

    def forward(
        self, features: Tensor, texts: Tensor, asked: Tensor | None = None, need_weights: bool = False
    ) -> Answers:
        patches, queries = self._project(features, texts)
        # In training each image has its own copy of the queries, and so its own dropout.
        copies = queries[None].expand(len(patches) if self.training else 1, -1, -1, -1)
        decoded, attention = self.decoder(copies, patches, asked, need_weights)
        evidence = self._evidence(decoded)
        embedding = self.pool(features)
        unit_queries, unit_images = (functional.normalize(each, dim=-1) for each in (queries, embedding))
        similarity = torch.einsum("bd,ckd->bck", unit_images, unit_queries).float()
        slots = _GROUNDING_SLOTS if self.settings.texts == "aspects" else [0]
        maps = [] if attention is None else [attention[:, :, slots].mean(2)]
        logits = evidence.sum(-1) + self.classifier.bias
        return Answers(logits, evidence, decoded.flatten(2), similarity, maps, embedding)

    def contrastive_loss(self, similarity: Tensor, truth: Tensor) -> Tensor:
        return contrastive_loss(similarity * self.log_scale.exp(), truth)

    def _infer(self, features: Tensor, texts: Tensor) -> tuple[Answers, Tensor, Tensor]:
        """The supervised head scores, and the decoder's attention points."""
        answers = self(features, texts, need_weights=True)
        return answers, answers.evidence, answers.maps[0].float().unflatten(-1, [self.backbone.grid] * 2)


def contrastive_loss(scores: Tensor, truth: Tensor) -> Tensor:
    """On scaled cosines (B, C, K). Everything competes, other positives too, and the divisor is B * C."""
    both_ways = scores.log_softmax(1) + scores.log_softmax(0)
    return -(both_ways * (truth == 1)[..., None]).mean()
