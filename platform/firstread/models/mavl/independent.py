"""Our MAVL. A finding's queries attend only to each other, and each text pools the patches that are most like it."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.models.mavl.decoder import Decoder
from firstread.models.mavl.finder import Answers, Finder
from firstread.models.mavl.losses import masked_mean
from firstread.models.precision import computing_in

# Finite, so that a row with nothing but masked entries has a gradient of 0 and not NaN.
_MASKED = -1e4


class IndependentMavl(Finder):
    design, independent = "independent", True

    def _build(self) -> None:
        settings, width, features = self.settings, self.settings.width, self.backbone.width
        # Dropout inside attention and the feed-forward would cost more time than the products.
        self.decoder = Decoder(settings, across_findings=False, hidden=2 * width, inner_dropout=0.0)
        self.classifier = nn.Linear(settings.slots * width, 1)
        self.project_patches = nn.Sequential(nn.LayerNorm(features), nn.Linear(features, width), nn.LayerNorm(width))
        # Texts of one aspect are all much alike. Taking their mean away leaves what tells findings apart.
        self.text_mean.copy_(self.texts.mean(0))
        self.text_scale.copy_(1 / (self.texts - self.text_mean).std())

    def forward(
        self, features: Tensor, texts: Tensor, asked: Tensor | None = None, need_weights: bool = False
    ) -> Answers:
        # In bf16 the cosines would make most of the rounding error after the backbone. They are cheap in fp32.
        with nullcontext() if self.training else computing_in(torch.float32, features.device):
            patches, queries = self._project(features if self.training else features.float(), texts)
            similarity, weights = cosine_attention(queries, patches, self.log_scale.exp())
        # The first self-attention does not see the image, so one copy of the queries serves the batch.
        decoded, attention = self.decoder(queries[None], patches, asked, need_weights)
        evidence = self._evidence(decoded)
        embedding, similarity_maps = patches.mean(1), weights.mean(2)
        if asked is not None:
            similarity_maps = similarity_maps.take_along_dim(asked[..., None], 1)
        maps = [similarity_maps] if attention is None else [attention.mean(2), similarity_maps]
        logits = evidence.sum(-1) + self.classifier.bias
        return Answers(logits, evidence, decoded.flatten(2), similarity, maps, embedding)

    def contrastive_loss(self, similarity: Tensor, truth: Tensor) -> Tensor:
        return contrastive_loss(similarity * self.log_scale.exp(), truth)

    def position_vectors(self, texts: Tensor) -> Tensor:
        return functional.normalize(texts - texts.mean(0), dim=1)

    def _infer(self, features: Tensor, texts: Tensor) -> tuple[Answers, Tensor, Tensor]:
        """The two heads err differently, so their sum ranks better than either. The cosines also point better."""
        answers = self(features, texts)
        cosine_terms = answers.similarity * self.log_scale.exp() / self.settings.slots
        maps = answers.maps[-1].float().unflatten(-1, [self.backbone.grid] * 2)
        return answers, answers.evidence + self.settings.cosine_weight * cosine_terms, _smoothed(maps)


def cosine_attention(texts: Tensor, patches: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
    """Each text (C, K, d) pools the patches (B, P, d). Returns the mean cosine (B, C, K) and weights (B, C, K, P)."""
    cosines = functional.normalize(texts, dim=-1).flatten(0, 1) @ functional.normalize(patches, dim=-1).mT
    cosines = cosines.unflatten(1, texts.shape[:2])
    weights = (cosines * scale[:, None].to(cosines.dtype)).softmax(-1)
    return (weights * cosines).sum(-1, dtype=torch.float32), weights


def contrastive_loss(scores: Tensor, truth: Tensor) -> Tensor:
    """On scaled cosines (B, C, K). Each positive competes with negatives alone: its image's, and its finding's."""
    negatives = scores.masked_fill((truth != 0)[..., None], _MASKED)
    both_ways = [functional.softplus(negatives.logsumexp(axis, keepdim=True) - scores) for axis in (1, 0)]
    return masked_mean((both_ways[0] + both_ways[1]).mean(2), truth == 1)


def _smoothed(maps: Tensor) -> Tensor:
    """A 3 x 3 binomial blur, so that a broad lesion's maximum lies near its middle."""
    padded = functional.pad(maps, (1, 1, 1, 1))
    rows = padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:]
    return rows[..., :-2, :] + 2 * rows[..., 1:-1, :] + rows[..., 2:, :]
