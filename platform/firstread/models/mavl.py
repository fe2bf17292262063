"""MAVL (Phan et al., CVPR 2024): findings, described by texts, are looked for among an image's patches.

Shapes: B images, C findings, K texts for each finding, P patches, d the model's width, T the text encoder's.
"""

import math
from typing import NamedTuple

import torch
from timm.layers import build_sincos2d_pos_embed
from torch import Tensor, nn
from torch.nn import functional

from firstread.models.backbones import Backbone
from firstread.models.decoder import Decoder
from firstread.models.pooling import AttentionPool, cosine_attention
from firstread.settings.model import ModelSettings

_PAPER_GROUNDING_SLOTS = [0, 6, 7, 8]


class Answers(NamedTuple):
    logits: Tensor
    """(B, C): the supervised head."""
    evidence: Tensor
    """(B, C, K): each text's term of the logit."""
    features: Tensor
    """(B, C, K * d)."""
    similarity: Tensor
    """(B, C, K): the contrastive head's cosines."""
    attention: Tensor | None
    """(B, C, P): where the decoder looked, if asked for. Each map sums to 1."""
    likeness: Tensor | None
    """(B, C, P): which patches are most like the texts. The paper's design has none."""
    embedding: Tensor
    """(B, d): the image as a whole."""


class Mavl(nn.Module):
    text_mean: Tensor
    text_scale: Tensor

    def __init__(self, settings: ModelSettings, backbone: Backbone, text_width: int) -> None:
        super().__init__()
        self.settings, self.backbone = settings, backbone
        width, slots, features = settings.width, settings.slots, backbone.width
        self.register_buffer("text_mean", torch.zeros(slots, text_width))
        self.register_buffer("text_scale", torch.ones(()))
        self.project_texts = nn.Linear(text_width, width)
        self.decoder = Decoder(settings)
        self.classifier = nn.Linear(slots * width, 1)
        self.pool: AttentionPool | None = None
        if settings.design == "paper":
            self.project_patches = nn.Sequential(nn.Linear(features, features), nn.PReLU(), nn.Linear(features, width))
            self.pool = AttentionPool(backbone.grid**2, features, width)
            for module in (self.project_texts, self.decoder, self.classifier, self.pool):
                for name, parameter in module.named_parameters():
                    if parameter.ndim == 2 and name != "positions":
                        nn.init.normal_(parameter, std=0.02)
        else:
            self.project_patches = nn.Sequential(
                nn.LayerNorm(features), nn.Linear(features, width), nn.LayerNorm(width)
            )
        self.positions = None
        if settings.patch_positions:
            self.positions = nn.Parameter(build_sincos2d_pos_embed([backbone.grid] * 2, width, temperature=20))
        self.locate = nn.Linear(slots * width, text_width)
        self.log_scale = nn.Parameter(torch.full((slots,), math.log(1 / 0.07)))

    def centre_texts(self, texts: Tensor) -> None:
        """Texts of one aspect are all much alike. Taking their mean away leaves what tells findings apart."""
        if self.settings.design != "paper":
            self.text_mean.copy_(texts.mean(0))
            self.text_scale.copy_(1 / (texts - self.text_mean).std())

    def forward(self, features: Tensor, texts: Tensor, asked: Tensor | None = None, weighed: bool = False) -> Answers:
        """From the backbone's output and text vectors (C, K, T).

        With `asked`, (B, S) indices of findings, the decoder's answers are for those alone: (B, S, ...).
        `weighed` adds its attention, which fused attention would not give.
        """
        patches = self.project_patches(features)
        if self.positions is not None:
            patches = patches + self.positions
        queries = self.project_texts((texts - self.text_mean) * self.text_scale)
        decoded, attention = self.decoder(queries, patches, asked, weighed)
        evidence = (decoded.float() * self.classifier.weight.view(decoded.shape[2:])).sum(-1)
        if self.pool is None:
            similarity, weights = cosine_attention(queries, patches, self.log_scale.exp())
            embedding, likeness = patches.mean(1), weights.mean(2)
        else:
            embedding, likeness = self.pool(features), None
            unit_queries, unit_images = (functional.normalize(each, dim=-1) for each in (queries, embedding))
            similarity = torch.einsum("bd,ckd->bck", unit_images, unit_queries).float()
            if attention is not None and self.settings.texts == "aspects":
                attention = attention[:, :, _PAPER_GROUNDING_SLOTS]
        return Answers(
            logits=evidence.sum(-1) + self.classifier.bias,
            evidence=evidence,
            features=decoded.flatten(2),
            similarity=similarity,
            attention=None if attention is None else attention.mean(2),
            likeness=likeness,
            embedding=embedding,
        )
