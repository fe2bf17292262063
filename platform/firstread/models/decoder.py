"""The aspect-query decoder: each of a finding's texts is a query that reads the image's patches."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.settings.model import ModelSettings


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(self, queries: Tensor, sources: Tensor, weighed: bool = False) -> tuple[Tensor, Tensor | None]:
        """(B or 1, Q, d) reads (B, P, d). With `weighed`, the weights averaged over heads come too: (B, Q, P)."""
        query = self.query(queries).unflatten(-1, (self.heads, -1)).transpose(1, 2).expand(len(sources), -1, -1, -1)
        key, value = self.key_value(sources).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        dropout = self.dropout if self.training else 0.0
        if weighed:
            each_head = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1)
            read, weights = functional.dropout(each_head, dropout) @ value, each_head.mean(1)
        else:
            read, weights = functional.scaled_dot_product_attention(query, key, value, dropout_p=dropout), None
        return self.output(read.transpose(1, 2).flatten(2)), weights


class DecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width, self.is_paper = settings.width, settings.design == "paper"
        # Dropout inside attention and the feed-forward costs more time than the products, and only the paper has it.
        inner_dropout, hidden = (settings.dropout, 4 * width) if self.is_paper else (0.0, 2 * width)
        self.among_queries = Attention(width, settings.heads, inner_dropout)
        self.over_patches = Attention(width, settings.heads, inner_dropout)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, hidden), nn.ReLU(), nn.Dropout(inner_dropout), nn.Linear(hidden, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.drop = nn.Dropout(settings.dropout)

    def confer(self, queries: Tensor) -> Tensor:
        """Self-attention on (B, C, K, d): among all queries in the paper's design, else within each finding."""
        groups = self.norms[0](queries.flatten(1, 2) if self.is_paper else queries.flatten(0, 1))
        return queries + self.drop(self.among_queries(groups, groups)[0]).view_as(queries)

    def read(self, queries: Tensor, patches: Tensor, weighed: bool) -> tuple[Tensor, Tensor | None]:
        flat = queries.flatten(1, 2)
        read, weights = self.over_patches(self.norms[1](flat), patches, weighed)
        flat = flat + self.drop(read)
        flat = flat + self.drop(self.feed_forward(self.norms[2](flat)))
        return flat.unflatten(1, queries.shape[1:3]), weights


class Decoder(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.settings = settings
        self.layers = nn.ModuleList(DecoderLayer(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)

    def forward(
        self, texts: Tensor, patches: Tensor, asked: Tensor | None = None, weighed: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """Texts (C, K, d) read patches (B, P, d), giving (B, C, K, d) and the mean attention (B, C, K, P).

        With `asked`, (B, S) indices of findings, each image gets only its own S findings.
        """
        # The first self-attention does not see the image, so one copy serves the batch. The paper drops out per image.
        per_image = self.training and self.settings.design == "paper"
        queries = texts[None].expand(len(patches) if per_image else 1, -1, -1, -1)
        maps = []
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, DecoderLayer)
            queries = layer.confer(queries)
            if depth == 0 and asked is not None:
                queries = functional.embedding(asked, queries[0].flatten(1)).unflatten(2, texts.shape[1:])
            queries, weights = layer.read(queries, patches, weighed)
            if weights is not None:
                maps.append(weights)
        queries = self.norm(queries)
        # Whole queries are dropped, so that no score leans on a single aspect.
        kept = functional.dropout(torch.ones_like(queries[..., :1]), self.settings.dropout, self.training)
        attention = (sum(maps[1:], maps[0]) / len(maps)).unflatten(1, queries.shape[1:3]) if maps else None
        return queries * kept, attention
